import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { stageName } from "../../shared/app/stage.ts";
import { diffJson } from "../../shared/checks/diff-json.ts";
import type { Json } from "../../shared/json.ts";
import { previewArguments } from "../../shared/run/preview.ts";
import { StageFailure } from "../../shared/run/run-error.ts";
import { withoutBytes } from "../../shared/run/tool-file.ts";
import type { Usage } from "../../shared/run/usage.ts";
import { shorten } from "../agent/shorten.ts";
import { newId } from "../db/ids.ts";
import type { EffectRow } from "../db/tables/runs.ts";
import type { Tool, ToolCall, ToolOutcome } from "../skills/tool.ts";
import type { ToolResult } from "../stages/stage-context.ts";
import { seekApproval } from "./approval.ts";
import type { Doubt } from "./earlier-writes.ts";
import { findGate, openGate } from "./gates.ts";
import { Suspension } from "./interruptions.ts";
import type { RateLimited } from "./rate-limits.ts";
import type { RunChange } from "./run-change.ts";
import type { Attempt } from "./unit.ts";

export interface Call extends Omit<ToolCall, "signal"> {
  tool: Tool;
  /** Where it goes. Calls to one service share its rate limit. */
  service: string;
  /** Of its unit, to be stored with a write. */
  inputs?: string;
}

export interface CallEnd {
  result: ToolResult;
  outcome: "ok" | "error" | "repeat" | "dry_run";
  usage?: Usage;
  /** Records the end of the effect, in the transaction that journals the step. */
  record?: (change: RunChange) => Promise<void>;
}

export type Intent =
  /** `inDoubt`: an earlier try of this idempotent write got no answer. */
  | { kind: "send"; inDoubt?: boolean }
  | { kind: "known"; end: CallEnd }
  | { kind: "ask"; gateId: string; inDoubt?: boolean }
  | { kind: "stop" };

/** How often a call that is safe to repeat is sent when no answer comes. */
const TRIES = 3;
const BACK_OFF_MS = 250;
const MOST_DIFFERENCES = 3;

/** The send id of a write that the workspace which was backed up may have sent since. */
const SENT_ELSEWHERE = "restored";

export async function callRead(attempt: Attempt, call: Call): Promise<CallEnd> {
  const { rateLimits } = attempt.shift;
  for (;;) {
    const limited = await rateLimits.wait(call.service, attempt);
    if (limited) return gaveUp(limited);
    const { outcome } = await sendUntilAnswered(call, attempt.signal, attempt.signal);
    if (!rateLimits.note(call.service, outcome)) return toEnd(outcome);
  }
}

export function callDry(attempt: Attempt, call: Call): CallEnd {
  return {
    result: { ok: true, value: { dry_run: true, request: call.arguments }, standIn: true },
    outcome: "dry_run",
    record: (change) => writeEffect(change, attempt, call, "dry_run", ""),
  };
}

export interface Write {
  idempotent: boolean;
  memo: (() => Json) | undefined;
  doubt: Doubt | undefined;
}

/** The intent is committed before anything is sent, so an effect with no stored answer is always noticed. */
export async function callWithEffect(attempt: Attempt, asked: Call, write: Write): Promise<CallEnd> {
  const { hold, rateLimits } = attempt.shift;
  const { idempotent, doubt } = write;
  if (doubt?.kind === "never_the_same") throw neverTheSame(attempt, asked, doubt.approved);
  // Under the key that the person was asked about, the call is found again however it differs on the next pass.
  const call =
    doubt && (doubt.kind === "moved" || !attempt.unit.stage.approve_writes) ? { ...asked, key: doubt.key } : asked;
  const inputs = await attempt.unit.inputs();
  for (;;) {
    const limited = await rateLimits.wait(call.service, attempt);
    const sendId = newId("send");
    const memo = write.memo?.();
    const intent = await hold.write(async (change) => {
      if (memo !== undefined) await storeMemo(change, attempt, call, memo);
      return intend(change, attempt, { ...call, inputs }, { ...write, sendId, limited });
    });
    write = { ...write, memo: undefined };
    if (intent.kind === "known") return intent.end;
    if (intent.kind === "ask") throw new Suspension([intent.gateId], { inDoubt: intent.inDoubt });
    if (intent.kind === "stop") {
      throw new StageFailure(
        "gate_rejected",
        `The run was stopped because nobody could tell whether a call to ${call.tool.name} went through. Check with the service, then re-run from this stage.`,
        { stopsRun: true },
      );
    }

    // Another call may have been told to wait while the intent was being stored.
    const sent = rateLimits.isWaiting(call.service)
      ? undefined
      : await sendUntilAnswered(call, attempt.effectSignal, idempotent ? attempt.signal : undefined);
    const outcome = sent?.outcome;
    // A refusal says nothing of an earlier try that got no answer.
    const inDoubt = outcome?.status !== "ok" && Boolean(intent.inDoubt || sent?.inDoubt);
    const record = (change: RunChange): Promise<void> => {
      if (outcome?.status === "ok") return endEffect(change, call, "succeeded", outcome.value);
      return endEffect(change, call, inDoubt ? "sent" : "failed", inDoubt ? outcome?.message : outcome?.value);
    };
    if (!outcome || rateLimits.note(call.service, outcome)) {
      await hold.write(record);
    } else if (outcome.status === "unknown" && !idempotent) {
      // Going round again finds a write that was sent and not answered, just as after a crash.
      hold.trace(attempt.unit.item, { kind: "notice", level: "warning", text: outcome.message });
      await hold.write(record);
    } else {
      // The stage is about to fail, and a re-run must not take this write for one that may have happened.
      if (outcome.status === "failed" && outcome.unauthorized) await hold.write(record);
      return { ...toEnd(outcome, inDoubt), record };
    }
  }
}

/** The answer to a write that needs no sending. */
export function storedResult({ status, result }: EffectRow): ToolResult | undefined {
  if (status !== "succeeded" && status !== "confirmed") return undefined;
  return { ok: true, value: result, standIn: status === "confirmed", repeated: true };
}

async function intend(
  change: RunChange,
  attempt: Attempt,
  call: Call,
  { idempotent, doubt, sendId, limited }: Write & { sendId: string; limited: RateLimited | undefined },
): Promise<Intent> {
  const effect = await change.db
    .selectFrom("run_effects")
    .selectAll()
    .where("run_id", "=", change.run.id)
    .where("key", "=", call.key)
    .executeTakeFirst();
  const result = effect && storedResult(effect);
  if (result) return { kind: "known", end: { result, outcome: "repeat" } };
  if (doubt?.kind === "differs" && !effect) {
    const word = await askIfRepeat(change, attempt, call, doubt);
    if (word.kind !== "send") return word;
  }
  let unanswered = effect?.status === "sent" ? effect.send_id : undefined;
  if (!unanswered && change.run.is_restored) {
    unanswered = SENT_ELSEWHERE;
    await writeEffect(change, attempt, call, "sent", unanswered);
  }
  const isInDoubt = unanswered !== undefined && unanswered !== sendId;
  // The original may have sent even an idempotent write under another key, from a child run or with other arguments.
  const needsWord = isInDoubt && (unanswered === SENT_ELSEWHERE || !idempotent);
  if (unanswered && needsWord) {
    const word = await askAbout(change, attempt, call, unanswered, effect?.result);
    if (word.kind !== "send") return word;
  }
  if (attempt.unit.stage.approve_writes) {
    const word = await seekApproval(change, attempt.unit, call);
    if (word.kind !== "send") return word;
  }
  const inDoubt = isInDoubt && !needsWord;
  if (limited) return { kind: "known", end: gaveUp(limited, inDoubt) };
  attempt.signal.throwIfAborted();
  await writeEffect(change, attempt, call, "sent", sendId);
  return { kind: "send", inDoubt };
}

/** Only a person can say what becomes of a write that may have happened. `answer` is the error that left this open. */
async function askAbout(
  change: RunChange,
  attempt: Attempt,
  call: Call,
  sendId: string,
  answer: Json | undefined,
): Promise<Intent> {
  const tool = call.tool.name;
  let message = `A call to ${tool} was sent, but no answer was stored, so it may or may not have happened.`;
  if (typeof answer === "string")
    message = `A call to ${tool} was sent, and may or may not have happened. ${answer.replace(/[^.…]$/, "$&.")}`;
  if (sendId === SENT_ELSEWHERE)
    message = `This run was restored from a backup, and the original may have made this call to ${tool} since.`;
  return ask(change, attempt, call, {
    name: `effect:${call.key}:${sendId}`,
    message: `${message} Check with the service before you choose.`,
  });
}

/** Nor can anyone else say whether a call that differs from one already made is that one again. */
async function askIfRepeat(
  change: RunChange,
  attempt: Attempt,
  call: Call,
  { earlier, gateName }: Extract<Doubt, { kind: "differs" }>,
): Promise<Intent> {
  const differences = describeDifferences(earlier.arguments, call.arguments);
  const made = earlier.status === "sent" ? "may have made" : "has made";
  const how = differences ? `differs from it: ${differences}` : "is just the same";
  const message = `${stageName(attempt.unit.stage)} started again. It ${made} a call to ${call.tool.name} before, and the one that it now wants to send ${how}.`;
  const word = await ask(change, attempt, call, { name: gateName, message, earlier });
  const result = storedResult(earlier);
  return word.kind === "known" && result ? { kind: "known", end: { result, outcome: "repeat" } } : word;
}

async function ask(
  change: RunChange,
  { unit }: Attempt,
  call: Call,
  { name, message, earlier }: { name: string; message: string; earlier?: EffectRow },
): Promise<Intent> {
  const place = { stage_id: unit.stage.id, item: unit.item, name };
  const gate =
    (await findGate(change.db, change.run.id, place)) ??
    (await openGate(change, {
      ...place,
      kind: "unknown_outcome",
      message,
      call: {
        tool: call.tool.name,
        arguments: previewArguments(call.arguments),
        earlier_arguments: earlier && previewArguments(earlier.arguments),
      },
    }));
  if (gate.status === "pending") return { kind: "ask", gateId: gate.id, inDoubt: !earlier && !change.run.is_restored };
  if (gate.status === "retry") return { kind: "send" };
  if (gate.status !== "done") return { kind: "stop" };
  const value = { confirmed: true, note: gate.response ?? "A person confirmed that this call went through." };
  const record = (later: RunChange): Promise<void> => endEffect(later, earlier ?? call, "confirmed", value);
  return { kind: "known", end: { result: { ok: true, value, standIn: true }, outcome: "ok", record } };
}

function describeDifferences(earlier: Json, now: Json): string {
  return diffJson(withoutBytes(earlier), withoutBytes(now))
    .slice(0, MOST_DIFFERENCES)
    .map(({ path, before, after }) => `${path} was ${quote(before)} and is now ${quote(after)}`)
    .join("; ");
}

function quote(value: unknown): string {
  return value === undefined ? "missing" : shorten(JSON.stringify(value));
}

function neverTheSame({ unit }: Attempt, { tool, arguments: args }: Call, approved: Json): StageFailure {
  return new StageFailure(
    "script_error",
    `${stageName(unit.stage)} makes another call to ${tool.name} each time that it starts, so no approval can cover it, and it was not sent: ${describeDifferences(approved, args)}. Work out the value that changes in an earlier stage.`,
  );
}

async function send({ tool, service: _, ...call }: Call, signal: AbortSignal): Promise<ToolOutcome> {
  try {
    return await tool.call({ ...call, signal });
  } catch (error) {
    if (!signal.aborted) throw error;
    return { status: "unknown", message: "The call was interrupted." };
  }
}

/** `between` is for a call that is safe to repeat. Without it there is one try. */
async function sendUntilAnswered(
  call: Call,
  inFlight: AbortSignal,
  between: AbortSignal | undefined,
): Promise<{ outcome: ToolOutcome; inDoubt: boolean }> {
  for (let tries = 1; ; tries++) {
    const outcome = await send(call, inFlight);
    const isOpen = outcome.status === "unknown" || (outcome.status === "failed" && outcome.mayHaveHappened === true);
    const end = { outcome, inDoubt: tries > 1 || isOpen };
    if (outcome.status === "ok" || !between) return end;
    // An interrupted call has not failed, and must not be journaled as if it had.
    between.throwIfAborted();
    if (outcome.status === "failed" || tries === TRIES) return end;
    await sleep(BACK_OFF_MS * tries, undefined, { signal: between });
  }
}

function toEnd(outcome: ToolOutcome, inDoubt: boolean = false): CallEnd {
  if (outcome.status === "ok") {
    return { result: { ok: true, value: outcome.value, standIn: false }, outcome: "ok", usage: outcome.usage };
  }
  if (outcome.status === "failed" && outcome.unauthorized)
    throw new StageFailure("connect_unauthorized", outcome.message);
  return { result: { ok: false, message: outcome.message, value: outcome.value, inDoubt }, outcome: "error" };
}

function gaveUp({ message, stopsStage }: RateLimited, inDoubt: boolean = false): CallEnd {
  return { result: { ok: false, message, inDoubt, rateLimited: stopsStage }, outcome: "error" };
}

async function storeMemo({ db, run }: RunChange, { unit, number }: Attempt, { key }: Call, memo: Json): Promise<void> {
  await sql`
    insert into run_write_memos (run_id, stage_id, item, position, key, attempt, memo)
    select ${run.id}, ${unit.stage.id}, ${unit.item}, coalesce(max(position), 0) + 1, ${key}, ${number}, ${JSON.stringify(memo)}
    from run_write_memos where run_id = ${run.id} and stage_id = ${unit.stage.id} and item = ${unit.item}
  `.execute(db);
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
      inputs: call.inputs,
      item_fingerprint: unit.itemFingerprint,
    })
    .onConflict((conflict) =>
      // A write that had failed is made anew. One that may have happened keeps its place.
      conflict.columns(["run_id", "key"]).doUpdateSet((eb) => ({
        status,
        send_id,
        inherited: false,
        result: null,
        inputs: eb.ref("excluded.inputs"),
        item_fingerprint: eb.ref("excluded.item_fingerprint"),
        arguments: eb.ref("excluded.arguments"),
        attempt: sql`case run_effects.status when 'failed' then excluded.attempt else run_effects.attempt end`,
        created_at: sql`case run_effects.status when 'failed' then excluded.created_at else run_effects.created_at end`,
      })),
    )
    .execute();
}

async function endEffect(
  { db, run }: RunChange,
  { key }: { key: string },
  status: EffectRow["status"],
  result: Json = null,
): Promise<void> {
  await db
    .updateTable("run_effects")
    .set({ status, result: JSON.stringify(result) })
    .where("run_id", "=", run.id)
    .where("key", "=", key)
    .execute();
}
