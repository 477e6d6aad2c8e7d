import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export interface ApiCall {
  method: string;
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
  /** Parsed when it is JSON or a form. */
  body: unknown;
}

export interface ApiAnswer {
  status?: number;
  headers?: Record<string, string>;
  /** A string is sent as text. */
  body?: unknown;
  /** Breaks the connection instead. */
  drop?: boolean;
}

export interface ApiStandIn {
  url: string;
  host: string;
  calls: ApiCall[];
  /** Replaces the answers and forgets the calls so far. A list answers in order, and its last one from then on. */
  answer(answers: ApiAnswer[] | ((call: ApiCall) => ApiAnswer)): void;
  close(): void;
}

/** A provider's API on loopback. */
export async function startApiStandIn(): Promise<ApiStandIn> {
  const calls: ApiCall[] = [];
  let answers: Parameters<ApiStandIn["answer"]>[0] = [];
  const server = createServer(async (request, response) => {
    const { pathname: path, searchParams } = new URL(request.url ?? "", "http://stand-in");
    const { method = "", headers } = request;
    const bytes = await buffer(request);
    const call = { method, path, query: Object.fromEntries(searchParams), headers, bytes, body: parse(bytes, headers) };
    const index = calls.push(call) - 1;
    const answer = (typeof answers === "function" ? answers(call) : (answers[index] ?? answers.at(-1))) ?? {
      status: 404,
    };
    if (answer.drop) return void response.destroy();
    const { status = 200, body = {} } = answer;
    const type = typeof body === "string" ? "text/plain" : "application/json";
    response.writeHead(status, { "content-type": type, ...answer.headers });
    response.end(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url: `http://${host}`,
    host,
    calls,
    answer(next) {
      answers = next;
      calls.length = 0;
    },
    close: () => server.close().closeAllConnections(),
  };
}

function parse(bytes: Buffer, { "content-type": type = "" }: IncomingHttpHeaders): unknown {
  if (type.includes("json")) return JSON.parse(bytes.toString());
  return type.includes("urlencoded") ? Object.fromEntries(new URLSearchParams(bytes.toString())) : bytes.toString();
}
