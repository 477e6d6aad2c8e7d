import fc from "fast-check";
import { expect, test } from "vitest";
import type { Column } from "../../app/data-type.ts";
import { findDataTool } from "../../kinds/tool/data-tools.ts";
import { atOnce } from "../steps.ts";
import type { Table } from "../table.ts";
import { runOperation } from "./operation.ts";
import type { TypedTable } from "./typed-table.ts";

const SEEDED = { seed: 20, numRuns: 200 };

/** Lines of cells between bars, with no declared columns. */
function table(...lines: string[]): TypedTable {
  const [columns = [], ...rows] = lines.map((line) => line.split("|"));
  return { columns, rows };
}

function typed(given: TypedTable, types: Record<string, Omit<Column, "name">> = {}): TypedTable {
  return { ...given, declared: given.columns.map((name) => ({ name, ...types[name] })) };
}

function apply(name: string, given: object, input: TypedTable, ...others: TypedTable[]): Table {
  const operation = findDataTool(`table_${name}`)?.operation ?? expect.unreachable();
  const args = operation.arguments.parse(given);
  const made = atOnce(runOperation(operation, args, input, { others, scope: { values: { top: 2, half: 0.5 } } }));
  const promised = operation.columns(
    args,
    [input, ...others].map(({ declared }) => declared),
  );
  expect(made.columns).toEqual(expect.arrayContaining(promised?.map((column) => column.name) ?? []));
  return made;
}

function run(...call: Parameters<typeof apply>): string[] {
  const { columns, rows } = apply(...call);
  return [columns, ...rows].map((row) => row.join("|"));
}

const SALES = table("team|month|amount", "a|Jan|0.1", "b|Feb|5", "a|Jan|0.2", "a|Feb|", "b||7");

test("append matches columns by name, in any order and spelling, and leaves the rest empty", () => {
  const tables = [table("id|Order No", "1|x"), table("order_no|note|id", "y|hi|2"), table("ref", "3")] as const;
  expect(run("append", { same: [{ column: "ref", as: "id" }], source_column: "from" }, ...tables)).toEqual([
    "id|Order No|note|from",
    "1|x||table 1",
    "2|y|hi|table 2",
    "3|||table 3",
  ]);
});

test("append reads a column as the type that another table declares, or says where it cannot", () => {
  const declared = typed(table("cost|due", "1.234|2027-03-04"), { cost: { type: "number" }, due: { type: "date" } });
  expect(run("append", {}, declared, table("cost|due", "3,50|25/04/2027", "1.234|03/04/2027")).slice(1)).toEqual([
    "1.234|2027-03-04",
    "3.5|2027-04-25",
    "1234|2027-04-03",
  ]);
  expect(() => run("append", {}, declared, { ...table("cost", "1", "n/a"), name: "old" })).toThrow(
    'In "old": Row 2, column "cost"',
  );
});

test("append keeps every cell of every table, in order", () => {
  const anyTable = fc
    .shuffledSubarray(["a", "A", "b", "b_", "c"], { minLength: 1 })
    .chain((columns) =>
      fc.record({ columns: fc.constant(columns), rows: fc.array(fc.tuple(...columns.map(() => fc.string()))) }),
    );
  const cellsOf = ({ rows }: Table): string[][] => rows.map((row) => row.filter(Boolean).sort());
  fc.assert(
    fc.property(anyTable, fc.array(anyTable, { minLength: 1, maxLength: 3 }), (first, others) => {
      const made = apply("append", { same: [{ column: "c", as: "a" }] }, first, ...others);
      expect(cellsOf(made)).toEqual([first, ...others].flatMap(cellsOf));
    }),
    SEEDED,
  );
});

test("first rows are kept in all or for each group, and the form may say how many", () => {
  expect(run("first", { count: "{{top}}" }, SALES).slice(1)).toEqual(["a|Jan|0.1", "b|Feb|5"]);
  expect(run("first", { count: 1, per: ["month"] }, SALES).slice(1)).toEqual(["a|Jan|0.1", "b|Feb|5", "b||7"]);
  expect(run("first", { count: 0 }, SALES)).toEqual(["team|month|amount"]);
  expect(run("first", {}, SALES)).toHaveLength(6);
  expect(() => run("first", { count: "{{half}}" }, SALES)).toThrow('must be a whole number, but {{half}} is "0.5"');
});

test("a split into columns gives the last one the rest, and writes over no other column", () => {
  const people = typed(table("name|age", " Ada  King Lovelace|36", "Plato|80"));
  expect(run("split", { column: "name", separator: " ", names: ["name", "last"] }, people)).toEqual([
    "name|last|age",
    "Ada|King Lovelace|36",
    "Plato||80",
  ]);
  expect(() => run("split", { column: "name", names: ["first", "age"] }, people)).toThrow("its new column `age`");
});

test("a split into rows keeps a row that has no parts", () => {
  const tagged = table("id|tags", "1|a\r\n b\n\n", "2|");
  expect(run("split", { column: "tags", separator: "\n", into: "rows" }, tagged).slice(1)).toEqual([
    "1|a",
    "1|b",
    "2|",
  ]);
});

test("a split loses no text", () => {
  const text = (minLength: number) => fc.string({ unit: fc.constantFrom(..."ab.*|\\ é"), minLength });
  fc.assert(
    fc.property(text(0), text(1), fc.boolean(), (cell, separator, trim) => {
      const [given, source] = [
        { column: "x", separator, trim },
        { columns: ["x"], rows: [[cell]] },
      ];
      const rows = apply("split", { ...given, into: "rows" }, source).rows.flat();
      const columns = apply("split", { ...given, names: ["x", "y", "z"] }, source).rows.flat();
      const letters = (parts: string[]): string =>
        parts
          .flatMap((part) => part.split(separator))
          .join("")
          .replaceAll(" ", "");
      if (!trim) expect(rows.join(separator)).toBe(cell);
      if (!trim || !separator.includes(" "))
        expect([letters(rows), letters(columns)]).toEqual(Array(2).fill(letters([cell])));
    }),
    SEEDED,
  );
});

const BY_MONTH = { by: ["team"], column: "month", measure: { kind: "sum", column: "amount" } };

test("a pivot's columns are those found, the declared options, or those listed", () => {
  expect(run("pivot", BY_MONTH, SALES)).toEqual(["team|Jan|Feb|(empty)", "a|0.3|0|0", "b|0|5|7"]);
  const declared = typed(SALES, { month: { options: ["Mar", "Feb", "Jan"] } });
  expect(run("pivot", { column: "month" }, declared)).toEqual(["Mar|Feb|Jan|(empty)", "0|2|2|1"]);
  expect(run("pivot", { ...BY_MONTH, values: ["Feb"], other: "rest" }, SALES)).toEqual([
    "team|Feb|rest",
    "a|0|0.3",
    "b|5|7",
  ]);
  expect(() => run("pivot", { ...BY_MONTH, values: ["Feb"] }, SALES)).toThrow('Row 1, column "month": "Jan" is not');
});

test("a pivot of plain values fails where two belong in one cell", () => {
  const args = { by: ["id"], column: "key", measure: { kind: "only", column: "value" } };
  const pairs = ["id|key|value", "1|id|x", "1|size|L", "2|size|M", "2|size|M"];
  expect(run("pivot", args, table(...pairs))).toEqual(["id|id_2|size", "1|x|L", "2||M"]);
  expect(() => run("pivot", args, table(...pairs, "2|size|S"))).toThrow('"S" belongs where "M" is already');
});

test("each cell of a pivot is what a group by both columns gives", () => {
  const row = fc.tuple(
    fc.constantFrom("a", "b", "c"),
    fc.constantFrom("x", "y"),
    fc.constantFrom("1", "-2.5", "30", ""),
  );
  const kinds = fc.constantFrom("count", "sum", "mean", "min", "max", "distinct");
  fc.assert(
    fc.property(fc.array(row), kinds, (rows, kind) => {
      const [source, measure] = [
        { columns: ["team", "month", "n"], rows },
        { kind, column: "n" },
      ];
      const wide = apply("pivot", { by: ["team"], column: "month", measure }, source);
      const long = apply("group", { by: ["team", "month"], measures: [measure] }, source).rows;
      const cellAt = (team?: string, month = "") =>
        wide.rows.find(([name]) => name === team)?.[wide.columns.indexOf(month)];
      expect(long.map(([team, month]) => [team, month, cellAt(team, month)])).toEqual(long);
    }),
    SEEDED,
  );
});

function figures(cells: string): string | undefined {
  const measures = ["min", "max", "distinct"].map((kind) => ({ kind, column: "x" }));
  return run("group", { measures }, table("x", ...cells.split(";")))[1];
}

test.each([
  ["9;10; 10 ;;-2.5", "-2.5|10|3"],
  ["$1,200.50;$99", "99|1200.5|2"],
  ["1.234;3,50", "3.5|1234|2"],
  ["00742;00010", "00010|00742|2"],
  ["9007199254740993;9007199254740992", "9007199254740992|9007199254740993|2"],
  ["25/04/2027;03/05/2027;01/12/2026", "2026-12-01|2027-05-03|3"],
  ["9:30;2 pm", "9:30|2 pm|2"],
  ["Lead 10;Lead 9", "Lead 9|Lead 10|2"],
  [";", "||0"],
])("the minimum, maximum and distinct count of %s are %s", (cells, expected) => {
  expect(figures(cells)).toBe(expected);
});

test.each([
  ["1;2;n/a", 'Row 3, column "x": expected a number, got "n/a"'],
  ["5;n/a;later", '"5" is a number, but most of the column is text'],
  ["20;0.5;30%", "20 stands among percentages"],
  ["$5;€4", "Group by currency too"],
  ["03/04/2027;04/03/2027", "could be"],
])("%s has no maximum", (cells, message) => {
  expect(() => figures(cells)).toThrow(message);
});

test("a result past a limit is refused", () => {
  const numbers = (length: number): string[][] => Array.from({ length }, (_, at) => [`${at}`, `${at % 500}`]);
  const columns = ["x", "y"];
  expect(() => apply("pivot", { column: "x" }, { columns, rows: numbers(501) })).toThrow("more than 500 different");
  expect(() => apply("pivot", { by: ["x"], column: "y" }, { columns, rows: numbers(100_000) })).toThrow(
    "50,000,000 cells",
  );
  const long = table("x", "a,".repeat(1_000_001));
  expect(() => apply("split", { column: "x", into: "rows" }, long)).toThrow("more than 1,000,000 rows");
  const half = { columns: ["x"], rows: Array(500_001).fill(["a"]) };
  expect(() => apply("append", {}, half, half)).toThrow("more than 1,000,000 rows");
});
