import { z } from "zod";
import { columnSchema } from "../app/data-type.ts";
import { columnsOf, keySchema, tableNameSchema } from "./stored-table.ts";

const changedColumnSchema = columnSchema.extend({
  was: z.string().nullish().describe("Its name until now, if that was another. Null for a new column with an old name"),
});

/** What is left out stays as it is. */
export const tableChangeSchema = z.object({
  name: tableNameSchema.optional(),
  columns: columnsOf(changedColumnSchema).optional(),
  key: keySchema.optional(),
  revision: z.int().optional().describe("The change is refused if the table is no longer at this one"),
  remove: z.array(z.string()).default([]).describe("A column that holds values goes only if it is named here too"),
  rewrite: z.boolean().optional().describe("Allows cells to lose their leading zeros, or their time of day"),
});
export type TableChange = z.output<typeof tableChangeSchema>;

const cellSchema = z.object({ key: z.array(z.string()), column: z.string(), value: z.string() });

export const changePreviewSchema = z.object({
  misfit_count: z.int().describe("Rows that would not fit. While there are any, the change is refused"),
  misfits: z.array(cellSchema.extend({ problem: z.string() })).describe("The first of them"),
  respelled_count: z.int().describe("Cells that their new type would write another way"),
  respelled: z.array(cellSchema.extend({ to: z.string() })),
  removed: z.array(z.object({ column: z.string(), values: z.int() })),
});
export type ChangePreview = z.output<typeof changePreviewSchema>;

export const MOST_EDITED_ROWS = 2000;

const rowId = z.int().min(1);
/** In the order of the table's columns. */
const cellsSchema = z.array(z.string().nullable());

export const rowEditSchema = z.object({
  change: z
    .array(
      z.object({
        id: rowId,
        cells: cellsSchema.describe("In the order of the columns. Null leaves a cell as it is"),
        was: cellsSchema.optional().describe("The edit is refused if one of these cells is no longer so"),
      }),
    )
    .max(MOST_EDITED_ROWS)
    .default([]),
  add: z
    .array(z.object({ id: rowId.optional().describe("Puts a deleted row back in its place"), cells: cellsSchema }))
    .max(MOST_EDITED_ROWS)
    .default([]),
  remove: z.array(rowId).max(MOST_EDITED_ROWS).default([]),
});
export type RowEdit = z.output<typeof rowEditSchema>;
