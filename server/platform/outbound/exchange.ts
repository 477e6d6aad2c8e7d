import { pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { Client, type Dispatcher } from "undici";
import { guardedConnector } from "./guarded-connector.ts";
import type { OutboundRequest, OutboundResult, OutboundRules, ResponseHead } from "./outbound.ts";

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
