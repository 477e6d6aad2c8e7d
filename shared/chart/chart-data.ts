import { z } from "zod";
import { amountKeeper } from "../table/number-cell.ts";
import type { Settings } from "../table/operations/operation.ts";
import { amountsIn, cellFault, columnIndex, TableFault, type TypedTable } from "../table/operations/typed-table.ts";
import { atOnce } from "../table/steps.ts";

const MOST_SERIES = 8;

const schema = z.strictObject({
  kind: z.enum(["bar", "line", "pie"]).default("bar"),
  labels: z.string().default("").describe("The column that names each bar, point or slice."),
  values: z.array(z.string()).default([]).describe("The columns of numbers. A pie takes one."),
  title: z.string().default(""),
  format: z.enum(["png", "svg"]).default("png").describe("Only a PNG can be shown in Markdown or Slack."),
});
export type ChartArguments = z.output<typeof schema>;

export const chartSettings: Settings<ChartArguments> = {
  arguments: schema,
  gap({ kind, labels, values }): string | undefined {
    if (!labels) return "a column of labels";
    if (values.length === 0) return "a column of values";
    if (kind === "pie" && values.length > 1) return "just one column of values for a pie";
    return values.length > MOST_SERIES ? `${MOST_SERIES} columns of values at most` : undefined;
  },
  needs: ({ labels, values }) => [{ column: labels }, ...values.map((column) => ({ column, asNumber: true }))],
  renamed: ({ labels, values }, rename) => ({ labels: rename(labels), values: values.map((column) => rename(column)) }),
  summary: ({ kind, labels, values }) => `A ${kind} chart of ${values.join(", ")} by ${labels}`,
};

/** Past these, marks are too thin to tell apart. */
const MOST_ROWS = { bar: 60, line: 2000, pie: 12 };

export interface ChartData {
  kind: ChartArguments["kind"];
  title: string;
  labels: string[];
  /** An empty cell has no mark. */
  series: { name: string; values: (number | undefined)[] }[];
}

/** Throws a `TableFault`. */
export function chartData({ kind, title, labels, values }: ChartArguments, table: TypedTable): ChartData {
  const { rows } = table;
  if (rows.length > MOST_ROWS[kind]) {
    const [most, count] = [MOST_ROWS[kind], rows.length].map((number) => number.toLocaleString("en"));
    throw new TableFault(
      `A ${kind} chart shows up to ${most} rows, and the table has ${count}. Group or filter it first.`,
    );
  }
  const series = values.map((name) => {
    const amountOf = atOnce(amountsIn(table, name));
    const keep = amountKeeper("Chart one currency at a time");
    const numbers = rows.map((row, index) => {
      const amount = amountOf(row, index);
      if (!amount) return undefined;
      const number = Number(amount.digits);
      const fault = kind === "pie" && number < 0 ? "a pie cannot show a negative number. Use bars" : keep(amount);
      if (fault) throw cellFault(index, name, fault);
      return number;
    });
    return { name, values: numbers };
  });
  const at = columnIndex(table, labels);
  return { kind, title: oneLine(title), labels: rows.map((row) => oneLine(row[at] ?? "") || "(empty)"), series };
}

function oneLine(text: string): string {
  return text
    .slice(0, 300)
    .replace(/[\s\p{Cc}\p{Cs}\uFFFE\uFFFF]+/gu, " ")
    .trim();
}
