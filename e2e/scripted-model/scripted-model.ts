import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { TRIAL_SYSTEM } from "../../server/agent/models/trials.ts";
import { chatStream } from "./chat-stream.ts";
import { Hold } from "./hold.ts";
import type { RawStream, Reply } from "./reply.ts";
import { type ModelRequest, readRequest } from "./request.ts";
import { responsesStream } from "./responses-stream.ts";
import { counted, listEntry, refusalOf, type Traits, trialReply } from "./traits.ts";

/**
 * A function answers each request, and holds back the headers for as long as it takes. A list answers in order of
 * arrival, and its last reply answers every request after that.
 */
export type Script = ((request: ModelRequest) => Reply | Promise<Reply>) | Reply[];

export interface ScriptedModel {
  /** The base URL, ending in `/v1`. */
  url: string;
  /** All but the trials of what the model can do, which the server answers by itself. */
  requests: ModelRequest[];
  trials: ModelRequest[];
  /** Replaces the script and forgets the requests so far. */
  script(script: Script): void;
  close(): Promise<void>;
}

export interface Options extends Traits {
  /** What `GET /models` lists. */
  models?: string[];
  /** When set, a request without this key is refused. */
  apiKey?: string;
}

const PROTOCOLS = new Map<string | undefined, ModelRequest["protocol"]>([
  ["/v1/chat/completions", "chat"],
  ["/v1/responses", "responses"],
]);

/** A model server for tests, on a free loopback port. It speaks Chat Completions and the Responses API. */
export async function startScriptedModel(first: Script = ["Done."], options: Options = {}): Promise<ScriptedModel> {
  const { models = ["scripted"], apiKey } = options;
  const requests: ModelRequest[] = [];
  const trials: ModelRequest[] = [];
  let script = first;

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { url, headers } = incoming;
    if (apiKey && headers.authorization !== `Bearer ${apiKey}`) {
      const message = `Incorrect API key provided: ${headers.authorization?.replace("Bearer ", "")}.`;
      return sendJson(response, 401, { error: { message, code: "invalid_api_key" } });
    }
    if (url === "/v1/models")
      return sendJson(response, 200, { object: "list", data: models.map((id) => listEntry(id, options)) });
    if (url === "/api/ps" && options.context?.statedBy === "ollama") {
      return sendJson(response, 200, {
        models: models.map((name) => ({ name, context_length: options.context?.tokens })),
      });
    }
    const protocol = PROTOCOLS.get(url);
    if (!protocol) return sendJson(response, 404, { error: { message: `There is nothing at ${url}.` } });

    const closed = new Promise<void>((resolve) => response.on("close", resolve));
    const body = z.record(z.string(), z.unknown()).parse(await json(incoming));
    const request = readRequest({ protocol, body, headers, closed });
    const refusal = refusalOf(request, options);
    if (request.system.startsWith(TRIAL_SYSTEM)) {
      trials.push(request);
      return send(response, refusal ?? counted(trialReply(request, options), request, options), request);
    }
    const arrived = requests.push(request);
    if (refusal) return send(response, refusal, request);
    const reply = Array.isArray(script) ? script[Math.min(arrived, script.length) - 1] : await script(request);
    return send(response, counted(reply ?? "", request, options), request);
  }

  const server = createServer((incoming, response) => {
    serve(incoming, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else sendJson(response, 400, { error: { message: `The test's script failed: ${error}` } });
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = z.object({ port: z.number() }).parse(server.address());

  return {
    url: `http://127.0.0.1:${port}/v1`,
    requests,
    trials,
    script(next: Script): void {
      script = next;
      requests.length = 0;
    },
    async close(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

async function send(response: ServerResponse, reply: Reply, request: ModelRequest): Promise<void> {
  if (typeof reply === "string") return send(response, { text: reply }, request);
  if ("status" in reply) {
    return sendJson(response, reply.status, "body" in reply ? reply.body : { error: reply.error }, reply.headers);
  }
  if ("chunks" in reply) return sendStream(response, reply);
  return sendStream(
    response,
    request.protocol === "chat" ? chatStream(reply, request) : responsesStream(reply, request),
  );
}

function sendJson(response: ServerResponse, status: number, body: object, headers?: Record<string, string>): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

async function sendStream(response: ServerResponse, { chunks, end = "done" }: RawStream): Promise<void> {
  response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
  for (const chunk of chunks) {
    if (chunk instanceof Hold) await chunk.wait();
    else response.write(`${"type" in chunk ? `event: ${chunk.type}\n` : ""}data: ${JSON.stringify(chunk)}\n\n`);
  }
  if (end === "drop") response.write("\n", () => response.destroy());
  else response.end(end === "done" ? "data: [DONE]\n\n" : "");
}
