import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import type { Log } from "../config/index.ts";
import { isConnectionLoss } from "../db/index.ts";

const RETRY_MS = 500;

/**
 * The pool as graphile-worker gets it: a statement is sent again until it works, or until `giveUp` aborts.
 *
 * graphile-worker stops taking jobs for good after a single failure to mark one as done or failed
 * (https://github.com/graphile/worker/issues/636), or to register its tasks. Each of its statements stands alone,
 * outside any transaction, and is safe to repeat.
 */
export function queuePool(pool: pg.Pool, log: Log, giveUp: AbortSignal): pg.Pool {
  async function query(statement: pg.QueryConfig): Promise<pg.QueryResult> {
    for (;;) {
      try {
        return await pool.query(statement);
      } catch (error) {
        if (giveUp.aborted) throw error;
        if (!isConnectionLoss(error))
          log.error({ err: error }, "A query of the job queue failed, and will be tried again");
        await sleep(RETRY_MS);
      }
    }
  }

  // Only its listener connects with a callback. That needs a real connection, and replaces a lost one by itself.
  const connect = (onListener?: Parameters<pg.Pool["connect"]>[0]): unknown =>
    onListener ? pool.connect(onListener) : Promise.resolve({ query, release: () => undefined });
  return { connect } as pg.Pool;
}
