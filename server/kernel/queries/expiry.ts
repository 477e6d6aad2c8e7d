import { type Expression, type SelectQueryBuilder, sql } from "kysely";
import type { Database, Db } from "../../platform/db/index.ts";

/** Which ended runs have been kept long enough. A child goes with its root. */
export interface Expiry {
  testsEndedBefore: Date;
  /** Null to keep the others for good. */
  endedBefore: Date | null;
  /** Each selects the ids of runs that are still needed. */
  spared: Expression<unknown>[];
}

/** A re-run takes up the children of the runs before it, so as not to repeat their writes. */
const BUILT_ON = sql`
  with recursive earlier (id) as (
    select prior_run_id from runs where ended_at is null and prior_run_id is not null
    union select prior_run_id from runs join earlier using (id) where prior_run_id is not null
  )
  select root_run_id from runs join earlier using (id)`;

export async function expiredRunIds(db: Db, expiry: Expiry): Promise<string[]> {
  return (await expiredRuns(db, expiry).execute()).map(({ id }) => id);
}

/** Deletes up to `limit` of them, or the one named, and returns how many. */
export async function deleteExpiredRuns(
  db: Db,
  expiry: Expiry,
  which: { limit: number } | { id: string },
): Promise<number> {
  const expired = expiredRuns(db, expiry);
  const runs = "id" in which ? expired.where("id", "=", which.id) : expired.limit(which.limit);
  const { rows } = await sql<{
    id: string;
  }>`delete from runs where id in ${runs.forUpdate().skipLocked()} returning id`.execute(db);
  return rows.length;
}

function expiredRuns(
  db: Db,
  { testsEndedBefore, endedBefore, spared }: Expiry,
): SelectQueryBuilder<Database, "runs", { id: string }> {
  return db
    .selectFrom("runs")
    .select("id")
    .where("parent_run_id", "is", null)
    .where((eb) =>
      eb.or([
        eb.and([eb("is_test", "=", true), eb("ended_at", "<", testsEndedBefore)]),
        endedBefore === null ? eb.lit(false) : eb("ended_at", "<", endedBefore),
      ]),
    )
    .where((eb) => eb.and([BUILT_ON, ...spared].map((ids) => sql<boolean>`id not in (${ids})`)));
}
