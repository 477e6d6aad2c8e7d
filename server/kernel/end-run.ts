import { hasEnded, type RunStatus } from "../../shared/run/run.ts";
import type { RunError } from "../../shared/run/run-error.ts";
import { countChildRuns } from "../features/budgets/spending.ts";
import { followUpRun } from "../features/execution/follow-up.ts";
import type { Db } from "../platform/db/index.ts";
import { publish } from "../platform/pubsub/pubsub.ts";
import { countLeftOut } from "./failed-items.ts";
import { cancelGates } from "./gates.ts";
import { enqueueRun } from "./queue.ts";
import { changeRun, loadStages, RUN_CHANNELS, type RunChange, updateRun, updateStage } from "./run-change.ts";
import type { StageRow } from "./tables.ts";
import { runDuration, workedMs } from "./views.ts";

/** Ends the run, and with it whatever it still has under way: stages, gates and child runs. */
export async function endRun(
  change: RunChange,
  stages: StageRow[],
  status: RunStatus,
  error: RunError | null = null,
): Promise<void> {
  if (status !== "completed") await interrupt(change, stages);
  await updateRun(change, {
    status,
    error: error && JSON.stringify(error),
    left_out: await countLeftOut(change, stages, status),
    ended_at: new Date(),
    due_at: null,
  });
  const { run } = change;
  const done = { status, error, duration_ms: runDuration(run), left_out: run.left_out };
  change.events.push({ type: "status", status }, { type: "done", ...done });
  await followUpRun(change);
  // A child may not lock its parent, so a job of its own passes the news up.
  if (run.parent_run_id) await enqueueRun(change);
}

/** Does nothing to a run that has ended. */
export function cancelRun(db: Db, runId: string): Promise<void> {
  return changeRun(db, runId, async (change) => {
    if (!hasEnded(change.run.status)) await endRun(change, await loadStages(change.db, runId), "cancelled");
  });
}

/** Withdraws the gates and child runs of one stage, or of all. */
export async function stopWaiting(change: RunChange, stageId?: string): Promise<void> {
  await cancelGates(change, stageId);
  const active = change.db
    .selectFrom("runs")
    .select("id")
    .where("parent_run_id", "=", change.run.id)
    .where("ended_at", "is", null);
  const children = await (stageId === undefined ? active : active.where("parent_stage_id", "=", stageId)).execute();
  for (const child of children) await cancelRun(change.db, child.id);
  await countChildRuns(change);
}

async function interrupt(change: RunChange, stages: StageRow[]): Promise<void> {
  const begun = stages.filter(
    ({ status, started_at }) => started_at && ["pending", "running", "waiting"].includes(status),
  );
  for (const row of begun) {
    await updateStage(change, row.stage_id, { status: "cancelled", pool_id: null, duration_ms: workedMs(row) });
  }
  await stopWaiting(change);
  if (begun.length > 0) await publish(change.db, RUN_CHANNELS.interrupted, change.run.id);
}
