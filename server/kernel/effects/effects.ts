import { setTimeout as sleep } from "node:timers/promises";
import type { Json } from "../../../shared/json.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import type { Usage } from "../../../shared/run/usage.ts";
import { type Db, newId } from "../../platform/db/index.ts";
import type { Alongside } from "../changes.ts";
import type { ToolResult } from "../stages/context.ts";
import { Suspension } from "../stages/interruptions.ts";
import type { Attempt } from "../stages/stage-run.ts";
import type { Tool, ToolCall, ToolOutcome } from "../tool.ts";
import type { Doubt } from "./earlier-writes.ts";
import { askAbout, askIfRepeat, neverTheSame, SENT_ELSEWHERE, seekApproval } from "./effect-gates.ts";
import { endEffect, findEffect, storedResult, storeMemo, writeEffect } from "./effect-rows.ts";
import type { RateLimited } from "./rate-limits.ts";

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
  /** Where the call has outlasted this pass. */
  durationMs?: number;
  /** Records the end of the effect, in the transaction that journals the step. */
  record?: Alongside;
}

export type Intent =
  /** `inDoubt`: an earlier try of this idempotent write got no answer. */
  | { kind: "send"; inDoubt?: boolean }
  | { kind: "known"; end: CallEnd }
  | { kind: "ask"; gateId: string; inDoubt?: boolean };

/** How often a call that is safe to repeat is sent when no answer comes. */
const TRIES = 3;
const BACK_OFF_MS = 250;

export async function callRead(attempt: Attempt, call: Call): Promise<CallEnd> {
  const { rateLimits } = attempt.stageRun.owner;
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
    record: (trx) => writeEffect(trx, attempt, call, "dry_run", ""),
  };
}

interface Write {
  idempotent: boolean;
  memo: (() => Json) | undefined;
  doubt: Doubt | undefined;
}

/** The intent is committed before anything is sent, so an effect with no stored answer is always noticed. */
export async function callWithEffect(attempt: Attempt, asked: Call, write: Write): Promise<CallEnd> {
  const { lease, owner } = attempt.stageRun;
  const { rateLimits } = owner;
  const { idempotent, doubt } = write;
  if (doubt?.kind === "never_the_same") throw neverTheSame(attempt, asked, doubt.approved);
  // Under the key that the person was asked about, the call is found again however it differs on the next pass.
  const call =
    doubt && (doubt.kind === "moved" || !attempt.stageRun.approvesWrites) ? { ...asked, key: doubt.key } : asked;
  const inputs = await attempt.unit.inputs();
  for (;;) {
    const limited = await rateLimits.wait(call.service, attempt);
    const sendId = newId("send");
    const memo = write.memo?.();
    if (memo !== undefined) lease.changes.alongside.push((trx) => storeMemo(trx, attempt, call, memo));
    const intent = await intend(attempt, { ...call, inputs }, { ...write, sendId, limited });
    await lease.commit();
    write = { ...write, memo: undefined };
    if (intent.kind === "known") return intent.end;
    if (intent.kind === "ask") throw new Suspension([intent.gateId], { inDoubt: intent.inDoubt });

    // Another call may have been told to wait while the intent was being stored.
    const sent = rateLimits.isWaiting(call.service)
      ? undefined
      : await sendUntilAnswered(call, attempt.effectSignal, idempotent ? attempt.signal : undefined);
    const outcome = sent?.outcome;
    // A refusal says nothing of an earlier try that got no answer.
    const inDoubt = outcome?.status !== "ok" && Boolean(intent.inDoubt || sent?.inDoubt);
    const record = (trx: Db): Promise<void> => {
      if (outcome?.status === "ok") return endEffect(trx, attempt, call, "succeeded", outcome.value);
      return endEffect(trx, attempt, call, inDoubt ? "sent" : "failed", inDoubt ? outcome?.message : outcome?.value);
    };
    const storeNow = (): Promise<void> => {
      lease.changes.alongside.push(record);
      return lease.commit();
    };
    if (!outcome || rateLimits.note(call.service, outcome)) {
      await storeNow();
    } else if (outcome.status === "unknown" && !idempotent) {
      // Going round again finds a write that was sent and not answered, just as after a crash.
      attempt.stageRun.trace(attempt.unit.item, { kind: "notice", level: "warning", text: outcome.message });
      await storeNow();
    } else {
      // The stage is about to fail, and a re-run must not take this write for one that may have happened.
      if (outcome.status === "failed" && outcome.unauthorized) await storeNow();
      return { ...toEnd(outcome, inDoubt), record };
    }
  }
}

async function intend(
  attempt: Attempt,
  call: Call,
  { idempotent, doubt, sendId, limited }: Write & { sendId: string; limited: RateLimited | undefined },
): Promise<Intent> {
  const { lease, run } = attempt.stageRun;
  const noteSent = (id: string): void =>
    void lease.changes.alongside.push((trx) => writeEffect(trx, attempt, call, "sent", id));
  const effect = await findEffect(attempt, call.key);
  const result = effect && storedResult(effect);
  if (result) return { kind: "known", end: { result, outcome: "repeat" } };
  if (doubt?.kind === "differs" && !effect) {
    const word = await askIfRepeat(attempt, call, doubt);
    if (word.kind !== "send") return word;
  }
  let unanswered = effect?.status === "sent" ? effect.send_id : undefined;
  if (!unanswered && run.is_restored) {
    unanswered = SENT_ELSEWHERE;
    noteSent(unanswered);
  }
  const isInDoubt = unanswered !== undefined && unanswered !== sendId;
  // The original may have sent even an idempotent write under another key, from a child run or with other arguments.
  const needsWord = isInDoubt && (unanswered === SENT_ELSEWHERE || !idempotent);
  if (unanswered && needsWord) {
    const word = await askAbout(attempt, call, unanswered, effect?.result);
    if (word.kind !== "send") return word;
  }
  if (attempt.stageRun.approvesWrites) {
    const word = await seekApproval(attempt, call);
    if (word.kind !== "send") return word;
  }
  const inDoubt = isInDoubt && !needsWord;
  if (limited) return { kind: "known", end: gaveUp(limited, inDoubt) };
  attempt.signal.throwIfAborted();
  noteSent(sendId);
  return { kind: "send", inDoubt };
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
