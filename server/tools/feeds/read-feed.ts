import { isAscii } from "node:buffer";
import type { Principal, ToolCall } from "../../kernel/index.ts";
import { type OutboundRules, rulesFor, sendGuarded } from "../../platform/outbound/index.ts";
import { inThread } from "../../platform/threads/index.ts";
import { rateLimitOf } from "../http-outcome.ts";
import { basicAuthorization } from "../http-request.ts";
import { decodeAs, decodeText, encodingOf, isPlainUtf8 } from "../http-text.ts";
import type { Feed, parseFeed } from "./parse-feed.ts";

/** What a server said of a feed's version. */
export type Validators = { etag?: string; last_modified?: string };

export type FeedReading =
  | { status: "read"; feed: Feed; validators: Validators }
  | { status: "unchanged" }
  /** `isPassing`: asking again at once might work. */
  | { status: "failed"; message: string; isPassing?: boolean; rateLimit?: { waitMs?: number } };

interface Reader extends Pick<ToolCall, "signal" | "untimed">, Pick<OutboundRules, "allowHosts"> {
  principal: Pick<Principal, "userId" | "privateHosts">;
}

/** A podcast's feed holds every episode, and can pass 10 MB. */
const LIMITS = { maxBodyMb: 25, timeoutMs: 60_000 };
const HEADERS = {
  "user-agent": "Mozilla/5.0 (compatible; Stagecraft)",
  accept: "application/rss+xml, application/atom+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8",
  "accept-encoding": "gzip, br",
};
const INLINE_CHARACTERS = 50_000;
const BYTES_IN_MEMORY = 20;

export async function readFeed(url: URL, reader: Reader, known: Validators = {}): Promise<FeedReading> {
  const { principal, allowHosts, signal, untimed } = reader;
  const headers = {
    ...HEADERS,
    ...((url.username || url.password) && { authorization: basicAuthorization(url) }),
    ...(known.etag && { "if-none-match": known.etag }),
    ...(known.last_modified && { "if-modified-since": known.last_modified }),
  };
  const rules = rulesFor(principal, { allowHosts, ...LIMITS });
  const result = await sendGuarded({ method: "GET", url, headers, signal }, rules);
  // The query is left out, because it may hold a key.
  const failed = (fault: string) => ({ status: "failed", message: `${url.origin}${url.pathname} ${fault}` }) as const;
  if (result.kind === "unsent") return failed(`could not be reached: ${result.reason}.`);
  if (result.kind === "unanswered") return { ...failed(`gave no answer: ${result.reason}.`), isPassing: true };
  const { head } = result;
  if (head.status === 304 && (known.etag || known.last_modified)) return { status: "unchanged" };
  if (head.status >= 400) return { ...failed(`answered ${head.status}.`), rateLimit: rateLimitOf(head) };
  if (result.kind === "partial")
    return { ...failed(`could not be read: ${result.reason}.`), isPassing: result.passing };

  const text = await decodeFeed(result.body, head.headers["content-type"] ?? "");
  if (text === undefined) return failed("is not a feed, or any other text.");
  // Relative links must not inherit a password.
  const job = { text, url: `${result.url.origin}${result.url.pathname}` };
  const needs = { bytes: text.length * BYTES_IN_MEMORY, deadlineMs: 60_000 };
  const requester = { owner: principal.userId ?? undefined, signal, untimed };
  const parsed =
    text.length <= INLINE_CHARACTERS
      ? (await import("./parse-feed.ts")).parseFeed(job)
      : await inThread<typeof parseFeed>("feed", job, { ...needs, ...requester });
  if (!parsed) return failed("is too complex to read.");
  if (!parsed.ok) return failed(parsed.issues.map(({ message }) => message).join(" "));
  return { status: "read", feed: parsed.value, validators: validatorsIn(head.headers) };
}

/** A feed that changed in the very second of its reply may change again within it, and keep its `Last-Modified`. */
function validatorsIn({ etag, date, "last-modified": modified }: Record<string, string>): Validators {
  return { ...(etag && { etag }), ...(modified && modified !== date && { last_modified: modified }) };
}

/** Servers and feeds often name an encoding that their bytes are not in, so the bytes overrule each in turn. */
async function decodeFeed(bytes: Buffer, contentType: string): Promise<string | undefined> {
  if (isPlainUtf8(bytes) && !isAscii(bytes)) return decodeAs(bytes, "utf-8");
  for (const type of [contentType, "application/xml"]) {
    const text = await decodeText(bytes, type);
    if (text !== undefined && !text.includes("\uFFFD")) return text;
  }
  // One broken character in UTF-8 must not turn all the others into Latin-1, which would make every title new.
  const lenient = decodeAs(bytes, "utf-8") ?? "";
  if (lenient.replace(/[\0-\x7f\uFFFD]+/g, "").length > lenient.split("\uFFFD").length) return lenient;
  const encoding = await encodingOf(bytes);
  return encoding && decodeAs(bytes, encoding);
}
