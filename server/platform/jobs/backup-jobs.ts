import { type RawBuilder, sql } from "kysely";
import { isRecord } from "../../../shared/json.ts";
import type { Db } from "../db/index.ts";

/**
 * A backup holds jobs as the arguments of `add_job`, since the queue's own tables change with its releases. They pass
 * through this temporary table, in both directions.
 */
export const BACKUP_JOBS = {
  table: "queued_jobs",
  columns: ["task", "payload", "run_at", "priority", "key", "attempts_left"],
};

const TABLE = sql.id(BACKUP_JOBS.table);
const LOCK_NOT_AVAILABLE = "55P03";

export async function createBackupJobs(trx: Db): Promise<void> {
  await sql`
    create temporary table ${TABLE} (
      task text, payload json, run_at timestamptz, priority integer, key text, attempts_left integer
    ) on commit drop
  `.execute(trx);
}

/**
 * Fills the table with the unfinished jobs that `snapshot` sees, which is a repeatable-read transaction that has read
 * nothing yet. False means that a job got away, and that a new snapshot must try again.
 *
 * The queue's public view has no payloads, but its functions return those of the jobs that they change. So a second
 * transaction changes every job and rolls back. It does so before the snapshot too, to keep jobs from ending meanwhile.
 */
export async function copyQueue(db: Db, snapshot: Db): Promise<boolean> {
  const side = await db.startTransaction().execute();
  try {
    // Shorter than Postgres waits before it looks for a deadlock, so that it is this side which gives way.
    await sql`set local lock_timeout = '200ms'`.execute(side);
    await touchJobs(side);
    await createBackupJobs(snapshot);
    const jobs = await touchJobs(side);
    const { rows } = await sql<{ is_whole: boolean }>`
      insert into ${TABLE}
      select task_identifier, known.payload::json, run_at, priority, key, greatest(max_attempts - attempts, 1)
      from graphile_worker.jobs left join unnest(
        ${jobs.map(({ id }) => id)}::bigint[],
        ${jobs.map(({ revision }) => revision)}::integer[],
        ${jobs.map(({ payload }) => payload)}::text[]
      ) as known (id, revision, payload) using (id, revision)
      where attempts < max_attempts or locked_at is not null
      order by id
      returning payload is not null as is_whole
    `.execute(snapshot);
    return rows.every(({ is_whole }) => is_whole);
  } catch (error) {
    if (isRecord(error) && error.code === LOCK_NOT_AVAILABLE) return false;
    throw error;
  } finally {
    await side.rollback().execute();
  }
}

async function touchJobs(trx: Db): Promise<{ id: string; revision: number; payload: string }[]> {
  // The function below passes over the jobs that are running.
  await sql`
    select graphile_worker.force_unlock_workers(array(select distinct locked_by from graphile_worker.jobs))
  `.execute(trx);
  const { rows } = await sql<{ id: string; revision: number; payload: string }>`
    select id::text, revision, payload::text from graphile_worker.reschedule_jobs(array(select id from graphile_worker.jobs))
  `.execute(trx);
  return rows;
}

export async function queueBackupJobs(trx: Db): Promise<void> {
  await sql`
    select count(graphile_worker.add_job(
      task, payload, run_at => run_at, priority => priority, job_key => key, max_attempts => attempts_left
    )) from ${TABLE}
  `.execute(trx);
}

/** During a restore: the backup's jobs for one task, as a subquery with the column `payload`. */
export function restoredJobs(task: string): RawBuilder<unknown> {
  return sql`(select payload from ${TABLE} where task = ${task}) as restored`;
}

/** During a restore: takes one task's jobs out of the queue again. */
export async function dropRestoredJobs(trx: Db, task: string): Promise<void> {
  await sql`
    select graphile_worker.complete_jobs(array(select id from graphile_worker.jobs where task_identifier = ${task}))
  `.execute(trx);
}
