import { sql } from "kysely";
import type { Format } from "../../../shared/app/data-type.ts";
import { type Db, storableJson } from "../../platform/db/index.ts";
import type { ArtifactRow, RunRow } from "../tables.ts";

// The kernel queues a run when it begins and when it makes an artifact. The search takes runs off the queue.

export async function queueForIndexing(db: Db, runIds: string[]): Promise<void> {
  if (runIds.length > 0)
    await db
      .insertInto("unindexed_runs")
      .values(runIds.map((run_id) => ({ run_id })))
      .execute();
}

export async function hasUnindexedRuns(db: Db): Promise<boolean> {
  return (await db.selectFrom("unindexed_runs").select("seq").limit(1).executeTakeFirst()) !== undefined;
}

/**
 * The newest entries, in which a run may come twice. There are none while another transaction has taken some, or an
 * older text could be stored over a newer one.
 */
export async function takeUnindexedRuns(trx: Db, most: number): Promise<string[]> {
  const { rows } = await sql<{ run_id: string }>`
    delete from unindexed_runs
    where seq in (select seq from unindexed_runs order by seq desc limit ${most})
      and (select pg_try_advisory_xact_lock(hashtext('stagecraft:index-runs')))
    returning run_id
  `.execute(trx);
  return rows.map(({ run_id }) => run_id);
}

/** For runs that were stored before runs had titles. It waits for no lock: a run that is locked goes back in the queue. */
export async function storeLabels(db: Db, labels: Pick<RunRow, "id" | "title" | "files">[]): Promise<void> {
  if (labels.length === 0) return;
  await sql`
    with labels as (select * from json_to_recordset(${storableJson(labels)}::json) as label (id text, title text, files json)),
    free as (select id from runs where id in (select id from labels) for no key update skip locked),
    titled as (update runs set title = labels.title, files = labels.files from labels join free using (id) where runs.id = labels.id)
    insert into unindexed_runs (run_id) select id from labels where id not in (select id from free)
  `.execute(db);
}

/**
 * The outputs and revisions of these runs in `formats`, the latest first and each content once. Counting `bytesOfEach`
 * at most for one, they stop where a run has `bytesOfRun`.
 */
export async function latestResults(
  db: Db,
  runIds: string[],
  { formats, bytesOfEach, bytesOfRun }: { formats: Format[]; bytesOfEach: number; bytesOfRun: number },
): Promise<Pick<ArtifactRow, "run_id" | "format" | "blob_hash">[]> {
  const { rows } = await sql<Pick<ArtifactRow, "run_id" | "format" | "blob_hash">>`
    select run_id, format, blob_hash
    from (
      select *, sum(size) over (partition by run_id order by made_at desc, blob_hash) - size as ahead
      from (
        select run_id, format, blob_hash, least(max(size), ${bytesOfEach}) as size, max(created_at) as made_at
        from artifacts
        where run_id = any(${runIds}) and role in ('output', 'revision') and format = any(${formats})
        group by run_id, format, blob_hash
      ) as outputs
    ) as ranked
    where ahead < ${bytesOfRun}
    order by ahead
  `.execute(db);
  return rows;
}
