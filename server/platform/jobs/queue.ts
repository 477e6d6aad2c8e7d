import { type RawBuilder, sql } from "kysely";
import type { Json } from "../../../shared/json.ts";
import type { Db } from "../db/index.ts";

/** In a transaction, the job exists only once that commits. One with a `key` replaces any that waits with it. */
export async function addJob(db: Db, task: string, payload: Json, delayMs: number = 0, key?: string): Promise<void> {
  await sql`
    select graphile_worker.add_job(
      ${task}, ${JSON.stringify(payload)}::json, run_at => now() + ${delayMs} * interval '1 millisecond',
      job_key => ${key ?? null}
    )
  `.execute(db);
}

/** Frees every job of pools that will not finish them. */
export async function unlockJobs(db: Db, poolIds: string[]): Promise<void> {
  await sql`select graphile_worker.force_unlock_workers(${poolIds})`.execute(db);
}

/** Queues a job for each row of `jobs`, whose columns are `payload` and perhaps `delay`. */
export async function addJobs(db: Db, task: string, jobs: RawBuilder<unknown>, maxAttempts: number): Promise<void> {
  await sql`
    select graphile_worker.add_job(
      ${task}, payload, max_attempts => ${maxAttempts},
      run_at => now() + coalesce((to_json(job) ->> 'delay')::interval, '0')
    )
    from (${jobs}) as job
  `.execute(db);
}

/** Those that gave up before `old`. */
export async function pruneFailedJobs(db: Db, old: Date): Promise<void> {
  await sql`
    select graphile_worker.complete_jobs(array(
      select id from graphile_worker.jobs where attempts >= max_attempts and updated_at < ${old}
    ))
  `.execute(db);
}
