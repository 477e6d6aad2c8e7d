import type { Json } from "../../shared/json.ts";
import { redact } from "../features/connects/redact.ts";
import type { ToolOutcome } from "../kernel/tool.ts";
import { stringifyInTurns } from "../platform/json/json-parts.ts";
import { parseInTurns } from "../platform/json/json-reader.ts";
import { replyJob } from "./reply-jobs.ts";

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
