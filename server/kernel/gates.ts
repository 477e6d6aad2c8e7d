import { sql } from "kysely";
import { stringifyJson } from "../../shared/json.ts";
import type { RunEventBody } from "../../shared/run/events.ts";
import type { Path } from "../../shared/run/path.ts";
import type { Gate } from "../../shared/run/run.ts";
import { type Db, newId, storableText } from "../platform/db/index.ts";
import { publishing } from "../platform/pubsub/index.ts";
import type { Feature } from "../platform/rpc/index.ts";
import { liesUnder, toGate } from "./rows.ts";
import { channelsOf, type RunRecord } from "./run-record.ts";
import type { GateRow } from "./tables.ts";

export interface GatePlace {
  stage_id: string;
  item: number;
  /** The same on every pass, so that the stage finds its gate again. */
  name: string;
}

export type ReviewOpening = Pick<GateRow, "reviewer_ids" | "routing" | "stand_in" | "route_at" | "remind_at">;

export interface GateRequest extends GatePlace {
  kind: Gate["kind"];
  message: string;
  call?: Gate["call"];
  /** With none, the runner decides. */
  opening?: ReviewOpening;
  timeoutMs?: number;
}

const LATEST_EXPIRY = Date.UTC(9999, 0);

export function findGate(db: Db, runId: string, { stage_id, item, name }: GatePlace): Promise<GateRow | undefined> {
  return db
    .selectFrom("gates")
    .selectAll()
    .where((eb) => eb.and({ run_id: runId, stage_id, item, name: storableText(name) }))
    .executeTakeFirst();
}

/** It opens with the record's next commit. */
export function openGate(record: RunRecord, features: readonly Feature[], request: GateRequest): GateRow {
  const { run } = record;
  const { stage_id, item, kind, call = null, opening, timeoutMs } = request;
  const gate: GateRow = {
    id: newId("gate"),
    run_id: run.id,
    root_run_id: run.root_run_id,
    stage_id,
    item,
    name: storableText(request.name),
    kind,
    status: "pending",
    message: storableText(request.message),
    call,
    ...(opening ?? { reviewer_ids: [run.runner_id], routing: null, stand_in: null, route_at: null, remind_at: null }),
    is_announced: false,
    response: null,
    decided_by: null,
    created_at: record.nextMoment(),
    expires_at: timeoutMs === undefined ? null : new Date(Math.min(Date.now() + timeoutMs, LATEST_EXPIRY)),
    closed_at: null,
  };
  record.emit(gateEvent(gate));
  record.changes.alongside.push(async (trx) => {
    await trx
      .insertInto("gates")
      .values({ ...gate, call: call && stringifyJson(call), routing: gate.routing && stringifyJson(gate.routing) })
      .execute();
    for (const feature of features) await feature.onGateOpened?.(trx, run, gate);
  });
  return gate;
}

/** Withdraws the gates under one path, or all, and returns the events that say so. */
export async function cancelGates(trx: Db, runId: string, under?: Path): Promise<RunEventBody[]> {
  const pending = trx
    .updateTable("gates")
    .set({ status: "cancelled", closed_at: new Date() })
    .where("run_id", "=", runId)
    .where("status", "=", sql.lit("pending"))
    .returningAll();
  return (await (under === undefined ? pending : pending.where(liesUnder("stage_id", under))).execute()).map(gateEvent);
}

export function gateEvent(gate: GateRow): RunEventBody {
  return { type: "human_gate", ...toGate(gate) };
}

/** Numbers and stores events outside a lease's own commit, and tells viewers when `trx` commits. */
export async function appendEvents(trx: Db, runId: string, events: RunEventBody[]): Promise<void> {
  if (events.length === 0) return;
  const channels = new Set(events.flatMap(channelsOf));
  await sql`
    with numbered as (update leases set last_seq = last_seq + ${events.length} where id = ${runId} returning last_seq),
    stored as (
      insert into run_events (run_id, seq, body)
      select ${runId}, last_seq - ${events.length} + ordinality, body
      from numbered, unnest(${events.map((event) => stringifyJson(event))}::json[]) with ordinality as event (body)
    )
    select ${sql.join([...channels].map((channel) => publishing(channel, runId)))}
  `.execute(trx);
}
