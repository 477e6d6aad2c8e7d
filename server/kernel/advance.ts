import type { AppDefinition } from "../../shared/app/definition.ts";
import { plan } from "../../shared/run/plan.ts";
import { endRun } from "./end-run.ts";
import { enqueueRun } from "./queue.ts";
import { loadStages, type RunChange, updateRun, updateStage } from "./run-change.ts";
import { skipForLack } from "./skips.ts";
import type { StageRow } from "./tables.ts";

/** The worker on whose behalf a run is advanced. */
export interface Claimant {
  poolId: string;
  /** How many stages of one run it holds at once. */
  shareOfRun: number;
  /** False when it is stopping, or has had its turn. */
  wantsWork(): boolean;
  /** Takes the worker's one place for a stage that may kill it, so that such a stage takes no other down with it. */
  admitSuspect(): boolean;
}

export interface Claim {
  row: StageRow;
  /** Every stage of the run, as of the claim. */
  stages: StageRow[];
}

export const DEATH_LIMIT = 3;
const SUSPECT_WAIT_MS = 500;

export function isSuspect({ deaths }: StageRow): boolean {
  return deaths >= DEATH_LIMIT - 1;
}

/** Brings the run up to date with its plan, claims one ready stage, and leaves a job for the others. */
export async function advance(
  change: RunChange,
  definition: AppDefinition,
  claimant: Claimant,
): Promise<Claim | undefined> {
  if (change.run.status === "pending") {
    await updateRun(change, { status: "running" });
    change.events.push({ type: "status", status: "running" });
  }
  const stages = new Map((await loadStages(change.db, change.run.id)).map((row) => [row.stage_id, row]));
  for (const id of await stagesDoneWaiting(change, [...stages.values()])) {
    stages.set(id, await updateStage(change, id, { status: "pending", waiting_on: [] }));
  }

  const next = plan(definition, stages, Object.keys(change.run.input));
  for (const skip of next.skipped) stages.set(skip.id, await skipForLack(change, definition, stages, skip));
  const rows = [...stages.values()];
  if (next.outcome) {
    const { outcome } = next;
    await endRun(change, rows, outcome.status, outcome.status === "failed" ? stages.get(outcome.stage)?.error : null);
    return undefined;
  }
  return claimOne(
    change,
    rows,
    next.ready.flatMap((id) => stages.get(id) ?? []),
    claimant,
  );
}

async function claimOne(
  change: RunChange,
  stages: StageRow[],
  ready: StageRow[],
  claimant: Claimant,
): Promise<Claim | undefined> {
  const held = stages.filter(({ status, pool_id }) => status === "running" && pool_id === claimant.poolId).length;
  const room = Math.min(ready.length, claimant.shareOfRun - held);
  const willing = room > 0 && claimant.wantsWork();
  const chosen = willing ? ready.find((row) => !isSuspect(row) || claimant.admitSuspect()) : undefined;

  // With no room left, the next stage that this worker finishes brings it back here.
  if (room > (chosen ? 1 : 0)) await enqueueRun(change, willing && !chosen ? SUSPECT_WAIT_MS : 0);
  else if (change.run.due_at) await updateRun(change, { due_at: null });
  if (!chosen) return undefined;

  const now = new Date();
  const row = await updateStage(change, chosen.stage_id, {
    status: "running",
    claim: chosen.claim + 1,
    pool_id: claimant.poolId,
    started_at: chosen.started_at ?? now,
    claimed_at: now,
  });
  return { row, stages };
}

async function stagesDoneWaiting({ db }: RunChange, stages: StageRow[]): Promise<string[]> {
  const waiting = stages.filter(({ status }) => status === "waiting");
  const ids = waiting.flatMap(({ waiting_on }) => waiting_on);
  if (ids.length === 0) return [];
  const ended = await db
    .selectFrom("gates")
    .select("id")
    .where((eb) => eb("id", "=", eb.fn.any(eb.val(ids))))
    .where("status", "!=", "pending")
    .unionAll(
      db
        .selectFrom("runs")
        .select("id")
        .where((eb) => eb("id", "=", eb.fn.any(eb.val(ids))))
        .where("ended_at", "is not", null),
    )
    .execute();
  const over = new Set(ended.map(({ id }) => id));
  return waiting.filter(({ waiting_on }) => waiting_on.some((id) => over.has(id))).map(({ stage_id }) => stage_id);
}
