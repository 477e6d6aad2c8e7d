import { stageName } from "../../shared/app/stage.ts";
import { diffJson } from "../../shared/diff-json.ts";
import { type Json, stringifyJson } from "../../shared/json.ts";
import { previewArguments } from "../../shared/run/preview.ts";
import { StageFailure } from "../../shared/run/run-error.ts";
import { withoutBytes } from "../../shared/run/tool-file.ts";
import { shorten } from "../../shared/service-reply.ts";
import { publish } from "../platform/pubsub/pubsub.ts";
import type { Doubt } from "./earlier-writes.ts";
import { endEffect, storedResult } from "./effect-rows.ts";
import type { Call, Intent } from "./effects.ts";
import { endRun } from "./end-run.ts";
import { toRunError } from "./failures.ts";
import { findGate, openGate } from "./gates.ts";
import { loadStages, RUN_CHANNELS, type RunChange, updateStage } from "./run-change.ts";
import type { EffectRow, GateRow } from "./tables.ts";
import type { Attempt } from "./unit.ts";

/** The send id of a write that the workspace which was backed up may have sent since. */
export const SENT_ELSEWHERE = "restored";
const MOST_DIFFERENCES = 3;

/** Only a person can say what becomes of a write that may have happened. `answer` is the error that left this open. */
export async function askAbout(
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
export async function askIfRepeat(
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
  if (gate.status !== "done") throw stopped(call.tool.name);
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
  return value === undefined ? "missing" : shorten(stringifyJson(value));
}

export function neverTheSame({ unit }: Attempt, { tool, arguments: args }: Call, approved: Json): StageFailure {
  return new StageFailure(
    "script_error",
    `${stageName(unit.stage)} makes another call to ${tool.name} each time that it starts, so no approval can cover it, and it was not sent: ${describeDifferences(approved, args)}. Work out the value that changes in an earlier stage.`,
  );
}

/** At once, since the stage's other items and the run's other stages may be sending. */
export async function stopRunAt(change: RunChange, { stage_id, call }: GateRow): Promise<void> {
  const error = toRunError(stopped(call?.tool ?? "a tool"), stage_id);
  const stages = await loadStages(change.db, change.run.id);
  await updateStage(change, stage_id, { status: "failed", pool_id: null, error: JSON.stringify(error) });
  await endRun(
    change,
    stages.filter((row) => row.stage_id !== stage_id),
    "failed",
    error,
  );
  await publish(change.db, RUN_CHANNELS.interrupted, change.run.id);
}

function stopped(tool: string): StageFailure {
  return new StageFailure(
    "gate_rejected",
    `The run was stopped because nobody could tell whether a call to ${tool} went through. Check with the service, then re-run from this stage.`,
    { stopsRun: true },
  );
}
