import { WHOLE_STAGE } from "../../shared/run/path.ts";
import { previewArguments } from "../../shared/run/preview.ts";
import type { Artifact, Effect, Gate, StageLog } from "../../shared/run/run.ts";
import type { ArtifactRow, EffectRow, GateRow, RunRow, StageRow } from "./tables.ts";

export function toItem(item: number): number | null {
  return item === WHOLE_STAGE ? null : item;
}

export function toStageLog(row: StageRow): StageLog {
  const { stage_id, status, goal_expanded, duration_ms, usage, error, items, pinned } = row;
  const started_at = row.started_at?.toISOString() ?? null;
  const waits_until = status === "waiting" ? row.wake_at?.toISOString() : undefined;
  return { stage_id, status, goal_expanded, started_at, duration_ms, usage, error, items, pinned, waits_until };
}

export function toArtifact({ id, stage_id, def_id, format, size, name, rows }: ArtifactRow): Artifact {
  return { id, stage_id, def_id, format, size, name, rows };
}

export function toGate(row: GateRow): Gate {
  const { id, stage_id, kind, status, message, call, response, decided_by } = row;
  return {
    id,
    execution_id: row.run_id,
    stage_id,
    item: toItem(row.item),
    kind,
    status,
    message,
    call,
    response,
    decided_by,
    created_at: row.created_at.toISOString(),
    expires_at: row.expires_at?.toISOString() ?? null,
  };
}

export function toEffect(row: EffectRow): Effect {
  const { key, stage_id, tool, status, inherited } = row;
  const created_at = row.created_at.toISOString();
  return {
    key,
    stage_id,
    item: toItem(row.item),
    tool,
    arguments: previewArguments(row.arguments),
    status,
    inherited,
    created_at,
  };
}

export function runDuration({ created_at, ended_at }: Pick<RunRow, "created_at" | "ended_at">): number {
  return Math.max(0, (ended_at ?? new Date()).getTime() - created_at.getTime());
}

/** A stage's working time, with that of the start under way. */
export function workedMs({ status, duration_ms, claimed_at }: StageRow): number {
  return duration_ms + (status === "running" && claimed_at ? Math.max(0, Date.now() - claimed_at.getTime()) : 0);
}
