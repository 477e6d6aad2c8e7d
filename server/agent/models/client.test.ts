import { afterEach, expect, it, vi } from "vitest";
import { Hold } from "../../../e2e/scripted-model/hold.ts";
import { startScriptedModel } from "../../../e2e/scripted-model/scripted-model.ts";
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
