import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { afterEach, expect, it, vi } from "vitest";
import { Hold } from "../../../e2e/scripted-model/hold.ts";
import { startScriptedModel } from "../../../e2e/scripted-model/scripted-model.ts";
import { startLoopbackServer } from "../../tools/testing/loopback-server.ts";
import type { Endpoint } from "./client.ts";
import { createPatientDispatcher, ModelClient } from "./client.ts";
import type { ModelReply, ModelRequest } from "./conversation.ts";
import { createModel } from "./model.ts";

const MINUTE = 60_000;

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

function ask(baseUrl: string, onDelta: ModelRequest["onDelta"] = () => {}): Promise<ModelReply> {
  const endpoint: Endpoint = { name: "Slow", baseUrl, protocol: "chat", apiKey: null };
  const model = createModel(new ModelClient(endpoint, createPatientDispatcher()), endpoint, "scripted", null);
  const { signal } = new AbortController();
  return model.reply({ system: "", messages: [], tools: [], refused: [], signal, onDelta });
}

// This comes first, because undici keeps one timer for all its deadlines, and it has to be a fake one.
it("waits for a server that holds its headers, and then its body, for 14 minutes", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const [headers, body, heard] = [new Hold(), new Hold(), new Hold()];
  const server = await startScriptedModel(() => headers.wait().then(() => ({ text: ["Slow ", body, "but sure."] })));
  const reply = ask(server.url, ({ text }) => text && heard.wait());

  await headers.reached;
  vi.advanceTimersByTime(14 * MINUTE);
  headers.release();
  await Promise.race([heard.reached, reply]);
  vi.advanceTimersByTime(14 * MINUTE);
  body.release();

  expect((await reply).message.text).toBe("Slow but sure.");
  await server.close();
});

it("sends another provider nothing of OpenAI's from the environment", async () => {
  for (const name of ["API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"]) vi.stubEnv(`OPENAI_${name}`, "private");
  const server = await startScriptedModel();
  await ask(server.url);
  expect(server.requests[0]?.headers).not.toHaveProperty("authorization");
  expect(JSON.stringify(server.requests[0]?.headers)).not.toContain("private");
  await server.close();
});

function keyedClient(baseUrl: string): ModelClient {
  return new ModelClient({ name: "Keyed", baseUrl, protocol: "chat", apiKey: "a-test-key" });
}

async function firstEvent(client: ModelClient): Promise<unknown> {
  for await (const event of client.events("/events", { asked: 1 }, new AbortController().signal)) return event;
  return undefined;
}

it("follows a redirect with its body, and leaves the key behind at another origin", async () => {
  const elsewhere = await startLoopbackServer((_, response) => response.end('data: {"n":1}\r\n\r\n'));
  const first = await startLoopbackServer((_, response) => response.writeHead(307, { location: elsewhere.url }).end());
  expect(await firstEvent(keyedClient(first.url))).toEqual({ n: 1 });
  expect(first.requests[0]?.headers.authorization).toBe("Bearer a-test-key");
  expect(elsewhere.requests).toMatchObject([{ method: "POST", body: '{"asked":1}' }]);
  expect(elsewhere.requests[0]?.headers).not.toHaveProperty("authorization");
});

it("uses a connection again although a stream was not read to its end", async () => {
  const sockets = new Set<unknown>();
  const server = await startLoopbackServer((_, response) => {
    sockets.add(response.socket);
    response.end("data: 1\n\ndata: 2\n\n");
  });
  const client = keyedClient(server.url);
  for (let count = 0; count < 3; count++) {
    expect(await firstEvent(client)).toBe(1);
    await setImmediate();
  }
  expect(sockets.size).toBe(1);
});

it("hangs up on a server that goes on after its stream is no longer read", async () => {
  let closed: Promise<unknown> | undefined;
  const server = await startLoopbackServer((_, response) => {
    closed = once(response, "close");
    response.write("data: 1\n\n");
  });
  await firstEvent(keyedClient(server.url));
  await expect(closed).resolves.toEqual([]);
});
