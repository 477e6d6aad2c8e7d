import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

interface ReceivedRequest {
  method: string | undefined;
  url: string | undefined;
  headers: IncomingHttpHeaders;
  body: string;
}

export interface LoopbackServer {
  url: string;
  port: number;
  /** As STAGECRAFT_ALLOW_HOSTS names it. */
  host: string;
  requests: ReceivedRequest[];
  close(): void;
}

export type Respond = (request: ReceivedRequest, response: ServerResponse) => unknown;

/** A server that records what it is sent, and closes with the test. */
export async function startLoopbackServer(respond: Respond): Promise<LoopbackServer> {
  const requests: ReceivedRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const request = {
      method: incoming.method,
      url: incoming.url,
      headers: incoming.headers,
      body: await text(incoming),
    };
    requests.push(request);
    respond(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = server.address();
  if (address === null || typeof address === "string") throw new Error("The server has no port.");
  const close = (): void => server.close().closeAllConnections();
  onTestFinished(close);
  const host = `127.0.0.1:${address.port}`;
  return { url: `http://${host}`, port: address.port, host, requests, close };
}
