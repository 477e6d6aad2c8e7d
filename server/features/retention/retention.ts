import { type SelectQueryBuilder, sql } from "kysely";
import { cancelRun } from "../../kernel/end-run.ts";
import { wakeStrandedStages } from "../../kernel/recovery.ts";
import { pruneBlobs } from "../../platform/blobs/prune-blobs.ts";
import { type Database, type Db, sweep } from "../../platform/db/index.ts";
import { expiredApps } from "../apps/archive.ts";
import { pruneDiscards } from "../apps/versions/draft-discards.ts";
import { pruneMeters } from "../links/link-meters.ts";

export const TEST_RUN_DAYS = 30;
const UPLOAD_DAYS = 30;
const LOG_DAYS = 30;
const BATCH = 200;

function before(days: number): Date {
  return new Date(Date.now() - days * 24 * 60 * 60 * 1000);
}

/** How many days an ended run is kept, or null to keep it for good. */
export async function retentionDays(db: Db): Promise<number | null> {
  return (await db.selectFrom("retention").select("run_days").executeTakeFirstOrThrow()).run_days;
}

/**
 * Runs that have ended, but that unfinished work still reads: a re-run takes up the children of those before it, so
 * as not to repeat their writes; a check run grades its examples' runs; and a webhook is yet to be delivered.
 */
const STILL_NEEDED = sql<string>`(
  with recursive earlier (id) as (
    select prior_run_id from runs where ended_at is null and prior_run_id is not null
    union
    select prior_run_id from runs join earlier using (id) where prior_run_id is not null
  )
  select root_run_id from runs join earlier using (id)
  union all
  select run_id from check_cases join check_runs on check_runs.id = check_run_id
  where check_runs.status = 'running' and run_id is not null
  union all
  select run_id from webhook_deliveries where status = 'pending'
)`;

type RunIds = SelectQueryBuilder<Database, "runs", { id: string }>;

function expiredRuns(db: Db, days: number | null): RunIds {
  return db
    .selectFrom("runs")
    .select("id")
    .where("parent_run_id", "is", null)
    .where((eb) =>
      eb.or([
        eb.and([eb("is_test", "=", true), eb("ended_at", "<", before(TEST_RUN_DAYS))]),
        days === null ? eb.lit(false) : eb("ended_at", "<", before(days)),
      ]),
    )
    .where("id", "not in", STILL_NEEDED);
}

async function deleteRuns(db: Db, runs: RunIds): Promise<number> {
  const { rows } = await sql`
    with gone as (delete from runs where id in ${runs.forUpdate().skipLocked()} returning id),
    spent as (delete from spending where scope = 'run' and subject_id in (select id from gone))
    select from gone
  `.execute(db);
  return rows.length;
}

/** Deletes one batch of expired runs, with their children, and returns how many. Only a run that has ended expires. */
export async function pruneRunBatch(db: Db): Promise<number> {
  return deleteRuns(db, expiredRuns(db, await retentionDays(db)).limit(BATCH));
}

async function pruneRuns(db: Db, stopping: AbortSignal): Promise<void> {
  try {
    while (!stopping.aborted && (await pruneRunBatch(db)) === BATCH);
  } catch {
    // One run that cannot be deleted spoils its whole batch. Taken singly, it fails alone, and is reported.
    const expired = expiredRuns(db, await retentionDays(db));
    await sweep(
      await expired.execute(),
      async ({ id }) => stopping.aborted || deleteRuns(db, expired.where("id", "=", id)),
    );
  }
}

/**
 * Deletes Apps with all that refers to them. Their forks live on. Their unfinished runs are cancelled first, which
 * stops their workers, withdraws their gates from people's Inboxes, and ends the runs that they started.
 */
async function pruneArchivedApps(db: Db): Promise<void> {
  await sweep(await expiredApps(db).execute(), ({ id }) =>
    db.transaction().execute(async (trx) => {
      // Its owner may have restored it meanwhile.
      if (!(await expiredApps(trx).where("id", "=", id).forUpdate().executeTakeFirst())) return;
      const unfinished = await trx
        .selectFrom("runs")
        .select("id")
        .where((eb) => eb.and({ app_id: id, ended_at: null }))
        .execute();
      for (const run of unfinished) await cancelRun(trx, run.id);
      await trx.deleteFrom("apps").where("id", "=", id).execute();
    }),
  );
}

/**
 * A run has its own copy of each file. An upload is never kept longer than a run, and a visitor's only for a day,
 * unless a schedule holds it.
 */
async function pruneUploads(db: Db): Promise<void> {
  const days = Math.min((await retentionDays(db)) ?? UPLOAD_DAYS, UPLOAD_DAYS);
  await db
    .deleteFrom("uploads")
    .where("id", "not in", sql<string>`(select unnest(upload_ids) from schedules)`)
    .where((eb) =>
      eb.or([
        eb("used_at", "<", before(days)),
        eb.and([eb("link_token", "is not", null), eb("created_at", "<", before(1))]),
      ]),
    )
    .execute();
}

/** A tick that started a run goes with that run. */
async function pruneLogs(db: Db): Promise<void> {
  const old = before(LOG_DAYS);
  await db.deleteFrom("schedule_ticks").where("run_id", "is", null).where("created_at", "<", old).execute();
  await db.deleteFrom("webhook_deliveries").where("created_at", "<", old).execute();
  await db.deleteFrom("notices").where("read_at", "<", old).execute();
  await sql`
    select graphile_worker.complete_jobs(array(
      select id from graphile_worker.jobs where attempts >= max_attempts and updated_at < ${old}
    ))
  `.execute(db);
}

export async function pruneExpired(db: Db, stopping: AbortSignal): Promise<void> {
  const steps: ((db: Db) => Promise<unknown>)[] = [
    () => pruneRuns(db, stopping),
    pruneArchivedApps,
    wakeStrandedStages,
    pruneLogs,
    pruneDiscards,
    pruneUploads,
    pruneMeters,
    pruneBlobs,
  ];
  await sweep(steps, (step) => step(db));
}
