import { setTimeout as sleep } from "node:timers/promises";
import { type RawBuilder, sql } from "kysely";
import type { Db } from "./database.ts";

/** A transaction needs a lock that may be held for long. Waiting inside it would keep a connection of the pool. */
export class LockBusy extends Error {
  /** An expression that tries the lock. */
  readonly attempt: RawBuilder<boolean>;

  constructor(attempt: RawBuilder<boolean>) {
    super("Another transaction holds the lock.");
    this.attempt = attempt;
  }
}

async function succeeds(db: Db, attempt: RawBuilder<boolean>): Promise<boolean> {
  return (await sql<{ got: boolean }>`select ${attempt} as got`.execute(db)).rows[0]?.got ?? false;
}

/** Takes an advisory lock until `trx` ends, or throws `LockBusy`. Whoever opened `trx` catches that with `whenFree`. */
export async function lockOrGiveWay(trx: Db, attempt: RawBuilder<boolean>): Promise<void> {
  if (!(await succeeds(trx, attempt))) throw new LockBusy(attempt);
}

const PAUSE_MS = { first: 5, longest: 250 };

/** Resolves once the lock has been seen free. It holds no connection meanwhile. */
export async function untilFree(db: Db, { attempt }: LockBusy, signal?: AbortSignal): Promise<void> {
  for (let pause = PAUSE_MS.first; ; pause = Math.min(pause * 2, PAUSE_MS.longest)) {
    await sleep(pause * (0.5 + Math.random()), undefined, { signal });
    if (await succeeds(db, attempt)) return;
  }
}

/** Opens a transaction again each time that it has given way, after `wait`. */
export async function whenFree<T>(transact: () => Promise<T>, wait: (busy: LockBusy) => Promise<void>): Promise<T> {
  for (;;) {
    try {
      return await transact();
    } catch (error) {
      if (!(error instanceof LockBusy)) throw error;
      await wait(error);
    }
  }
}

/** Well within `idle_in_transaction_session_timeout`. */
const SIGN_OF_LIFE_MS = 2000;

/** For work that may compute for long between two statements. A process that is frozen still loses its transaction. */
export async function keepingAlive<T>(trx: Db, work: () => Promise<T>): Promise<T> {
  // A fault in it is met again by the next statement of `work`.
  const timer = setInterval(() => sql`select`.execute(trx).catch(() => undefined), SIGN_OF_LIFE_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}
