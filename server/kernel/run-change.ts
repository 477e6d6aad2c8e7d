import { sql, type Updateable, type UpdateObject } from "kysely";
import { stringifyJson } from "../../shared/json.ts";
import type { RunEventBody } from "../../shared/run/events.ts";
import { type Database, type Db, inTransaction } from "../platform/db/index.ts";
import { publishing } from "../platform/pubsub/pubsub.ts";
import type { RunRow, StageRow } from "./tables.ts";
import { toStageLog } from "./views.ts";

/** PubSub channels. Each carries a run's id. */
export const RUN_CHANNELS = {
  /** It has new events. */
  events: "run_events",
  /** A list would show it differently: its status has changed, or a gate's. */
  listed: "run_listed",
  /** One of its gates has opened or closed. */
  gates: "run_gates",
  /** It has ended, or it waits for a person. */
  paused: "run_paused",
  /** It has ended while workers held stages of it. */
  interrupted: "run_interrupted",
} as const;

const FURTHER_CHANNELS: Partial<Record<RunEventBody["type"], string[]>> = {
  human_gate: [RUN_CHANNELS.gates, RUN_CHANNELS.listed],
  status: [RUN_CHANNELS.listed],
  done: [RUN_CHANNELS.paused],
};

/** A transaction that holds a run's row lock. Everything about a run is written through one. */
export interface RunChange {
  db: Db;
  /** Kept current by `updateRun`. */
  run: RunRow;
  /** Numbered and stored just before the commit. */
  events: RunEventBody[];
}

/** Joins `db` when that is already a transaction. A parent is always locked before its children. */
export function changeRun<T>(db: Db, runId: string, body: (change: RunChange) => Promise<T>): Promise<T> {
  async function locked(trx: Db): Promise<T> {
    const run = await trx
      .selectFrom("runs")
      .selectAll()
      .where("id", "=", runId)
      .forNoKeyUpdate()
      .executeTakeFirstOrThrow();
    const change: RunChange = { db: trx, run, events: [] };
    const result = await body(change);
    await storeEvents(change);
    return result;
  }
  return inTransaction(db, locked);
}

export async function updateRun(change: RunChange, values: UpdateObject<Database, "runs">): Promise<void> {
  change.run = await change.db
    .updateTable("runs")
    .set(values)
    .where("id", "=", change.run.id)
    .returningAll()
    .executeTakeFirstOrThrow();
}

/** Changes a stage's row and tells the run's viewers. */
export async function updateStage(
  change: RunChange,
  stageId: string,
  values: Updateable<Database["run_stages"]>,
): Promise<StageRow> {
  const row = await change.db
    .updateTable("run_stages")
    .set(values)
    .where("run_id", "=", change.run.id)
    .where("stage_id", "=", stageId)
    .returningAll()
    .executeTakeFirstOrThrow();
  change.events.push({ type: "stage_log", ...toStageLog(row) });
  return row;
}

export function loadStages(db: Db, runId: string): Promise<StageRow[]> {
  return db.selectFrom("run_stages").selectAll().where("run_id", "=", runId).orderBy("position").execute();
}

export function deltaLabel(stageId: string, item: number | null): string {
  return `${stageId}:${item ?? ""}`;
}

/** What lets the deltas of a message be found and dropped. Null for any other event. */
export function deltaLabelOf(event: RunEventBody): string | null {
  return event.type === "trace" && event.kind === "delta" ? deltaLabel(event.stage_id, event.item) : null;
}

async function storeEvents({ db, run, events }: RunChange): Promise<void> {
  if (events.length === 0) return;
  const bodies = events.map((event) => stringifyJson(event));
  const bells = new Set(events.flatMap(({ type }) => [RUN_CHANNELS.events, ...(FURTHER_CHANNELS[type] ?? [])]));
  const isSearchable = events.some(
    (event) => event.type === "artifact" || (event.type === "status" && event.status === "pending"),
  );
  await sql`
    with numbered as (update runs set last_seq = last_seq + ${events.length} where id = ${run.id} returning last_seq),
    ${isSearchable ? sql`unindexed as (insert into unindexed_runs (run_id) values (${run.id})),` : sql``}
    stored as (
      insert into run_events (run_id, seq, body, delta_of)
      select ${run.id}, last_seq - ${events.length} + ordinality, body, delta_of
      from numbered, unnest(${bodies}::json[], ${events.map(deltaLabelOf)}::text[]) with ordinality as event (body, delta_of)
    )
    select ${sql.join([...bells].map((bell) => publishing(bell, run.id)))}
  `.execute(db);
}
