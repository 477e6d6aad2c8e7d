import { stringifyJson } from "../../shared/json.ts";
import type { Gate } from "../../shared/run/run.ts";
import { followUpGate } from "../features/execution/follow-up.ts";
import { type Db, newId, storableText } from "../platform/db/index.ts";
import { publish } from "../platform/pubsub/pubsub.ts";
import { enqueueRun } from "./queue.ts";
import { RUN_CHANNELS, type RunChange } from "./run-change.ts";
import type { GateRow } from "./tables.ts";
import { toGate } from "./views.ts";

export interface GatePlace {
  stage_id: string;
  item: number;
  /** The same on every pass, so that the stage finds its gate again. */
  name: string;
}

export interface GateRequest extends GatePlace {
  kind: Gate["kind"];
  message: string;
  call?: Gate["call"];
  /** Members' emails. With none, or none who is still a member, the runner decides. */
  reviewers?: string[];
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

export async function openGate(change: RunChange, request: GateRequest): Promise<GateRow> {
  const { db, run } = change;
  const { stage_id, item, name, kind, call, timeoutMs } = request;
  const emails = (request.reviewers ?? []).map((email) => email.trim().toLowerCase());
  const reviewers =
    emails.length > 0
      ? await db.selectFrom("users").select("id").where("email", "in", emails).where("removed_at", "is", null).execute()
      : [];
  const gate = await db
    .insertInto("gates")
    .values({
      id: newId("gate"),
      run_id: run.id,
      root_run_id: run.root_run_id,
      stage_id,
      item,
      name: storableText(name),
      kind,
      message: storableText(request.message),
      call: call ? stringifyJson(call) : null,
      reviewer_ids: reviewers.length > 0 ? reviewers.map(({ id }) => id) : [run.runner_id],
      expires_at: timeoutMs === undefined ? null : new Date(Math.min(Date.now() + timeoutMs, LATEST_EXPIRY)),
    })
    .returningAll()
    .executeTakeFirstOrThrow();
  announce(change, gate);
  await followUpGate(change, gate);
  return gate;
}

export interface GateDecision {
  status: Exclude<Gate["status"], "pending">;
  response?: string;
  decidedBy?: string;
}

/** The first decision wins: a later one changes nothing, and gets `undefined`. */
export async function closeGate(change: RunChange, id: string, decision: GateDecision): Promise<GateRow | undefined> {
  const { status, response, decidedBy } = decision;
  const gate = await change.db
    .updateTable("gates")
    .set({
      status,
      response: response === undefined ? null : storableText(response),
      decided_by: decidedBy ?? null,
      closed_at: new Date(),
    })
    .where("id", "=", id)
    .where("status", "=", "pending")
    .returningAll()
    .executeTakeFirst();
  if (!gate) return undefined;
  announce(change, gate);
  await enqueueRun(change);
  return gate;
}

export async function cancelGates(change: RunChange, stageId?: string): Promise<void> {
  const pending = change.db
    .updateTable("gates")
    .set({ status: "cancelled", closed_at: new Date() })
    .where("run_id", "=", change.run.id)
    .where("status", "=", "pending")
    .returningAll();
  const gates = await (stageId === undefined ? pending : pending.where("stage_id", "=", stageId)).execute();
  for (const gate of gates) announce(change, gate);
}

/** Wakes those who wait for this run, or for the root above it, to reach a gate. */
export async function ringPaused({ db, run }: RunChange): Promise<void> {
  for (const id of new Set([run.id, run.root_run_id])) await publish(db, RUN_CHANNELS.paused, id);
}

function announce(change: RunChange, gate: GateRow): void {
  change.events.push({ type: "human_gate", ...toGate(gate) });
}
