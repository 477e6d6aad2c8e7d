import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

interface Asked {
  url: URL;
  method: string;
  headers: IncomingMessage["headers"];
  body: string;
  incoming: IncomingMessage;
}

type Answer = { status?: number; headers?: Record<string, string>; body?: unknown };

/** Returns its answer, or nothing once it has written `response` itself. */
export type Handler = (asked: Asked, response: ServerResponse) => Answer | undefined | Promise<Answer | undefined>;

/** An outside service with a handler for each path. */
export async function serveStandIn() {
  const handlers = new Map<string, { handler: Handler; asked: Asked[] }>();
  const server = createServer(async (incoming, response) => {
    const { method = "", headers } = incoming;
    const asked = { url: new URL(incoming.url ?? "", url), method, headers, body: await text(incoming), incoming };
    const route = [...handlers].findLast(([path]) => asked.url.pathname.startsWith(path))?.[1];
    route?.asked.push(asked);
    const answer = route ? await route.handler(asked, response) : { status: 404 };
    if (!answer) return;
    const { status = 200, body = "" } = answer;
    const isRaw = typeof body === "string" || body instanceof Uint8Array;
    response.writeHead(status, { ...(!isRaw && { "content-type": "application/json" }), ...answer.headers });
    response.end(isRaw ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const url = `http://${host}`;
  return {
    host,
    url,
    close: () => server.close().closeAllConnections(),
    /** Serves the paths that start with `path`, and returns the list of their requests. */
    on(path: string, handler: Handler): Asked[] {
      const asked: Asked[] = [];
      handlers.delete(path);
      handlers.set(path, { handler, asked });
      return asked;
    },
  };
}
export type StandIn = Awaited<ReturnType<typeof serveStandIn>>;
