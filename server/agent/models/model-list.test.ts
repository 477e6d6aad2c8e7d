import { expect, test } from "vitest";
import { type LoopbackServer, type Respond, startLoopbackServer } from "../../tools/testing/loopback-server.ts";
import type { Endpoint } from "./client.ts";
import { ModelClient } from "./client.ts";
import { listModels } from "./model-list.ts";

const KEY = "sk-test-0123456789";
const AZURE = "https://example.openai.azure.com/openai/v1";
const ANTHROPIC = "https://api.anthropic.com/v1";

function listing(data: object[]): Respond {
  return (_, response) => response.setHeader("content-type", "application/json").end(JSON.stringify({ data }));
}

/** Lists as for the provider at `baseUrl`, through a client that reaches only `server`. */
function list(baseUrl: string, server: LoopbackServer): Promise<string[] | null> {
  const endpoint: Endpoint = { name: "Cloud", baseUrl, protocol: "chat", apiKey: KEY };
  const client = new ModelClient({ ...endpoint, baseUrl: server.url + new URL(baseUrl).pathname });
  return listModels(client, endpoint, new AbortController().signal);
}

test("Anthropic's list is asked for in its own way, and whole", async () => {
  const server = await startLoopbackServer(listing([{ type: "model", id: "claude-opus-4-7" }]));
  expect(await list(ANTHROPIC, server)).toEqual(["claude-opus-4-7"]);
  expect(server.requests).toMatchObject([
    { url: "/v1/models?limit=1000", headers: { "x-api-key": KEY, "anthropic-version": "2023-06-01" } },
  ]);
  expect(server.requests[0]?.headers).not.toHaveProperty("authorization");
});

test("Azure's deployments are listed in place of its catalogue", async () => {
  const deployments = [
    { id: "search", model: "text-embedding-3-small" },
    { id: "support-desk", model: "gpt-5.4-mini" },
  ];
  const server = await startLoopbackServer(listing(deployments));
  expect(await list(AZURE, server)).toEqual(["support-desk"]);
  expect(server.requests).toMatchObject([
    { url: "/openai/deployments?api-version=2023-03-15-preview", headers: { "api-key": KEY } },
  ]);
});

test("no deployment's name is guessed when Azure lists none", async () => {
  const server = await startLoopbackServer((_, response) => response.writeHead(404).end());
  await expect(list(AZURE, server)).rejects.toThrow(/enter the deployment's name/);
});

test.each([AZURE, ANTHROPIC])("the key for %s does not follow a redirect", async (baseUrl) => {
  const other = await startLoopbackServer(listing([{ id: "any" }]));
  const server = await startLoopbackServer((_, response) => response.writeHead(302, { location: other.url }).end());
  await expect(list(baseUrl, server)).rejects.toThrow(/302/);
  expect(other.requests).toEqual([]);
});

test("Gemini's names lose their prefix, and a local server's paths keep it", async () => {
  const ids = ["models/gemini-embedding-001", "models/gemini-2.5-flash", "models/veo-3.0-generate-001", "models/aqa"];
  const server = await startLoopbackServer(listing(ids.map((id) => ({ id }))));
  expect(await list("https://generativelanguage.googleapis.com/v1beta/openai", server)).toEqual(["gemini-2.5-flash"]);
  expect(await list(`${server.url}/v1`, server)).toEqual(["models/gemini-2.5-flash"]);
});

test("a model that Mistral says is not for chat is left out", async () => {
  const models = [
    { id: "mistral-ocr-latest", capabilities: { completion_chat: false } },
    { id: "mistral-small-latest", capabilities: { completion_chat: true } },
  ];
  const server = await startLoopbackServer(listing(models));
  expect(await list(`${server.url}/v1`, server)).toEqual(["mistral-small-latest"]);
});
