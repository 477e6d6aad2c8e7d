import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Column } from "../../../shared/app/data-type.ts";
import type { JsonObject } from "../../../shared/json.ts";
import { findDataTool } from "../../../shared/kinds/tool/data-tools.ts";
import { markEmpty } from "../../../shared/language/values.ts";
import type { TypedTable } from "../../../shared/table/operations/typed-table.ts";
import { writeCsv } from "../../../shared/table/stored-csv.ts";
import { applyDataTool, needsThread, streamTableTool, tableSource } from "./apply-data-tool.ts";

const COLUMNS = ["key", "n", "mixed", "note"];
const DECLARED: Column[] = [{ name: "n", type: "number" }];

/** Each list is one way to write a column, and some cannot be read. */
const NOTATIONS = [
  ["1", "2.5", "1.234", ""],
  ["1,5", "1.234", "1.250", "7"],
  ["$1,200.00", "$3.10", "€4", ""],
  ["1", "2", "3", "n/a"],
  ["03/04/2027", "25/04/2027", "2027-01-02"],
];

const tables: fc.Arbitrary<TypedTable> = fc.constantFrom(...NOTATIONS).chain((cells) => {
  const row = fc.tuple(
    fc.constantFrom("a", "A", " a", "b", ""),
    fc.constantFrom("1", "-2.5", "30", ""),
    fc.constantFrom(...cells),
    fc.oneof(
      fc.string({ unit: "grapheme", maxLength: 4 }),
      fc.constantFrom('"', ",", "\r\n", "\uFEFF", '季"\n'.repeat(9000)),
    ),
  );
  return fc.record({
    columns: fc.constant(COLUMNS),
    rows: fc.array(row, { maxLength: 25 }),
    declared: fc.constantFrom(DECLARED, undefined),
  });
});

const column = fc.constantFrom(...COLUMNS, "n", "mixed", "absent");
const condition = fc.constantFrom(
  "item.n > least",
  "item.mixed >= 2",
  'item.mixed < "2027-04-10"',
  'item.key == "a" || item.mixed > limits.low',
  "!nothing && item.note",
  "item.absent",
  "item.n >",
  "",
);
const template = fc.constantFrom("{{item.note}}/{{least}}", "{{limits}} {{#if nothing}}x{{/if}}", "{{unknown}}", "");

const kind = fc.constantFrom("count", "sum", "mean", "min", "max", "distinct", "only");

const ARGUMENTS: Record<string, fc.Arbitrary<JsonObject>> = {
  filter: fc.record({ condition }),
  flag: fc.record({ condition, reason: template }),
  pick: fc.record({ columns: fc.array(fc.record({ column }), { maxLength: 3 }) }),
  compute: fc.oneof(
    fc.record({ name: column, formula: fc.constantFrom("item.n * item.mixed", "least / item.n") }),
    fc.record({ name: column, text: template }),
  ),
  dedupe: fc.record({
    columns: fc.array(column, { maxLength: 2 }),
    ignore_case: fc.boolean(),
    keep: fc.constantFrom("first", "last"),
  }),
  sort: fc.record({ by: fc.array(fc.record({ column, descending: fc.boolean() }), { maxLength: 2 }) }),
  group: fc.record({
    by: fc.array(column, { maxLength: 2 }),
    measures: fc.array(fc.record({ kind, column }), { maxLength: 2 }),
  }),
  pivot: fc.record({ by: fc.array(column, { maxLength: 1 }), column, measure: fc.record({ kind, column }) }),
  first: fc.record({
    count: fc.constantFrom(0, 2, "{{least}}", "{{unknown}}"),
    per: fc.array(column, { maxLength: 1 }),
  }),
  split: fc.record({
    column,
    separator: fc.constantFrom(",", ".", "\n"),
    into: fc.constantFrom("columns", "rows"),
    names: fc.constant(["left", "right"]),
  }),
  append: fc.record({ source_column: fc.constantFrom("from", "key") }),
  join: fc.record({
    on: fc.array(fc.record({ column }), { maxLength: 2 }),
    keep: fc.constantFrom("all", "matched", "unmatched"),
  }),
};

const scope = {
  values: { least: 1, limits: { low: 1.5 }, nothing: markEmpty({ name: "empty.csv" }) },
  textOf: (name: string) => (name === "limits" ? "the limits" : undefined),
};

test.each(Object.entries(ARGUMENTS))(
  "%s gives in a thread the rows or the fault that it gives in memory",
  async (name, given) => {
    const tool = findDataTool(`table_${name}`) ?? expect.unreachable();
    const outcomes = new Set<boolean>();
    await fc.assert(
      fc.asyncProperty(given, tables, tables, async (args, first, second) => {
        const call = { args, scope, requester: {}, tables: [first, second].slice(0, tool.tables.length) };
        const sources = call.tables.map(tableSource);
        fc.pre(!needsThread(tool, sources));
        const loaded = await applyDataTool(tool, { ...call, portFile: () => undefined });
        const streamed = await streamTableTool(tool, { ...call, tables: sources }, async (csv, { rows }) => [
          await text(Readable.from(csv)),
          rows,
        ]);
        const table = loaded.ok && loaded.value.format === "csv" ? loaded.value.table : undefined;
        expect(streamed).toEqual(table ? { ok: true, value: [writeCsv(table), table.rows.length] } : loaded);
        outcomes.add(loaded.ok);
      }),
      { numRuns: 50, seed: 7 },
    );
    expect(outcomes.size).toBe(2);
  },
);
