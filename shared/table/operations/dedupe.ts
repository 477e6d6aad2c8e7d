import { z } from "zod";
import { forEachInSteps, type Steps } from "../steps.ts";
import { type Operation, type RowStream, sameColumns } from "./operation.ts";
import { columnIndex, keyOf } from "./typed-table.ts";

const schema = z.strictObject({
  columns: z.array(z.string()).default([]).describe("The columns to compare. All of them when left out."),
  ignore_case: z.boolean().default(false),
  keep: z.enum(["first", "last"]).default("first"),
});

export const dedupe: Operation<z.output<typeof schema>> = {
  arguments: schema,
  gap: () => undefined,
  needs: ({ columns }) => columns.map((column) => ({ column })),
  renamed: ({ columns }, rename) => ({ columns: columns.map((column) => rename(column)) }),
  summary: ({ columns, keep }) => `Keeps the ${keep} of rows with the same ${columns.join(", ") || "cells"}`,
  columns: sameColumns,
  holds: () => 0,
  *stream({ columns, ignore_case, keep }, input): Steps<RowStream> {
    const compared = (columns.length > 0 ? columns : input.columns).map((name) => columnIndex(input, name));
    const fold = ignore_case ? (cell: string): string => cell.toLowerCase() : undefined;
    const kept = new Map<string, string[]>();
    yield* forEachInSteps(input.rows, (row) => {
      const key = keyOf(row, compared, fold);
      if (keep === "last") kept.delete(key);
      if (!kept.has(key)) kept.set(key, row);
    });
    return { columns: input.columns, rows: kept.values() };
  },
};
