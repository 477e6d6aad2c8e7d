import { sql } from "kysely";
import type { Db } from "../platform/db/index.ts";
import { revokeLease } from "./lease.ts";

/** Time for every process to hear of what else the transaction has changed, such as whose a skill is. */
const RESUME_AFTER = sql<Date>`clock_timestamp() + interval '1 second'`;

/**
 * Makes a run and all the runs below it someone else's, and returns their ids, or none if it has ended. A worker
 * knows the runner from when it took the lease, so the lease is taken away, and the run resumes as after a crash.
 */
export async function passRun(trx: Db, rootId: string, from: string, to: string): Promise<string[]> {
  const passed: string[] = [];
  // A parent is locked before its children are looked for, and then can start no more.
  for (let level = [rootId]; level.length > 0; level = await childrenOf(trx, level)) {
    const leases = await trx
      .selectFrom("leases")
      .select(["id", "worker_id"])
      .where(sql<boolean>`id = any(${level})`)
      .orderBy("id")
      .forNoKeyUpdate()
      .execute();
    const { numUpdatedRows } = await trx
      .updateTable("runs")
      .set({ runner_id: to, inherited_from: sql`coalesce(inherited_from, ${from})`, idempotency_key: null })
      .set({ started_by: sql`coalesce(started_by, case when trigger in ('manual', 'api') then runner_id end)` })
      .where(sql<boolean>`id = any(${level}) and runner_id = ${from} and (id <> ${rootId} or ended_at is null)`)
      .executeTakeFirst();
    if (numUpdatedRows === 0n) break;
    for (const { id } of leases.filter(({ worker_id }) => worker_id !== null)) {
      await revokeLease(trx, id);
      await trx.updateTable("leases").set({ due_at: RESUME_AFTER }).where("id", "=", id).execute();
    }
    passed.push(...level);
  }
  await sql`update leases set queue = ${to} where id = any(${passed}) and queue = ${from}`.execute(trx);
  await sql`
    update gates set reviewer_ids = array[${to}]
    where run_id = any(${passed}) and status = 'pending' and reviewer_ids = array[${from}]
  `.execute(trx);
  return passed;
}

async function childrenOf(trx: Db, ids: string[]): Promise<string[]> {
  const children = await trx.selectFrom("runs").select("id").where(sql<boolean>`parent_run_id = any(${ids})`).execute();
  return children.map(({ id }) => id);
}
