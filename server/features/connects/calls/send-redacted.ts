import type { OutboundRequest, OutboundResult, OutboundRules } from "../../../platform/outbound/outbound.ts";
import { sendGuarded } from "../../../platform/outbound/send-guarded.ts";
import { replyJob } from "../../../tools/reply-jobs.ts";
import { redact } from "../redact.ts";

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
