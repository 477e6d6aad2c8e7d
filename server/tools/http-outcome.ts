import { stringifyJson } from "../../shared/json.ts";
import { type RefusedKey, withRemedy } from "../../shared/run/refused-key.ts";
import { retryAfterMs, withoutErrorPage } from "../../shared/service-reply.ts";
import type { ToolOutcome } from "../kernel/index.ts";
import {
  isReadMethod,
  type OutboundRequest,
  type OutboundResult,
  type ResponseHead,
} from "../platform/outbound/index.ts";
import { responseBody } from "./response-body.ts";

const EXCERPT_CHARS = 300;

/** The server errors that are given before a request is acted on. Any other may come after. */
const NOT_ATTEMPTED = new Set([501, 505, 511]);
/** They ask for the same request at another address, so this one did nothing. */
const SEND_ELSEWHERE = new Set([307, 308]);

/** Says what a request's result means for the run: whether it happened, did not, or may have. */
export async function httpOutcome(
  { method, url }: Pick<OutboundRequest, "method" | "url">,
  result: OutboundResult,
): Promise<ToolOutcome> {
  // The query is left out, because it may hold a key.
  const subject = `${method} ${url.protocol}//${url.host}${url.pathname}`;
  switch (result.kind) {
    case "unsent":
      return { status: "failed", message: `${subject} was not sent: ${result.reason}.` };
    case "unanswered":
      return { status: "unknown", message: `${subject} was sent but got no answer: ${result.reason}.` };
    case "answered": {
      const { head } = result;
      const value = { ...head, ...(await responseBody(result.body, head.headers["content-type"])) };
      if (head.status < 400 && !SEND_ELSEWHERE.has(head.status)) return { status: "ok", value };
      const text = typeof value.body === "string" ? withoutErrorPage(value.body.trim()) : stringifyJson(value.body);
      const excerpt = text.length > EXCERPT_CHARS ? `${text.slice(0, EXCERPT_CHARS)}…` : text;
      const message = `${subject} answered ${head.status}${text ? `: ${excerpt}` : "."}`;
      return { ...errorStatus(method, head), message, value };
    }
    case "partial": {
      const { head } = result;
      const message = `${subject} answered ${head.status}, but ${result.reason}.`;
      const value = { ...head, body: null, note: message };
      if (head.status >= 400 || SEND_ELSEWHERE.has(head.status))
        return { ...errorStatus(method, head), message, value };
      // A failed write could be tried again, and this one was accepted.
      if (!isReadMethod(method)) return { status: "ok", value };
      return result.passing ? { status: "unknown", message } : { status: "failed", message, value };
    }
  }
}

/** Whether the host that was given a key answered 401. After a redirect to another, the key was not sent. */
export function refusesKey({ url }: Pick<OutboundRequest, "url">, result: OutboundResult): boolean {
  return "head" in result && result.head.status === 401 && (!("url" in result) || result.url.origin === url.origin);
}

/** No change to the stage would mend this, so the stage fails, and says whose key it was. */
export function keyRefused(outcome: ToolOutcome, key: RefusedKey): ToolOutcome {
  if (outcome.status !== "failed") return outcome;
  return { ...outcome, unauthorized: true, message: withRemedy(outcome.message, key) };
}

function errorStatus(
  method: string,
  head: ResponseHead,
): { status: "failed"; rateLimit?: { waitMs?: number } } | { status: "unknown" } {
  const rateLimit = rateLimitOf(head);
  if (rateLimit) return { status: "failed", rateLimit };
  const mayHaveHappened = !isReadMethod(method) && head.status >= 500 && !NOT_ATTEMPTED.has(head.status);
  return { status: mayHaveHappened ? "unknown" : "failed" };
}

/** A 503 that names no time may be a proxy's word for a server that broke off, so it is like a 500. */
export function rateLimitOf({ status, headers }: ResponseHead): { waitMs?: number } | undefined {
  const waitMs = retryAfterMs(headers);
  return status === 429 || (waitMs !== undefined && (status === 403 || status === 503)) ? { waitMs } : undefined;
}
