import { z } from "zod";
import { tidyKey } from "../key-text.ts";
import { forEachInSteps, type Steps } from "../steps.ts";
import { type Operation, type RowStream, sameColumns } from "./operation.ts";
import { columnIndex, keyOf, type TypedRows } from "./typed-table.ts";

const schema = z.strictObject({
  columns: z.array(z.string()).default([]).describe("The columns that tell rows apart. All of them when left out."),
});

/** A date keeps this only while another row has a time of day, which differs from run to run. */
const MIDNIGHT = / 00:00(?:Z|[+-].*)?$/;

/** What a row is remembered by. It holds no column's name, so that a rename forgets nothing. */
export function rowIdentity(table: TypedRows, columns: readonly string[]): (row: string[]) => string {
  // Undeclared columns come in whatever order their source had them.
  const names = table.declared?.length ? table.columns : table.columns.toSorted();
  const all = names.map((name) => columnIndex(table, name));
  const chosen = columns.map((name) => columnIndex(table, name));
  const isDate = table.columns.map((name) => table.declared?.find((each) => each.name === name)?.type === "date");
  const steady = (row: string[]): string[] => row.map((cell, at) => (isDate[at] ? cell.replace(MIDNIGHT, "") : cell));
  // Rows that lack their id are not all one row.
  return (row) => keyOf(steady(row), chosen.some((at) => tidyKey(row[at] ?? "")) ? chosen : all, tidyKey);
}

/** The part of `table_keep_new` that needs no memory: it drops the repeats within the table. */
export const keepNew: Operation<z.output<typeof schema>> = {
  arguments: schema,
  gap: () => undefined,
  needs: ({ columns }) => columns.map((column) => ({ column })),
  renamed: ({ columns }, rename) => ({ columns: columns.map((column) => rename(column)) }),
  summary: ({ columns }) =>
    `Keeps rows that no earlier run has had${columns.length ? `, by ${columns.join(", ")}` : ""}`,
  columns: sameColumns,
  *stream({ columns }, input): Steps<RowStream> {
    const identify = rowIdentity(input, columns);
    const kept = new Map<string, string[]>();
    yield* forEachInSteps(input.rows, (row) => {
      const key = identify(row);
      if (!kept.has(key)) kept.set(key, row);
    });
    return { columns: input.columns, rows: kept.values() };
  },
};
