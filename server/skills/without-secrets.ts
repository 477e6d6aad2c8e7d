import { redact } from "../connects/redact.ts";
import type { ToolOutcome } from "./tool.ts";

export function withoutSecrets(outcome: ToolOutcome, secrets: string[]): ToolOutcome {
  if (secrets.length === 0) return outcome;
  if (outcome.status === "ok") return { ...outcome, value: redact(outcome.value, secrets) };
  const message = redact(outcome.message, secrets);
  if (outcome.value === undefined) return { ...outcome, message };
  return { ...outcome, message, value: redact(outcome.value, secrets) };
}
