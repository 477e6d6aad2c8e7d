import { z } from "zod";
import { isTruthy } from "../../language/values.ts";
import { mapLazily, type Steps } from "../steps.ts";
import { expressionForRows, templateForRows } from "./for-rows.ts";
import { type Operation, type RowStream, withColumn } from "./operation.ts";
import { sizeLimit } from "./typed-table.ts";

/** The column that says why a row needs a look. It is empty in a row that is fine. */
export const FLAG = "flag";

const schema = z.strictObject({
  condition: z
    .string()
    .default("")
    .describe("Which rows to flag. The row is `item`: item.net + item.tax != item.total."),
  reason: z.string().default("").describe("What the column `flag` says of them. It may hold {{item.COLUMN}}."),
});

export const flag: Operation<z.output<typeof schema>> = {
  arguments: schema,
  gap: ({ condition }) => (condition.trim() ? undefined : "a condition"),
  summary: ({ condition }) => `Flags rows where ${condition}`,
  columns: (_, [input]) => withColumn(input, { name: FLAG }),
  *stream({ condition, reason }, input, { scope }): Steps<RowStream> {
    const holds = yield* expressionForRows(condition, input, scope);
    const reasonFor = yield* templateForRows(reason, input, scope);
    const columns = input.columns.includes(FLAG) ? input.columns : [...input.columns, FLAG];
    const at = columns.indexOf(FLAG);
    const count = sizeLimit("Shorten the reason.");
    const rows = mapLazily(input.rows, (row, index) => {
      // An empty flag would say that the row is fine.
      const added = isTruthy(holds(row, index))
        ? reasonFor(row, index).trim() || condition.replaceAll("item.", "")
        : "";
      count(added.length);
      return row.toSpliced(at, 1, [row[at], added].filter(Boolean).join("; "));
    });
    return { columns, rows };
  },
};
