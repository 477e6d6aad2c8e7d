import { isConnectionLoss } from "./connection-loss.ts";

/** Does `work` for every item, even after it has failed for some, and then throws those failures. */
export async function sweep<T>(items: Iterable<T>, work: (item: T) => Promise<unknown>): Promise<void> {
  const failures: unknown[] = [];
  for (const item of items) {
    try {
      await work(item);
    } catch (error) {
      if (isConnectionLoss(error)) throw error;
      failures.push(error);
    }
  }
  if (failures.length > 1) throw new AggregateError(failures, `${failures.length} items of a sweep failed`);
  if (failures.length > 0) throw failures[0];
}
