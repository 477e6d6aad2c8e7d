import { type RawBuilder, sql } from "kysely";
import { isStageId, itemAt, type Path, placeOf, splitPath, WHOLE_STAGE } from "../../shared/run/path.ts";
import { previewArguments } from "../../shared/run/preview.ts";
import type { Artifact, Effect, Gate, StageLog } from "../../shared/run/run.ts";
import { NO_USAGE } from "../../shared/run/usage.ts";
import type { ArtifactRow, EffectRow, GateRow, RunRow, StageRow } from "./tables.ts";

export function toItem(item: number): number | null {
  return item === WHOLE_STAGE ? null : item;
}

export function toStageLog(row: StageRow): StageLog {
  const { status, goal_expanded, duration_ms, usage, error, items, pinned, facts } = row;
  const place = placeOf(row.stage_id);
  return {
    ...{ ...place, status, goal_expanded, duration_ms, usage, error, items, pinned },
    round: facts?.round ?? place.round,
    started_at: row.started_at?.toISOString() ?? null,
    waits_until: status === "waiting" ? row.wake_at?.toISOString() : undefined,
    route: facts?.route,
    timed_out: facts?.timed_out,
    unmet: facts?.unmet,
  };
}

export function toArtifact({ id, stage_id, def_id, format, size, name, rows }: ArtifactRow): Artifact {
  return { id, ...placeOf(stage_id), def_id, format, size, name, rows };
}

export function toGate(row: GateRow): Gate {
  const { id, stage_id, kind, status, message, call, response, decided_by } = row;
  return {
    id,
    execution_id: row.run_id,
    ...placeOf(stage_id),
    item: itemAt(stage_id, row.item),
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
    ...placeOf(stage_id),
    item: itemAt(stage_id, row.item),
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

/** What goes into the keys of a stage's effects. The same write in another round or for another item is a new one. */
export function newKeyRoot(runId: string, path: Path): string {
  return isStageId(path) ? runId : `${runId}/${splitPath(path).iteration}`;
}

export function newStageRow(run_id: string, stage_id: Path, stage_uid: string, position = 0): StageRow {
  return {
    ...{
      run_id,
      stage_id,
      stage_uid,
      position,
      key_root: newKeyRoot(run_id, stage_id),
      pinned: false,
      uses: [],
      facts: null,
    },
    ...{ status: "pending", produced: [], usage: NO_USAGE, starts: 0, deaths: 0, duration_ms: 0 },
    ...{ wake_at: null, rate_limits: null, reuse_key: null, goal_expanded: null, response: null, items: null },
    ...{ error: null, started_at: null, claimed_at: null },
  };
}

/** How many items a stage that the run has gone on from left out. One that failed left out all that it did not finish. */
export function leftOutBy({ items, facts }: StageRow): number {
  return (items ? items.total - items.completed : 0) + (facts?.left_out ?? 0);
}

/** The role of what a stage at this path produces. */
export function outputRole(path: Path): "output" | "inner" {
  return isStageId(path) ? "output" : "inner";
}

/** The id of the stage at the path in this column. */
export function stageIdIn(column: string): RawBuilder<string> {
  return sql`regexp_replace(${sql.ref(column)}, '^.*/', '')`;
}

/** Whether the path in this column is `path`, or lies within it. */
export function liesUnder(column: string, path: Path): RawBuilder<boolean> {
  const ref = sql.ref(column);
  // The range is for an index, or each item that fails would read the rows of all. Both signs come before "0".
  return sql`(
    ${ref} collate "C" >= ${path} and ${ref} collate "C" < ${`${path}0`}
    and (${ref} = ${path} or ${ref} ^@ ${`${path}#`} or ${ref} ^@ ${`${path}/`})
  )`;
}
