import { type RawBuilder, sql } from "kysely";
import { DEATH_LIMIT } from "../../shared/run/decide.ts";
import { type Db, sweep } from "../platform/db/index.ts";
import { unlockJobs } from "../platform/jobs/index.ts";

/** Takes leases from holders who will not finish them. One that keeps losing its holders waits longer each time. */
export async function requeue(db: Db, which: RawBuilder<unknown>): Promise<void> {
  await sql`
    update leases set
      worker_id = null, epoch = epoch + 1, deaths = deaths + 1,
      due_at = now() + least(greatest(deaths - ${DEATH_LIMIT}::integer, 0) ^ 2, 300) * interval '1 second'
    where id = any(array(select id from leases where ${which} for no key update skip locked))
  `.execute(db);
}

/** Forgets workers that have died or hung, and frees their jobs and leases. Returns how many workers live. */
export async function recoverFromDeadWorkers(db: Db): Promise<number> {
  const { rows } = await sql<{ id: string }>`select id from workers where ${IS_DEAD}`.execute(db);
  await sweep(rows, ({ id }) =>
    db.transaction().execute(async (trx) => {
      const dead = await sql<{ job_pools: string[] }>`
        delete from workers where id = ${id} and ${IS_DEAD} returning job_pools
      `.execute(trx);
      for (const { job_pools } of dead.rows) await unlockJobs(trx, job_pools);
    }),
  );
  await requeue(db, sql`worker_id is not null and worker_id not in (select id from workers)`);
  return (await db.selectFrom("workers").select("id").execute()).length;
}

/** A freed lock alone could be a connection that dropped, so a death also needs two missed heartbeats. */
const IS_DEAD = sql`case
  when beat_at < now() - interval '30 seconds' then true
  when beat_at < now() - interval '2.5 seconds' then pg_try_advisory_xact_lock(hashtextextended(id, 0))
end`;

/** Queues the runs that nobody holds, and that have a signal to receive or a wait whose time has come. */
export async function wakeDueRuns(db: Db): Promise<void> {
  await sql`
    update leases set due_at = now() where id = any(array(
      select id from leases
      where worker_id is null and due_at is null and id = any(array(
        select run_id from signals where not is_seen union select run_id from waits where wake_at <= now()
      ))
      for no key update skip locked
    ))
  `.execute(db);
}

/** A child run that has been deleted sends no news of its end. Its stage is run again, and finds it gone. */
export async function wakeStrandedStages(db: Db): Promise<void> {
  await sql`
    insert into signals (run_id, subject)
    select run_id, subject from waits, unnest(subjects) as subject
    where keeps_place and not exists (select from runs where id = subject) and not exists (select from gates where id = subject)
  `.execute(db);
}
