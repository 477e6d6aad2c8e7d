import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Logger, runTaskList, type Task, type WorkerEvents, type WorkerPool } from "graphile-worker";
import { sql } from "kysely";
import type pg from "pg";
import type { Log } from "../config/index.ts";
import { type Db, isConnectionLoss, patiently } from "../db/index.ts";
import { unlockJobs } from "./queue.ts";

/** `signal` aborts when the worker is about to stop. Throwing asks for a retry. */
export type JobHandler = (payload: unknown, job: { signal: AbortSignal }) => Promise<void>;

interface JobRunnerOptions {
  db: Db;
  pool: pg.Pool;
  log: Log;
  concurrency: number;
  /** By the name that their jobs are queued under. */
  handlers: Record<string, JobHandler>;
  signal: AbortSignal;
  /** Stores the ids that this runner locks jobs under, for `unlockJobs` should its process die. */
  register(poolIds: string[]): Promise<void>;
}

const RETRY_MS = 500;

const QUEUE: GraphileConfig.WorkerOptions = {
  // It polls once for all slots. It also locks one job ahead when it is full, and gives that back after `ttl` ms.
  localQueue: { size: 1, ttl: 250 },
  pollInterval: 500,
  // Jobs that end together are released in one statement.
  completeJobBatchDelay: 0,
  failJobBatchDelay: 0,
};

/** Runs graphile-worker's jobs. */
export class JobRunner {
  readonly #options: JobRunnerOptions;
  /** The one that takes jobs, then any that are finishing theirs. */
  #pools: WorkerPool[] = [];
  readonly #retirements = new Set<Promise<void>>();
  /** A lock stays here until the database no longer has it, so a job that ended but is not yet cleared is safe. */
  readonly #started = new Set<string>();
  #unstarted = new Set<string>();

  constructor(options: JobRunnerOptions) {
    this.#options = options;
  }

  async start(): Promise<void> {
    const { pool, log, concurrency, handlers, signal, register } = this.#options;
    const events: WorkerEvents = new EventEmitter();
    events.on("job:start", ({ job }) => this.#started.add(lockOf(job)));
    const logger = new Logger(() => (level, message) => void (String(level) === "error" && log.warn(message)));
    const tasks = Object.entries(handlers).map(([name, handle]): [string, Task] => [
      name,
      (payload) => registered.then(() => handle(payload, { signal })),
    ]);
    const options = { concurrency, noHandleSignals: true, logger, preset: { worker: { ...QUEUE, events } } };
    this.#pools.unshift(runTaskList(options, Object.fromEntries(tasks), retrying(pool, log, signal)));
    const registered = patiently(signal, () => register(this.#pools.map(({ id }) => id)));
    await registered;
  }

  /**
   * Frees jobs that are locked for this runner but never reached it, as when the answer to a fetch is lost. They would
   * wait for four hours. graphile-worker frees only all of a pool's jobs at once, so a new pool takes over first.
   */
  async freeLostJobs(): Promise<void> {
    const [current] = this.#pools;
    // Taken before the query, so that a job started meanwhile is not forgotten.
    const known = [...this.#started];
    const { rows } = await sql<JobLock>`
      select id::text, locked_at from graphile_worker.jobs where locked_by = ${current?.id}
    `.execute(this.#options.db);
    const locked = new Set(rows.map(lockOf));
    for (const lock of known) if (!locked.has(lock)) this.#started.delete(lock);

    // It must look lost twice, since a job that was just fetched has not started yet.
    const unstarted = [...locked].filter((lock) => !this.#started.has(lock));
    const isLost = unstarted.some((lock) => this.#unstarted.has(lock));
    this.#unstarted = new Set(unstarted);
    if (!current || !isLost) return;
    this.#retire(current);
    await this.start();
  }

  /** Call it once no `freeLostJobs` is under way. */
  async close(): Promise<void> {
    const [current] = this.#pools;
    if (current) this.#retire(current);
    await Promise.all(this.#retirements);
  }

  #retire(pool: WorkerPool): void {
    const { db, log, signal } = this.#options;
    const retirement = Promise.resolve(pool.gracefulShutdown())
      .then(() => pool.promise)
      .then(() => patiently(signal, () => unlockJobs(db, [pool.id])))
      .catch((error: unknown) => log.warn({ err: error }, "The job queue did not close cleanly"))
      .finally(() => {
        this.#pools = this.#pools.filter((other) => other !== pool);
        this.#retirements.delete(retirement);
      });
    this.#retirements.add(retirement);
  }
}

interface JobLock {
  id: string;
  locked_at: Date | null;
}

function lockOf({ id, locked_at }: JobLock): string {
  return `${id} ${locked_at?.getTime()}`;
}

/**
 * The pool as graphile-worker gets it: a statement is sent again until it works, or until `giveUp` aborts.
 *
 * graphile-worker stops taking jobs for good after a single failure to mark one as done or failed
 * (https://github.com/graphile/worker/issues/636), or to register its tasks. Each of its statements stands alone,
 * outside any transaction, and is safe to repeat.
 */
function retrying(pool: pg.Pool, log: Log, giveUp: AbortSignal): pg.Pool {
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
