import { pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { Client, type Dispatcher } from "undici";
import { guardedConnector } from "./guard.ts";

export interface OutboundRequest {
  method: string;
  url: URL;
  /** Names are in lower case. */
  headers: Record<string, string>;
  body?: string | Buffer;
  signal: AbortSignal;
}

export interface ResponseHead {
  status: number;
  headers: Record<string, string>;
}

export type OutboundResult =
  /** `url` is where the redirects ended. */
  | { kind: "answered"; head: ResponseHead; body: Buffer; url: URL }
  /** The server answered, but the rest is missing. It is `passing` when asking again might bring all of it. */
  | { kind: "partial"; head: ResponseHead; reason: string; passing: boolean }
  /** Not one byte of the request left this machine. */
  | { kind: "unsent"; reason: string }
  /** The request may have arrived. */
  | { kind: "unanswered"; reason: string };

export interface OutboundRules {
  /** `host:port` entries that may be reached although private. Null where no entry could allow one. */
  allowHosts: readonly string[] | null;
  maxBodyMb: number;
  /** For the whole request, with its redirects. */
  timeoutMs: number;
}

/** The rules as they apply to one call. */
export function rulesFor({ privateHosts }: { privateHosts: boolean }, rules: OutboundRules): OutboundRules {
  return privateHosts ? rules : { ...rules, allowHosts: null };
}

export function isReadMethod(method: string): boolean {
  return method === "GET" || method === "HEAD";
}

const MAX_REDIRECTS = 5;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** A credential can hide under any other name, such as X-Api-Key. */
const SAFE_ACROSS_ORIGINS = new Set(["accept", "accept-language", "content-type", "idempotency-key", "user-agent"]);

/** The one way out for a request that a user can shape. It follows redirects under the same rules, and never retries. */
export async function sendGuarded(request: OutboundRequest, rules: OutboundRules): Promise<OutboundResult> {
  const deadline = new AbortController();
  const timer = setTimeout(
    () => deadline.abort(new Error(`it took over ${rules.timeoutMs / 1000} s`)),
    rules.timeoutMs,
  );
  try {
    return await follow({ ...request, signal: AbortSignal.any([request.signal, deadline.signal]) }, rules, 0);
  } finally {
    clearTimeout(timer);
  }
}

async function follow(request: OutboundRequest, rules: OutboundRules, redirects: number): Promise<OutboundResult> {
  const result = await exchange(request, rules);
  if (result.kind !== "answered") return result;
  const { head } = result;
  const { location } = head.headers;
  if (!REDIRECTS.has(head.status) || location === undefined) return result;

  function notFollowed(why: string): OutboundResult {
    return { kind: "partial", head, reason: `its redirect could not be followed: ${why}`, passing: false };
  }

  if (redirects === MAX_REDIRECTS) return notFollowed(`there were more than ${MAX_REDIRECTS} in a row`);
  if (!URL.canParse(location, request.url.href)) return notFollowed("it names no valid address");
  const target = new URL(location, request.url);
  if (head.status === 302 && request.method === "POST" && isRespelling(request.url, target)) {
    const reason = `it was only sent on to ${target.origin}${target.pathname}, which may be the address to use`;
    return { kind: "unanswered", reason };
  }
  const next = redirected(request, head, target);
  const followed = await follow(next, rules, redirects + 1);
  if (followed.kind === "unsent") return notFollowed(followed.reason);
  if (next.method === request.method) return followed;
  // The write has had its answer, and a failure to read the page that it points to does not undo it.
  if (followed.kind === "unanswered") return notFollowed(followed.reason);
  return followed.head.status >= 400 ? notFollowed(`that page answered ${followed.head.status}`) : followed;
}

function redirected(request: OutboundRequest, { status }: ResponseHead, url: URL): OutboundRequest {
  const wasTaken = status < 303 && request.method === "POST" && !isRespelling(request.url, url);
  const becomesGet = status === 303 ? !isReadMethod(request.method) : wasTaken;
  const headers = Object.entries(request.headers)
    .filter(([name]) => url.origin === request.url.origin || SAFE_ACROSS_ORIGINS.has(name))
    .filter(([name]) => !becomesGet || !(name.startsWith("content-") || name === "idempotency-key"));
  const next = { ...request, url, headers: Object.fromEntries(headers) };
  return becomesGet ? { ...next, method: "GET", body: undefined } : next;
}

/** Only https, `www.` or a final slash differs. A 301 to that has not taken the request, and a 302 may have. */
function isRespelling(from: URL, to: URL): boolean {
  const plain = ({ host, pathname, search }: URL): string =>
    `${host.replace(/^www\./, "")}${pathname.replace(/\/$/, "")}${search}`;
  return plain(from) === plain(to) && (from.origin !== to.origin || from.pathname !== to.pathname);
}

const DECOMPRESSORS = new Map<string | undefined, () => Transform>([
  ["gzip", () => createUnzip()],
  ["deflate", () => createUnzip()],
  ["br", () => createBrotliDecompress()],
]);

const REASONS = new Map<unknown, string>([
  ["ENOTFOUND", "no server has that name"],
  ["EAI_AGAIN", "its name could not be looked up"],
  ["ECONNREFUSED", "the connection was refused"],
  ["ECONNRESET", "the connection was dropped"],
  ["UND_ERR_SOCKET", "the connection was dropped"],
  ["UND_ERR_CONNECT_TIMEOUT", "connecting took too long"],
]);

/**
 * One request on a connection of its own. A kept-alive one may have gone stale, and then a request that never
 * arrived could not be told from one that was never answered.
 */
export async function exchange(request: OutboundRequest, rules: OutboundRules): Promise<OutboundResult> {
  const { url, method, headers, body, signal } = request;
  let connected = false;
  let client: Client | undefined;
  let head: ResponseHead | undefined;
  // undici does not heed a request's signal while it is still connecting.
  const stop = (): void => void client?.destroy();
  signal.addEventListener("abort", stop);
  try {
    signal.throwIfAborted();
    if (url.protocol !== "http:" && url.protocol !== "https:") throw new Error("only http and https can be used");
    const connect = guardedConnector(url, rules.allowHosts);
    client = new Client(url.origin, { connect, headersTimeout: 0, bodyTimeout: 0 }).on("connect", () => {
      connected = true;
    });
    const response = await client.request({ path: url.pathname + url.search, method, headers, body, signal });
    head = headOf(response);
    const bytes = await readUpTo(decompressed(response.body, head, method), rules.maxBodyMb * 1024 * 1024);
    if (bytes) return { kind: "answered", head, body: bytes, url };
    return { kind: "partial", head, reason: `the response is larger than ${rules.maxBodyMb} MB`, passing: false };
  } catch (error) {
    const reason = reasonFor(signal.aborted ? signal.reason : error);
    if (head) return { kind: "partial", head, reason, passing: true };
    return { kind: connected ? "unanswered" : "unsent", reason };
  } finally {
    signal.removeEventListener("abort", stop);
    await client?.destroy();
  }
}

function headOf({ statusCode, headers }: Dispatcher.ResponseData): ResponseHead {
  const joined = Object.entries(headers).map(([name, value]) => [name, [value].flat().join(", ")]);
  return { status: statusCode, headers: Object.fromEntries(joined) };
}

function decompressed(body: Readable, { status, headers }: ResponseHead, method: string): Readable {
  const bodiless = method === "HEAD" || status === 204 || status === 304 || headers["content-length"] === "0";
  const decompressor = bodiless ? undefined : DECOMPRESSORS.get(headers["content-encoding"]?.toLowerCase());
  // An error reaches whoever reads the last stream.
  return decompressor ? pipeline(body, decompressor(), () => {}) : body;
}

async function readUpTo(stream: AsyncIterable<Buffer>, maxBytes: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function reasonFor(error: unknown): string {
  if (!(error instanceof Error)) return "the request was stopped";
  return REASONS.get("code" in error ? error.code : undefined) ?? (error.message || error.name);
}
