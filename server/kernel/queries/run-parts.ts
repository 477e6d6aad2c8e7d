import { type Selectable, sql } from "kysely";
import type { Database, Db } from "../../platform/db/index.ts";
import type { ArtifactRow, GateRow, StageRow } from "../tables.ts";

/** A row as JSON gives it. */
type Aggregated<Row> = {
  [Column in keyof Row]: Date extends Row[Column] ? Exclude<Row[Column], Date> | string : Row[Column];
};

export interface RunParts {
  stages: StageRow[];
  /** A root's include its children's. */
  gates: GateRow[];
  outputs: ArtifactRow[];
}

type AggregatedParts = { [Part in keyof RunParts]: Aggregated<RunParts[Part][number]>[] };

/** A column for a query of `runsView`, so that a run and its parts come from one snapshot. Read it with `toRunParts`. */
export const RUN_PARTS = sql<AggregatedParts>`json_build_object(
  'stages', array(select to_json(stage) from run_stages as stage where run_id = runs.id order by position),
  'gates', array(
    select to_json(gate) from gates as gate
    where gate.root_run_id = runs.root_run_id and runs.id in (gate.run_id, gate.root_run_id) order by gate.created_at
  ),
  'outputs', array(
    select to_json(output) from artifacts as output
    where run_id = runs.id and role = 'output' order by item, output.created_at
  )
)`;

export function toRunParts({ stages, gates, outputs }: AggregatedParts): RunParts {
  return {
    stages: stages.map((row) => ({
      ...row,
      started_at: toDate(row.started_at),
      claimed_at: toDate(row.claimed_at),
      wake_at: toDate(row.wake_at),
    })),
    gates: gates.map((row) => ({
      ...row,
      created_at: new Date(row.created_at),
      expires_at: toDate(row.expires_at),
      closed_at: toDate(row.closed_at),
    })),
    outputs: outputs.map((row) => ({ ...row, created_at: new Date(row.created_at) })),
  };
}

function toDate(moment: string | null): Date | null {
  return moment === null ? null : new Date(moment);
}

/** The newest first, without the pieces of streamed text. */
export function lastEvents(
  db: Db,
  runId: string,
  limit: number,
): Promise<Pick<Selectable<Database["run_events"]>, "body">[]> {
  return db
    .selectFrom("run_events")
    .select("body")
    .where("run_id", "=", runId)
    .where("delta_of", "is", null)
    .orderBy("seq", "desc")
    .limit(limit)
    .execute();
}
