import { setTimeout as sleep } from "node:timers/promises";
import type { Json } from "../../shared/json.ts";
import { previewArguments } from "../../shared/run/preview.ts";
import { StageFailure } from "../../shared/run/run-error.ts";
import type { Usage } from "../../shared/run/usage.ts";
import { newId } from "../db/ids.ts";
import type { EffectRow } from "../db/tables/runs.ts";
import type { Tool, ToolCall, ToolOutcome } from "../skills/tool.ts";
import type { ToolResult } from "../stages/stage-context.ts";
import { seekApproval } from "./approval.ts";
import { findGate, openGate } from "./gates.ts";
import { Suspension } from "./interruptions.ts";
import type { RunChange } from "./run-change.ts";
import type { Attempt } from "./unit.ts";

export interface Call extends Omit<ToolCall, "signal"> {
  tool: Tool;
}

export interface CallEnd {
  result: ToolResult;
  outcome: "ok" | "error" | "repeat" | "dry_run";
  usage?: Usage;
  /** Records the end of the effect, in the transaction that journals the step. */
  record?: (change: RunChange) => Promise<void>;
}

export type Intent =
  { kind: "send" } | { kind: "known"; end: CallEnd } | { kind: "ask"; gateId: string } | { kind: "stop" };

/** How often a call that is safe to repeat is sent when no answer comes. */
const TRIES = 3;
const BACK_OFF_MS = 250;

/** The send id of a write that the workspace which was backed up may have sent since. */
const SENT_ELSEWHERE = "restored";

export async function callRead(attempt: Attempt, call: Call): Promise<CallEnd> {
  return toEnd(await sendUntilAnswered(call, attempt.signal, attempt.signal));
}

export function callDry(attempt: Attempt, call: Call): CallEnd {
  return {
    result: { ok: true, value: { dry_run: true, request: call.arguments }, standIn: true },
    outcome: "dry_run",
    record: (change) => writeEffect(change, attempt, call, "dry_run", ""),
  };
}

/** The intent is committed before anything is sent, so an effect with no stored answer is always noticed. */
export async function callWithEffect(attempt: Attempt, call: Call, idempotent: boolean): Promise<CallEnd> {
  for (;;) {
    const sendId = newId("send");
    const intent = await attempt.shift.hold.write((change) => intend(change, attempt, call, idempotent, sendId));
    if (intent.kind === "known") return intent.end;
    if (intent.kind === "ask") throw new Suspension([intent.gateId]);
    if (intent.kind === "stop") {
      throw new StageFailure(
        "gate_rejected",
        `The run was stopped because nobody could tell whether a call to ${call.tool.name} went through. Check with the service, then re-run from this stage.`,
      );
    }

    const outcome = idempotent
      ? await sendUntilAnswered(call, attempt.effectSignal, attempt.signal)
      : await send(call, attempt.effectSignal);
    if (outcome.status === "failed" && outcome.unauthorized) {
      // The stage is about to fail, and a re-run must not take this write for one that may have happened.
      await attempt.shift.hold.write((change) => recordAnswer(change, call, outcome));
    }
    if (outcome.status !== "unknown")
      return { ...toEnd(outcome), record: (change) => recordAnswer(change, call, outcome) };
    if (idempotent) return toEnd(outcome);
    // Going round again finds a write that was sent and not answered, just as after a crash.
  }
}

async function intend(
  change: RunChange,
  attempt: Attempt,
  call: Call,
  idempotent: boolean,
  sendId: string,
): Promise<Intent> {
  const effect = await change.db
    .selectFrom("run_effects")
    .selectAll()
    .where("run_id", "=", change.run.id)
    .where("key", "=", call.key)
    .executeTakeFirst();
  if (effect?.status === "succeeded" || effect?.status === "confirmed") {
    const result: ToolResult = { ok: true, value: effect.result, standIn: effect.status === "confirmed" };
    return { kind: "known", end: { result, outcome: "repeat" } };
  }
  let unanswered = effect?.status === "sent" ? effect.send_id : undefined;
  if (!unanswered && change.run.is_restored) {
    unanswered = SENT_ELSEWHERE;
    await writeEffect(change, attempt, call, "sent", unanswered);
  }
  // The original may have sent even an idempotent write under another key, from a child run or with other arguments.
  if (unanswered === SENT_ELSEWHERE || (unanswered && unanswered !== sendId && !idempotent)) {
    const word = await askAbout(change, attempt, call, unanswered);
    if (word.kind !== "send") return word;
  }
  if (attempt.unit.stage.approve_writes) {
    const word = await seekApproval(change, attempt.unit, call);
    if (word.kind !== "send") return word;
  }
  attempt.signal.throwIfAborted();
  await writeEffect(change, attempt, call, "sent", sendId);
  return { kind: "send" };
}

/** Only a person can say what becomes of a write that was sent and never answered. */
async function askAbout(change: RunChange, { unit }: Attempt, call: Call, sendId: string): Promise<Intent> {
  const place = { stage_id: unit.stage.id, item: unit.item, name: `effect:${call.key}:${sendId}` };
  const doubt =
    sendId === SENT_ELSEWHERE
      ? `This run was restored from a backup, and the original may have made this call to ${call.tool.name} since.`
      : `A call to ${call.tool.name} was sent, but no answer was stored, so it may or may not have happened.`;
  const gate =
    (await findGate(change.db, change.run.id, place)) ??
    (await openGate(change, {
      ...place,
      kind: "unknown_outcome",
      message: `${doubt} Check with the service before you choose.`,
      call: { tool: call.tool.name, arguments: previewArguments(call.arguments) },
    }));
  if (gate.status === "pending") return { kind: "ask", gateId: gate.id };
  if (gate.status === "retry") return { kind: "send" };
  if (gate.status !== "done") return { kind: "stop" };
  const value = { confirmed: true, note: gate.response ?? "A person confirmed that this call went through." };
  const record = (later: RunChange): Promise<void> => endEffect(later, call, "confirmed", value);
  return { kind: "known", end: { result: { ok: true, value, standIn: true }, outcome: "ok", record } };
}

async function send({ tool, ...call }: Call, signal: AbortSignal): Promise<ToolOutcome> {
  try {
    return await tool.call({ ...call, signal });
  } catch (error) {
    if (!signal.aborted) throw error;
    return { status: "unknown", message: "The call was interrupted." };
  }
}

async function sendUntilAnswered(call: Call, inFlight: AbortSignal, between: AbortSignal): Promise<ToolOutcome> {
  for (let tries = 1; ; tries++) {
    const outcome = await send(call, inFlight);
    if (outcome.status === "ok") return outcome;
    // An interrupted call has not failed, and must not be journaled as if it had.
    between.throwIfAborted();
    if (outcome.status === "failed" || tries === TRIES) return outcome;
    await sleep(BACK_OFF_MS * tries, undefined, { signal: between });
  }
}

function toEnd(outcome: ToolOutcome): CallEnd {
  if (outcome.status === "ok") {
    return { result: { ok: true, value: outcome.value, standIn: false }, outcome: "ok", usage: outcome.usage };
  }
  if (outcome.status === "failed" && outcome.unauthorized)
    throw new StageFailure("connect_unauthorized", outcome.message);
  const value = outcome.status === "failed" ? outcome.value : undefined;
  return { result: { ok: false, message: outcome.message, value }, outcome: "error" };
}

async function writeEffect(
  change: RunChange,
  { unit, number }: Attempt,
  call: Call,
  status: EffectRow["status"],
  send_id: string,
): Promise<void> {
  await change.db
    .insertInto("run_effects")
    .values({
      run_id: change.run.id,
      key: call.key,
      stage_id: unit.stage.id,
      item: unit.item,
      tool: call.tool.name,
      arguments: JSON.stringify(call.arguments),
      status,
      send_id,
      attempt: number,
    })
    .onConflict((conflict) => conflict.columns(["run_id", "key"]).doUpdateSet({ status, send_id, inherited: false }))
    .execute();
}

function recordAnswer(
  change: RunChange,
  call: Call,
  outcome: Exclude<ToolOutcome, { status: "unknown" }>,
): Promise<void> {
  return endEffect(change, call, outcome.status === "ok" ? "succeeded" : "failed", outcome.value ?? null);
}

async function endEffect(
  { db, run }: RunChange,
  { key }: Call,
  status: EffectRow["status"],
  result: Json,
): Promise<void> {
  await db
    .updateTable("run_effects")
    .set({ status, result: JSON.stringify(result) })
    .where("run_id", "=", run.id)
    .where("key", "=", key)
    .execute();
}
