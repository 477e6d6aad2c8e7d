import { unescape as unescapeLogin } from "node:querystring";
import { withoutErrorPage } from "../../../shared/error-page.ts";
import { redact } from "../../platform/outbound/redact.ts";
import { exchange, rulesFor } from "../../platform/outbound/send.ts";
import type { Services } from "../../platform/rpc/index.ts";
import { decodeText } from "../../tools/http-text.ts";

export interface Outcome {
  verdict: "delivered" | "again" | "failed";
  status: number | null;
  detail: string;
  /** Where a redirect points. It may hold the receiver's secret, so it is logged and never emailed. */
  location?: string;
}

const LIMITS = { maxBodyMb: 1, timeoutMs: 30_000 };
const LOGGED_CHARACTERS = 500;

/** One request as Standard Webhooks has it. A redirect is not followed, since that would turn it into an empty GET. */
export async function postSigned(
  { settings }: Pick<Services, "settings">,
  url: URL,
  { id, body, secret }: { id: string; body: string; secret: string },
  call: { privateHosts: boolean; signal: AbortSignal },
): Promise<Outcome> {
  const { Webhook } = await import("standardwebhooks");
  const sentAt = new Date();
  const login = url.username && Buffer.from(unescapeLogin(`${url.username}:${url.password}`)).toString("base64");
  const headers = {
    "content-type": "application/json",
    "user-agent": "Stagecraft",
    "idempotency-key": id,
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(sentAt.getTime() / 1000)),
    "webhook-signature": new Webhook(secret).sign(id, sentAt, body),
    ...(login && { authorization: `Basic ${login}` }),
  };
  const deadline = new AbortController();
  const timer = setTimeout(
    () => deadline.abort(new Error(`it took over ${LIMITS.timeoutMs / 1000} s`)),
    LIMITS.timeoutMs,
  );
  const result = await exchange(
    { method: "POST", url, headers, body, signal: AbortSignal.any([call.signal, deadline.signal]) },
    rulesFor(call, { allowHosts: settings.allowHosts, ...LIMITS }),
  ).finally(() => clearTimeout(timer));

  if (!("head" in result)) return { verdict: "again", status: null, detail: `No answer: ${result.reason}.` };
  const { status, headers: answered } = result.head;
  if (status === 410) return { verdict: "failed", status, detail: "It wants no more, so the webhook is now paused." };
  if (status >= 300 && status < 400) {
    const target = answered.location && URL.parse(answered.location, url.origin + url.pathname);
    const detail = "It redirects, and redirects are not followed. Give the webhook the address that it redirects to.";
    return {
      verdict: "failed",
      status,
      detail,
      location: target ? target.href.slice(0, LOGGED_CHARACTERS) : undefined,
    };
  }
  const text = result.kind === "answered" && (await decodeText(result.body, answered["content-type"] ?? ""));
  const answer = redact(withoutErrorPage(text || ""), [login]);
  return { verdict: status < 300 ? "delivered" : "again", status, detail: answer.slice(0, LOGGED_CHARACTERS) };
}
