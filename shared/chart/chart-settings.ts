import { z } from "zod";
import type { Settings } from "../table/operations/operation.ts";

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
