import { stopWaiting } from "./end-run.ts";
import { ringPaused } from "./gates.ts";
import type { Hold } from "./hold.ts";
import { shelve } from "./run-artifacts.ts";
import { type RunChange, updateStage } from "./run-change.ts";
import type { StageEnd } from "./run-stage.ts";
import type { StageRow } from "./tables.ts";
import { toArtifact, workedMs } from "./views.ts";

/** Stores how a claim ended, and gives the claim up. */
export async function endStage(change: RunChange, hold: Hold, row: StageRow, end: StageEnd): Promise<void> {
  const { run_id, stage_id } = row;
  const released = { status: end.status, pool_id: null, deaths: 0, duration_ms: workedMs(row) };
  await hold.traces.dropDeltas(change);
  switch (end.status) {
    case "pending":
      return void (await updateStage(change, stage_id, released));
    case "waiting":
      await updateStage(change, stage_id, {
        ...released,
        waiting_on: end.waitingOn,
        wake_at: end.wakeAt ?? null,
        rate_limits: JSON.stringify(end.rateLimits),
      });
      return ringPaused(change);
    case "failed":
      await updateStage(change, stage_id, { ...released, error: JSON.stringify(end.error) });
      return stopWaiting(change, stage_id);
    default: {
      const artifacts = await shelve(change.db, { run_id, stage_id, role: "output" }, end.deposits);
      for (const artifact of artifacts) change.events.push({ type: "artifact", ...toArtifact(artifact) });
      const produced = artifacts.map(({ def_id }) => def_id);
      const pinned = row.pinned && end.status === "reused";
      await updateStage(change, stage_id, { ...released, produced, pinned, reuse_key: end.reuseKey });
    }
  }
}
