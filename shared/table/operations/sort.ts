import { z } from "zod";
import { keyOrder, sortKeys } from "../cell-order.ts";
import { unitClash } from "../number-cell.ts";
import { mapInSteps, mapLazily, type Steps, sortInSteps } from "../steps.ts";
import { type Operation, type RowStream, sameColumns } from "./operation.ts";
import { cellFault, columnIndex, readNamedColumn, type TypedRows } from "./typed-table.ts";

const keySchema = z.strictObject({ column: z.string().default(""), descending: z.boolean().optional() });
const schema = z.strictObject({
  by: z.array(keySchema).default([]).describe("Each later column settles the ties of those before it."),
});

/** Of two rows, by their places. */
type Order = (a: number, b: number) => number;

export const sort: Operation<z.output<typeof schema>> = {
  arguments: schema,
  gap: ({ by }) => (by.length > 0 ? undefined : "a column to sort by"),
  needs: ({ by }) => by,
  renamed: ({ by }, rename) => ({ by: by.map((key) => ({ ...key, column: rename(key.column) })) }),
  summary: ({ by }) => `By ${by.map((key) => key.column + (key.descending ? ", descending" : "")).join(", then ")}`,
  columns: sameColumns,
  holds: () => 0,
  *stream({ by }, source): Steps<RowStream> {
    const input = { ...source, rows: yield* mapInSteps(source.rows, (row) => row) };
    const orders: Order[] = [];
    for (const key of by) orders.push(yield* orderBy(key, input));
    const places = yield* sortInSteps([...input.rows.keys()], (a, b) =>
      orders.reduce((found, order) => found || order(a, b), 0),
    );
    return { columns: input.columns, rows: mapLazily(places, (place) => input.rows[place] ?? []) };
  },
};

/** Amounts in two currencies have no order, though an earlier column may keep them apart. */
function* orderBy({ column, descending }: z.output<typeof keySchema>, input: TypedRows): Steps<Order> {
  const at = columnIndex(input, column);
  const reading = yield* readNamedColumn(input, column);
  const keys = yield* sortKeys(yield* mapInSteps(input.rows, (row) => row[at] ?? ""), reading);
  const unread = keys.findIndex(({ fault }) => fault);
  if (unread >= 0) throw cellFault(unread, column, keys[unread]?.fault ?? "");
  const order = keyOrder(reading, descending);
  return (first, second) => {
    const [a, b] = [keys[first], keys[second]];
    if (!a || !b) return 0;
    if (reading.kind === "amount" && a.value?.kind === "amount" && b.value?.kind === "amount") {
      const clash = unitClash(b.value.unit, a.value.unit);
      if (clash) throw cellFault(first, column, `${clash}. Sort by currency first`);
    }
    return order(a, b);
  };
}
