import { sql } from "kysely";
import type { Usage } from "../../shared/run/usage.ts";
import type { Db } from "../platform/db/index.ts";
import { addJob } from "../platform/jobs/index.ts";
import { WAKE } from "./lease.ts";
import { stageIdIn } from "./rows.ts";
import type { SignalRow } from "./tables.ts";

// Only the holder of a run's lease changes the run. Everyone else leaves it a signal, which locks nothing.

/** Tells a run that these gates or child runs have ended, once `trx` commits. One that comes before its wait is kept. */
export async function signal(trx: Db, runId: string, subjects: string[]): Promise<void> {
  await sql`insert into signals (run_id, subject) select id, unnest(${subjects}::text[]) from runs where id = ${runId}`.execute(
    trx,
  );
  await addJob(trx, WAKE, { id: runId });
}

/** Shows a cost on a stage and its run. It needs no lease, since money is spent whether or not the work is still wanted. */
export async function chargeStage(trx: Db, runId: string, stageId: string, usage: Usage): Promise<void> {
  await sql`
    insert into signals (run_id, subject, charge) select id, ${stageId}, ${JSON.stringify(usage)} from runs where id = ${runId}
  `.execute(trx);
}

/** In dollars, with the charges that its run has yet to receive, and what the runs below it have yet to pass up. */
export async function costOfStage(db: Db, runId: string, stageId: string): Promise<number> {
  const { rows } = await sql<{ cost: number }>`
    with recursive below as (
      select id, usage, counted_usage from runs
      where parent_run_id = ${runId} and ${stageIdIn("parent_stage_id")} = ${stageId}
      union all select runs.id, runs.usage, runs.counted_usage from runs join below on runs.parent_run_id = below.id
    )
    select coalesce(sum((usage ->> 'cost_usd')::float8), 0)
      - (select coalesce(sum((counted_usage ->> 'cost_usd')::float8), 0) from below) as cost
    from (
      select usage from run_stages where (run_id, stage_id) = (${runId}, ${stageId})
      union all select charge from signals where (run_id, subject) = (${runId}, ${stageId})
      union all select usage from below
      union all select charge from signals where run_id in (select id from below)
    ) as parts
  `.execute(db);
  return rows[0]?.cost ?? 0;
}

export function loadSignals(db: Db, runId: string): Promise<SignalRow[]> {
  return db.selectFrom("signals").selectAll().where("run_id", "=", runId).orderBy("seq").execute();
}
