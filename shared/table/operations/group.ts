import Big from "big.js";
import { z } from "zod";
import { type Amount, amountKeeper } from "../number-cell.ts";
import { forEachInSteps, mapLazily, type Steps } from "../steps.ts";
import { decimalsSchema } from "./compute.ts";
import { columnAs, nameClash, type Operation, type RowStream } from "./operation.ts";
import { amountsIn, cellFault, columnIndex, decimalCell, keyOf } from "./typed-table.ts";

const measureSchema = z.strictObject({
  kind: z.enum(["count", "sum", "mean"]),
  column: z.string().optional().describe("What to sum or average. Empty cells are left out."),
  as: z.string().optional().describe("The result's column: count, sum_COLUMN or mean_COLUMN when left out."),
  decimals: decimalsSchema,
});
export type Measure = z.output<typeof measureSchema>;

const schema = z.strictObject({
  by: z.array(z.string()).default([]).describe("One row comes out for each set of values. With none, one in all."),
  measures: z.array(measureSchema).default([{ kind: "count" }]),
});
type Arguments = z.output<typeof schema>;

export function measureName({ kind, column = "", as }: Measure): string {
  return as?.trim() || (kind === "count" ? kind : `${kind}_${column}`);
}

function namesOf({ by, measures }: Arguments): string[] {
  return [...by, ...measures.map(measureName)];
}

interface Group {
  cells: string[];
  tallies: Tally[];
}

interface Tally {
  measure: Measure;
  /** Absent for a count. */
  amountOf?: (row: string[], index: number) => Amount | undefined;
  count: number;
  sum: Big;
  keep?: ReturnType<typeof amountKeeper>;
}

export const group: Operation<Arguments> = {
  arguments: schema,
  gap: (args) => (namesOf(args).length > 0 ? nameClash(namesOf(args)) : "a column to group by, or a figure"),
  needs: ({ by, measures }) => [
    ...by.map((column) => ({ column })),
    ...measures.flatMap(({ kind, column = "" }) => (kind === "count" ? [] : { column, asNumber: true })),
  ],
  renamed: ({ by, measures }, rename) => ({
    by: by.map((column) => rename(column)),
    measures: measures.map((measure) => (measure.column ? { ...measure, column: rename(measure.column) } : measure)),
  }),
  summary: ({ by, measures }) =>
    `${measures.map(measureName).join(", ") || "One row"} for ${by.length > 0 ? `each ${by.join(", ")}` : "the whole table"}`,
  columns: ({ by, measures }, [input]) => [
    ...by.map((name) => columnAs(input, name, name)),
    ...measures.map((measure) => ({ name: measureName(measure), type: "number" as const })),
  ],
  holds: 0,
  *stream(args, input): Steps<RowStream> {
    const keys = args.by.map((name) => columnIndex(input, name));
    const blanks: Tally[] = [];
    for (const measure of args.measures) {
      const amountOf = measure.kind === "count" ? undefined : yield* amountsIn(input, measure.column ?? "");
      blanks.push({ measure, amountOf, count: 0, sum: new Big(0) });
    }
    const groups = new Map<string, Group>();
    const groupOf = (row: string[]): Group => {
      const key = keyOf(row, keys);
      const found = groups.get(key) ?? {
        cells: keys.map((at) => row[at] ?? ""),
        tallies: blanks.map((blank) => ({ ...blank })),
      };
      groups.set(key, found);
      return found;
    };
    // A table with no rows still has a count.
    if (keys.length === 0) groupOf([]);
    yield* forEachInSteps(input.rows, (row, index) => {
      for (const tally of groupOf(row).tallies) addRow(tally, row, index);
    });
    const rows = mapLazily(groups.values(), ({ cells, tallies }) => [...cells, ...tallies.map(figureOf)]);
    return { columns: namesOf(args), rows };
  },
};

function addRow(tally: Tally, row: string[], index: number): void {
  const amount = tally.amountOf?.(row, index);
  if (amount || !tally.amountOf) tally.count++;
  if (!amount) return;
  tally.keep ??= amountKeeper("Group by currency too");
  const clash = tally.keep(amount);
  if (clash) throw cellFault(index, tally.measure.column ?? "", clash);
  tally.sum = tally.sum.plus(amount.digits);
}

function figureOf({ measure: { kind, decimals }, count, sum }: Tally): string {
  if (kind === "count") return String(count);
  if (kind === "sum") return decimalCell(sum, decimals);
  // Fifteen digits are what a number column can hold.
  return count === 0 ? "" : decimalCell(sum.div(count).prec(15), decimals);
}
