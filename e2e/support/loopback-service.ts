import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

interface Received {
  method: string;
  /** With the query string. */
  path: string;
  key: string | undefined;
  body: string;
}

/** `"drop"` cuts the connection after the request has arrived, and `"hang"` never answers. */
type Answer = "drop" | "hang" | { status?: number; headers?: Record<string, string>; body?: unknown } | undefined;
type Handler = (request: Received, count: number) => Answer | Promise<Answer>;

export interface LoopbackService {
  url: string;
  /** For STAGECRAFT_ALLOW_HOSTS. */
  host: string;
  received: Received[];
  /** The headers that a received request came with. */
  headersOf(request: Received): IncomingHttpHeaders;
  bytesOf(request: Received): Buffer;
  /** A path of its own for one test. `count` is 1 for the first request to it. */
  route(handler?: Handler): { url: string; received: Received[] };
  close(): Promise<void>;
}

/** An outside service that counts what reaches it. */
export async function startLoopbackService(port = 0): Promise<LoopbackService> {
  const received: Received[] = [];
  const routes: { handler?: Handler; received: Received[] }[] = [];
  const heads = new WeakMap<Received, IncomingHttpHeaders>();
  const bodies = new WeakMap<Received, Buffer>();
  const server = createServer(async (incoming, response) => {
    const bytes = await buffer(incoming).catch(() => undefined);
    if (bytes === undefined) return;
    const body = new TextDecoder().decode(bytes);
    const { method = "", url: path = "", headers } = incoming;
    const request = { method, path, key: headers["idempotency-key"]?.toString(), body };
    const route = routes[Number.parseInt(path.slice(1), 10)];
    heads.set(request, headers);
    bodies.set(request, bytes);
    received.push(request);
    const answer = await route?.handler?.(request, route.received.push(request));
    if (route && !route.handler) route.received.push(request);
    if (answer === "hang") return;
    if (answer === "drop") return void response.destroy();
    response.writeHead(answer?.status ?? 200, { "content-type": "application/json", ...answer?.headers });
    response.end(Buffer.isBuffer(answer?.body) ? answer.body : JSON.stringify(answer?.body ?? { ok: true }));
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url: `http://${host}`,
    host,
    received,
    headersOf: (request) => heads.get(request) ?? {},
    bytesOf: (request) => bodies.get(request) ?? Buffer.alloc(0),
    route(handler) {
      const route = { handler, received: [] };
      return { url: `http://${host}/${routes.push(route) - 1}`, received: route.received };
    },
    async close() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
}
