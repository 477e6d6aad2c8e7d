import { setTimeout as sleep } from "node:timers/promises";
import { isRecord } from "../../../shared/json.ts";

// SQLSTATE classes 08 (connection) and 57P (shutdown, start-up), 53100 (disk full), 53300 (too many connections),
// 25006 (read-only), 25P03 (idle in a transaction for too long) and 40P01 (deadlock); then the operating system's codes.
const PASSING_CODES =
  /^(08|57P|53100|53300|25006|25P03|40P01|ECONN|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|EAI_AGAIN)/;

// pg gives these no code.
const PASSING_MESSAGES =
  /^(Connection terminated|Client has encountered a connection error|Client was closed|timeout exceeded when trying to connect)/;

/** Whether an error from a query means that the database is away or takes no writes for now, and the same query may work later. */
export function isConnectionLoss(error: unknown): boolean {
  if (!isRecord(error)) return false;
  return PASSING_CODES.test(String(error.code)) || PASSING_MESSAGES.test(String(error.message));
}

const RECONNECT_MS = 250;

/** Outlasts a restart of the database. It tries once even if `signal` has aborted. */
export async function patiently<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!isConnectionLoss(error)) throw error;
      signal.throwIfAborted();
      await sleep(RECONNECT_MS);
    }
  }
}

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
