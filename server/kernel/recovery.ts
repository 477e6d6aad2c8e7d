import { sql } from "kysely";
import type { RunError } from "../../shared/run/run-error.ts";
import { type Db, sweep } from "../platform/db/index.ts";
import { DEATH_LIMIT } from "./advance.ts";
import { stopWaiting } from "./end-run.ts";
import { closeGate } from "./gates.ts";
import { enqueueRun } from "./queue.ts";
import { changeRun, loadStages, updateStage } from "./run-change.ts";
import { type StageRow, WHOLE_STAGE } from "./tables.ts";
import { traceEvent } from "./trace-buffer.ts";

export type ClaimId = Pick<StageRow, "run_id" | "stage_id" | "claim">;

const BATCH = 200;
/** Rows that keep failing would otherwise fill every batch. */
const ANY_ORDER = sql`random()`;

/** Forgets workers that have died or hung, and frees their jobs and stages. */
export async function recoverFromDeadWorkers(db: Db): Promise<void> {
  // A freed lock alone could be a connection that dropped, so a death also needs two missed heartbeats.
  await sql`
    with dead as (
      delete from workers
      where case
        when beat_at < now() - interval '30 seconds' then true
        when beat_at < now() - interval '2.5 seconds' then pg_try_advisory_xact_lock(hashtextextended(pool_id, 0))
      end
      returning pool_id
    )
    select graphile_worker.force_unlock_workers(array_agg(pool_id)) from dead having count(*) > 0
  `.execute(db);
  const claims = await db
    .selectFrom("run_stages")
    .select(["run_id", "stage_id", "claim"])
    .where("status", "=", "running")
    .where("pool_id", "not in", db.selectFrom("workers").select("pool_id"))
    .execute();
  await sweep(claims, (claim) => recoverClaim(db, claim));
}

/** Takes a stage from a holder who will not finish it. A stage that keeps losing its workers fails. */
export function recoverClaim(db: Db, { run_id, stage_id, claim }: ClaimId): Promise<void> {
  return changeRun(db, run_id, async (change) => {
    const row = (await loadStages(change.db, run_id)).find((stage) => stage.stage_id === stage_id);
    if (row?.status !== "running" || row.claim !== claim) return;
    const deaths = row.deaths + 1;
    if (deaths < DEATH_LIMIT) {
      change.events.push(traceEvent(stage_id, WHOLE_STAGE, { kind: "resumed", reason: "worker_lost" }));
      await updateStage(change, stage_id, { status: "pending", pool_id: null, deaths });
    } else {
      const message = `The worker died ${deaths} times in a row at the same point of this stage, so it was not tried again. Look in the server's log for the cause, such as too little memory, then re-run from this stage.`;
      const error: RunError = { code: "worker_crashed", message, stage_id };
      await updateStage(change, stage_id, { status: "failed", pool_id: null, deaths, error: JSON.stringify(error) });
      await stopWaiting(change, stage_id);
    }
    await enqueueRun(change);
  });
}

/** A job is lost when the answer to the query that locked it never arrives. One still in the queue keeps its place. */
export async function replaceLostJobs(db: Db): Promise<void> {
  const runs = await db
    .selectFrom("runs")
    .select("id")
    .where("due_at", "<", sql<Date>`now() - interval '5 seconds'`)
    .where(sql<boolean>`not exists (
      select from graphile_worker.jobs where key = runs.id and locked_at is null and run_at <= now()
    )`)
    .orderBy(ANY_ORDER)
    .limit(BATCH)
    .execute();
  await sweep(runs, ({ id }) =>
    changeRun(db, id, async (change) => (change.run.due_at ? enqueueRun(change) : undefined)),
  );
}

export async function expireGates(db: Db): Promise<void> {
  const gates = await db
    .selectFrom("gates")
    .select(["id", "run_id"])
    .where("status", "=", "pending")
    .where("expires_at", "<=", sql<Date>`now()`)
    .orderBy(ANY_ORDER)
    .limit(BATCH)
    .execute();
  await sweep(gates, ({ id, run_id }) =>
    changeRun(db, run_id, (change) => closeGate(change, id, { status: "expired" })),
  );
}

/** A child run that has been deleted sends no news of its end. Its stage is run again, and finds it gone. */
export async function wakeStrandedStages(db: Db): Promise<void> {
  const stranded = await db
    .selectFrom("run_stages")
    .select(["run_id", "stage_id", "claim"])
    .where("status", "=", "waiting")
    .where(sql<boolean>`exists (
      select from unnest(waiting_on) as awaited
      where not exists (select from runs where id = awaited) and not exists (select from gates where id = awaited)
    )`)
    .execute();
  await sweep(stranded, (stage) => wakeStage(db, stage));
}

/** Those that have waited out a rate limit. */
export async function wakeDueStages(db: Db): Promise<void> {
  const due = await db
    .selectFrom("run_stages")
    .select(["run_id", "stage_id", "claim"])
    .where("status", "=", sql.lit("waiting"))
    .where("wake_at", "<=", sql<Date>`now()`)
    .orderBy(ANY_ORDER)
    .limit(BATCH)
    .execute();
  await sweep(due, (stage) => wakeStage(db, stage));
}

function wakeStage(db: Db, { run_id, stage_id, claim }: ClaimId): Promise<void> {
  return changeRun(db, run_id, async (change) => {
    const row = (await loadStages(change.db, run_id)).find((stage) => stage.stage_id === stage_id);
    if (row?.status !== "waiting" || row.claim !== claim) return;
    await updateStage(change, stage_id, { status: "pending", waiting_on: [] });
    await enqueueRun(change);
  });
}
