import { stageName } from "../../../shared/app/stage.ts";
import { diffJson } from "../../../shared/diff-json.ts";
import { type Json, stringifyJson } from "../../../shared/json.ts";
import { toolCallOf } from "../../../shared/kinds/registry.ts";
import { previewArguments } from "../../../shared/run/preview.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { withoutBytes } from "../../../shared/run/tool-file.ts";
import { shorten } from "../../../shared/service-reply.ts";
import type { Db } from "../../platform/db/index.ts";
import { gateFor } from "../stages/person-gates.ts";
import type { Attempt } from "../stages/stage-run.ts";
import type { EffectRow } from "../tables.ts";
import { approvalGateName, type Doubt } from "./earlier-writes.ts";
import { endEffect, storedResult } from "./effect-rows.ts";
import type { Call, Intent } from "./effects.ts";

/** The gate is named by the call's key, so an approval covers these very arguments and no others. */
export async function seekApproval(attempt: Attempt, call: Call): Promise<Intent> {
  const { stage } = attempt.unit;
  const tool = call.tool.name;
  const gate = await gateFor(attempt, {
    name: approvalGateName(call.key),
    kind: "approval",
    message: `${stageName(stage)} wants to call ${tool}. Nothing is sent until you approve.`,
    call: { tool, arguments: withoutBytes(call.arguments) },
  });
  if (gate.status === "pending") return { kind: "ask", gateId: gate.id };
  if (gate.status === "approved") return { kind: "send" };
  const message = `${gate.decided_by ?? "A person"} declined the call to ${tool}, so it was not sent${gate.response ? `: “${gate.response}”` : "."}`;
  // An agent or a script can go on without the call. A tool stage is nothing else.
  if (toolCallOf(stage)) throw new StageFailure("gate_rejected", message);
  return { kind: "known", end: { result: { ok: false, message }, outcome: "error" } };
}

/** The send id of a write that the workspace which was backed up may have sent since. */
export const SENT_ELSEWHERE = "restored";
const MOST_DIFFERENCES = 3;

/** Only a person can say what becomes of a write that may have happened. `answer` is the error that left this open. */
export async function askAbout(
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
  return ask(attempt, call, {
    name: `effect:${call.key}:${sendId}`,
    message: `${message} Check with the service before you choose.`,
  });
}

/** Nor can anyone else say whether a call that differs from one already made is that one again. */
export async function askIfRepeat(
  attempt: Attempt,
  call: Call,
  { earlier, gateName }: Extract<Doubt, { kind: "differs" }>,
): Promise<Intent> {
  const differences = describeDifferences(earlier.arguments, call.arguments);
  const made = earlier.status === "sent" ? "may have made" : "has made";
  const how = differences ? `differs from it: ${differences}` : "is just the same";
  const message = `${stageName(attempt.unit.stage)} started again. It ${made} a call to ${call.tool.name} before, and the one that it now wants to send ${how}.`;
  const word = await ask(attempt, call, { name: gateName, message, earlier });
  const result = storedResult(earlier);
  return word.kind === "known" && result ? { kind: "known", end: { result, outcome: "repeat" } } : word;
}

async function ask(
  attempt: Attempt,
  call: Call,
  { name, message, earlier }: { name: string; message: string; earlier?: EffectRow },
): Promise<Intent> {
  const gate = await gateFor(attempt, {
    name,
    kind: "unknown_outcome",
    message,
    call: {
      tool: call.tool.name,
      arguments: previewArguments(call.arguments),
      earlier_arguments: earlier && previewArguments(earlier.arguments),
    },
  });
  if (gate.status === "pending")
    return { kind: "ask", gateId: gate.id, inDoubt: !earlier && !attempt.stageRun.run.is_restored };
  if (gate.status === "retry") return { kind: "send" };
  if (gate.status !== "done") throw stoppedAt(call.tool.name);
  const value = { confirmed: true, note: gate.response ?? "A person confirmed that this call went through." };
  const record = (trx: Db): Promise<void> => endEffect(trx, attempt, earlier ?? call, "confirmed", value);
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

export function stoppedAt(tool: string): StageFailure {
  return new StageFailure(
    "gate_rejected",
    `The run was stopped because nobody could tell whether a call to ${tool} went through. Check with the service, then re-run from this stage.`,
    { stopsRun: true },
  );
}
