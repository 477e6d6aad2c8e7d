import { EventEmitter } from "node:events";
import type { WorkerEvents } from "graphile-worker";
import { sql } from "kysely";
import { type Db, sweep } from "../db/index.ts";

interface JobLock {
  id: string;
  locked_at: Date | null;
}

interface LockRow extends JobLock {
  /** `locked_at` to the microsecond, which a Date cannot hold. */
  stamp: string;
}

function labelOf({ id, locked_at }: JobLock): string {
  return `${id} ${locked_at?.getTime()}`;
}

/**
 * Frees the jobs that are locked for this worker but never reached it, as when the answer to a fetch is lost.
 * graphile-worker would leave them for four hours.
 */
export class JobAudit {
  /** For graphile-worker to report on. */
  readonly events: WorkerEvents = new EventEmitter();
  /** A lock stays here until the database no longer has it, so a job that ended but is not yet cleared is safe. */
  readonly #started = new Set<string>();
  #unstarted = new Set<string>();

  constructor() {
    this.events.on("job:start", ({ job }) => this.#started.add(labelOf(job)));
  }

  async run(db: Db, poolId: string): Promise<void> {
    // Taken before the query, so that a job started meanwhile is not forgotten.
    const known = [...this.#started];
    const { rows } = await sql<LockRow>`
      select id::text, locked_at, locked_at::text as stamp from graphile_worker.jobs where locked_by = ${poolId}
    `.execute(db);
    const locked = new Set(rows.map(labelOf));
    for (const label of known) if (!locked.has(label)) this.#started.delete(label);

    // It must look lost twice, since a job that was just fetched has not started yet.
    const unstarted = rows.filter((job) => !this.#started.has(labelOf(job)));
    const lost = unstarted.filter((job) => this.#unstarted.has(labelOf(job)));
    this.#unstarted = new Set(unstarted.map(labelOf));
    await sweep(lost, (job) => unlock(db, poolId, job));
  }
}

/** graphile-worker's own function frees every job of a worker, the running ones too. */
async function unlock(db: Db, poolId: string, { id, stamp }: LockRow): Promise<void> {
  await sql`
    update graphile_worker._private_jobs set locked_by = null, locked_at = null, attempts = greatest(attempts - 1, 0)
    where id = ${id} and locked_by = ${poolId} and locked_at = ${stamp}
  `.execute(db);
}
