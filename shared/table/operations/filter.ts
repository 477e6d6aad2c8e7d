import { z } from "zod";
import { isTruthy } from "../../language/values.ts";
import { mapLazily, type Steps } from "../steps.ts";
import { expressionForRows } from "./for-rows.ts";
import { type Operation, type RowStream, sameColumns } from "./operation.ts";

const schema = z.strictObject({
  condition: z.string().default("").describe('The row is `item`: item.total >= 100 && item["Ship To"] == "Lyon".'),
});

export const filter: Operation<z.output<typeof schema>> = {
  arguments: schema,
  gap: ({ condition }) => (condition.trim() ? undefined : "a condition"),
  summary: ({ condition }) => `Keeps rows where ${condition}`,
  columns: sameColumns,
  *stream({ condition }, input, { scope }): Steps<RowStream> {
    const holds = yield* expressionForRows(condition, input, scope);
    const rows = mapLazily(input.rows, (row, index) => (isTruthy(holds(row, index)) ? row : undefined));
    return { columns: input.columns, rows };
  },
};
