import { z } from "zod";
import { renderTemplate, TemplateFailure, templateReferences } from "../../language/template.ts";
import type { Scope } from "../../language/values.ts";
import { quote } from "../issue-list.ts";
import { mapLazily, type Steps } from "../steps.ts";
import { type Operation, type RowStream, sameColumns } from "./operation.ts";
import { columnIndex, keyOf, TableFault } from "./typed-table.ts";

const schema = z.strictObject({
  count: z
    .union([z.int().min(0), z.string()])
    .default(10)
    .describe("How many rows to keep: a number, or a template such as {{top}}. Sort first for the highest."),
  per: z.array(z.string()).default([]).describe("Keeps that many for each set of values in these columns."),
});

const WHOLE = /^\d+$/;

export const first: Operation<z.output<typeof schema>> = {
  arguments: schema,
  gap: ({ count }) => (WHOLE.test(`${count}`.trim()) || `${count}`.includes("{{") ? undefined : "a number of rows"),
  needs: ({ per }) => per.map((column) => ({ column })),
  renamed: ({ per }, rename) => ({ per: per.map((column) => rename(column)) }),
  summary: ({ count, per }) =>
    `Keeps the first ${`${count}` === "1" ? "row" : `${count} rows`}${per.length > 0 ? ` for each ${per.join(", ")}` : ""}`,
  columns: sameColumns,
  holds: ({ per }) => (per.length > 0 ? 0 : undefined),
  *stream({ count, per }, input, { scope }): Steps<RowStream> {
    const most = typeof count === "number" ? count : countIn(count, scope);
    if (per.length === 0) return { columns: input.columns, rows: take(input.rows, most) };
    const keys = per.map((name) => columnIndex(input, name));
    const seen = new Map<string, number>();
    const rows = mapLazily(input.rows, (row) => {
      const key = keyOf(row, keys);
      const earlier = seen.get(key) ?? 0;
      seen.set(key, earlier + 1);
      return earlier < most ? row : undefined;
    });
    return { columns: input.columns, rows };
  },
};

function countIn(template: string, scope: Scope): number {
  const text = templateReferences(template).ok ? filledIn(template, scope) : template;
  if (WHOLE.test(text)) return Number(text);
  throw new TableFault(
    `The number of rows must be a whole number, but ${template} is ${text ? quote(text) : "empty"}.`,
  );
}

function filledIn(template: string, scope: Scope): string {
  try {
    return renderTemplate(template, scope).trim();
  } catch (error) {
    throw error instanceof TemplateFailure ? new TableFault(error.message) : error;
  }
}

/** The rest of the table is never read. */
function* take(rows: Iterable<string[]>, most: number): Generator<string[]> {
  let left = most;
  for (const row of rows) {
    if (left-- === 0) return;
    yield row;
  }
}
