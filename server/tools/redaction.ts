import type { Json } from "../../shared/json.ts";
import type { ToolOutcome } from "../kernel/index.ts";
import { parseInTurns, stringifyInTurns } from "../platform/json/index.ts";
import {
  type OutboundRequest,
  type OutboundResult,
  type OutboundRules,
  redact,
  sendGuarded,
} from "../platform/outbound/index.ts";
import { replyJob } from "./reply-jobs.ts";

/** Takes `secrets` out of the answer before anything else reads, shortens or encodes it. */
export async function sendRedacted(
  request: OutboundRequest,
  rules: OutboundRules,
  secrets: readonly string[],
): Promise<OutboundResult> {
  const result = await sendGuarded(request, rules);
  const clean = (text: string): string => redact(text, secrets);
  if (result.kind === "unsent" || result.kind === "unanswered") return { ...result, reason: clean(result.reason) };
  const headers = Object.entries(result.head.headers)
    // A session cookie is a credential too.
    .filter(([name]) => name !== "set-cookie")
    .map(([name, value]) => [name, clean(value)]);
  const head = { status: result.head.status, headers: Object.fromEntries(headers) };
  if (result.kind === "partial") return { ...result, head, reason: clean(result.reason) };
  // Latin-1 gives every byte back unchanged.
  const body = await replyJob({ kind: "redact", text: result.body.toString("latin1"), secrets });
  return { ...result, head, body: Buffer.from(body, "latin1") };
}

export async function withoutSecrets(outcome: ToolOutcome, secrets: string[]): Promise<ToolOutcome> {
  if (secrets.length === 0) return outcome;
  if (outcome.status === "ok") return { ...outcome, value: await redactValue(outcome.value, secrets) };
  const message = redact(outcome.message, secrets);
  if (outcome.value === undefined) return { ...outcome, message };
  return { ...outcome, message, value: await redactValue(outcome.value, secrets) };
}

async function redactValue(value: Json, secrets: string[]): Promise<Json> {
  const text = await stringifyInTurns(value);
  return parseInTurns(await replyJob({ kind: "redact_json", text, secrets }));
}
