import { createTRPCClient, httpLink, type TRPCClient } from "@trpc/client";
import { io, type Socket } from "socket.io-client";
import type { AppRouter } from "../features.ts";

export interface RestReply {
  status: number;
  headers: Headers;
  // biome-ignore lint/suspicious/noExplicitAny: a test reads the wire as an outside client does
  body: any;
}

export interface ApiClient {
  trpc: TRPCClient<AppRouter>;
  /** Sends `body` as JSON, unless it is FormData. A JSON reply is parsed, and any other is text. */
  rest(method: string, path: string, body?: unknown, headers?: Record<string, string>): Promise<RestReply>;
  fetch(path: string, init?: RequestInit): Promise<Response>;
  /** Resolves once connected, and rejects if refused. The caller closes it. */
  socket(namespace: string): Promise<Socket>;
}

/** A client that sends `credentials`, such as an Authorization header, with everything. */
export function createApiClient(url: string, credentials: Record<string, string> = {}): ApiClient {
  const send: ApiClient["fetch"] = (path, init) =>
    fetch(new URL(path, url), {
      ...init,
      headers: { ...credentials, ...Object.fromEntries(new Headers(init?.headers)) },
    });
  return {
    trpc: createTRPCClient<AppRouter>({
      links: [httpLink({ url: `${url}/trpc`, headers: credentials, methodOverride: "POST" })],
    }),
    fetch: send,
    async rest(method, path, body, headers) {
      const isJson = body !== undefined && !(body instanceof FormData);
      const response = await send(path, {
        method,
        body: body instanceof FormData ? body : JSON.stringify(body),
        headers: { ...(isJson && { "content-type": "application/json" }), ...headers },
      });
      const parsed = response.headers.get("content-type")?.includes("json") ? response.json() : response.text();
      return { status: response.status, headers: response.headers, body: await parsed };
    },
    socket(namespace) {
      const socket = io(`${url}${namespace}`, { transports: ["websocket"], extraHeaders: credentials, forceNew: true });
      return new Promise((resolve, reject) => {
        const refuse = (error: Error): void => {
          socket.close();
          reject(error);
        };
        socket.once("connect_error", refuse).once("connect", () => resolve(socket.off("connect_error", refuse)));
      });
    },
  };
}
