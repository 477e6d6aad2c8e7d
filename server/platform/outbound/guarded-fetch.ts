import { Client } from "undici";
import { guardedConnector } from "./guard.ts";
import type { OutboundRules } from "./send.ts";
import { reasonFor } from "./send.ts";

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** Not one byte of the request left this machine. */
export class Unsent extends Error {}

const BODILESS = new Set([204, 205, 304]);

/**
 * The outbound guard for libraries that take a `fetch` and read streams. It sends text only, and follows no redirect,
 * so a library that does asks again and is checked again.
 */
export function guardedFetch(rules: OutboundRules): Fetch {
  return async (address, init = {}) => {
    const url = new URL(address);
    const request = new Request(url, init);
    const body = request.body ? await request.text() : undefined;
    const signal = AbortSignal.any([init.signal ?? [], AbortSignal.timeout(rules.timeoutMs)].flat());
    let connected = false;
    let client: Client | undefined;
    try {
      if (url.protocol !== "http:" && url.protocol !== "https:") throw new Error("only http and https can be used");
      const connect = guardedConnector(url, rules.allowHosts);
      const timeouts = { headersTimeout: rules.timeoutMs, bodyTimeout: rules.timeoutMs };
      client = new Client(url.origin, { connect, ...timeouts, maxResponseSize: rules.maxBodyMb * 1024 * 1024 });
      client.on("connect", () => {
        connected = true;
      });
      const headers = { "user-agent": "Stagecraft", ...Object.fromEntries(request.headers) };
      const path = url.pathname + url.search;
      const answer = await client.request({ path, method: request.method, headers, body, signal });
      const head = {
        status: answer.statusCode,
        headers: Object.entries(answer.headers).map(([name, value]): [string, string] => [name, String(value)]),
      };
      // A body that nobody reads may still break off.
      answer.body.on("error", () => {});
      if (!BODILESS.has(head.status)) return new Response(streamOf(answer.body), head);
      answer.body.destroy();
      return new Response(null, head);
    } catch (error) {
      const reason = reasonFor(error);
      throw connected ? new Error(`no answer came: ${reason}`) : new Unsent(reason);
    } finally {
      // This waits for the body.
      client?.close().catch(() => {});
    }
  };
}

function streamOf(body: AsyncIterable<Uint8Array> & { destroy(): void }): ReadableStream<Uint8Array> {
  const chunks = body[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller): Promise<void> {
      const next = await chunks.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: () => body.destroy(),
  });
}
