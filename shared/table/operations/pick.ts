import { z } from "zod";
import { mapLazily, type Steps } from "../steps.ts";
import { columnAs, nameClash, type Operation, type RowStream } from "./operation.ts";
import { columnIndex, sizeLimit, sizeOf } from "./typed-table.ts";

const pickedSchema = z.strictObject({ column: z.string().default(""), as: z.string().optional() });
const schema = z.strictObject({
  columns: z.array(pickedSchema).default([]).describe("The columns to keep, in order. `as` renames one."),
});

function nameOf(picked: z.output<typeof pickedSchema>): string {
  return picked.as?.trim() || picked.column;
}

export const pick: Operation<z.output<typeof schema>> = {
  arguments: schema,
  gap: ({ columns }) => (columns.length > 0 ? nameClash(columns.map(nameOf).filter(Boolean)) : "a column to keep"),
  needs: ({ columns }) => columns,
  renamed: ({ columns }, rename) => ({
    columns: columns.map((picked) => ({ ...picked, column: rename(picked.column) })),
  }),
  summary: ({ columns }) => `Keeps ${columns.map(nameOf).join(", ")}`,
  columns: ({ columns }, [input]) => columns.map((picked) => columnAs(input, picked.column, nameOf(picked))),
  *stream({ columns }, input): Steps<RowStream> {
    const indexes = columns.map(({ column }) => columnIndex(input, column));
    const count = sizeLimit("Pick each long column once.");
    const rows = mapLazily(input.rows, (row) => {
      const cells = indexes.map((at) => row[at] ?? "");
      count(sizeOf(cells), cells.length);
      return cells;
    });
    return { columns: columns.map(nameOf), rows };
  },
};
