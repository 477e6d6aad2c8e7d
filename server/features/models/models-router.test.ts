import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { chatChunk } from "../../../e2e/scripted-model/chat-stream.ts";
import { type ScriptedModel, startScriptedModel } from "../../../e2e/scripted-model/scripted-model.ts";
import type { Model } from "../../agent/models/model.ts";
import { startTestServer, type TestServer } from "../../entry/http/testing/test-server.ts";
import type { TestUser } from "../../entry/http/testing/test-user.ts";
import { readSettings } from "../../platform/config/settings.ts";
import { startLoopbackServer } from "../../tools/testing/loopback-server.ts";
import { createModels } from "./models.ts";
import { listProviders } from "./providers.ts";

const KEY = "sk-test-0123456789";
let server: TestServer;
let admin: TestUser;
let locked: ScriptedModel;

beforeAll(async () => {
  server = await startTestServer({}, { worker: false });
  admin = await server.addUser("Admin", "admin");
  locked = await startScriptedModel(["OK"], { apiKey: KEY, models: ["text-embedding-3", "small", "large"] });
});
afterEach(() => server.db.deleteFrom("model_providers").execute());
afterAll(() => Promise.all([server.close(), locked.close()]));

function saveLocked(name = "Office"): Promise<{ id: string }> {
  return admin.trpc.models.saveProvider.mutate({ name, base_url: locked.url, api_key: KEY });
}

async function openServer(models?: string[]): Promise<ScriptedModel> {
  const open = await startScriptedModel(["OK"], { models });
  onTestFinished(open.close);
  return open;
}

/** As a worker in another process would, with these environment variables. */
function resolve(choice: { provider?: string; model?: string }, env = {}): Promise<Model> {
  return createModels({ ...server.services, settings: readSettings(env) }).resolve(
    choice,
    new AbortController().signal,
  );
}

describe("providers", () => {
  it("stores a key encrypted, and returns it to nobody", async () => {
    await saveLocked();
    const replies = [await admin.trpc.models.providers.query(), await admin.trpc.models.choices.query()];
    const rows = await server.db.selectFrom("model_providers").selectAll().execute();
    expect(replies[0]).toMatchObject([{ id: "office", has_key: true, is_default: true }]);
    expect(JSON.stringify([replies, rows])).not.toContain(KEY);
  });

  it("keeps the key through a rename, and clears it when the address changes", async () => {
    const { id } = await saveLocked();
    await admin.trpc.models.saveProvider.mutate({ id, name: "Renamed", base_url: `${locked.url}/` });
    expect(await admin.trpc.models.providers.query()).toMatchObject([{ id, name: "Renamed", has_key: true }]);
    await admin.trpc.models.saveProvider.mutate({ id, name: "Renamed", base_url: (await openServer()).url });
    expect(await admin.trpc.models.providers.query()).toMatchObject([{ has_key: false }]);
  });

  it.each([
    [{ base_url: "localhost:11434" }, "base_url", /starts with http/],
    [{ base_url: "https://me:secret@models.example/v1" }, "base_url", /Leave passwords/],
    [{ api_key: "two words" }, "api_key", /no spaces/],
    [{ name: " " }, "name", /Give the provider a name/],
    [{ name: "Office" }, "name", /already a provider/],
    [{ model: "a\u0000b" }, "model", /cannot be stored/],
  ])("refuses %j and says why", async (change, path, message) => {
    await saveLocked();
    const { body } = await admin.rest("POST", "/api/models/providers", {
      name: "New",
      base_url: locked.url,
      ...change,
    });
    expect(body.issues).toEqual([{ path, message: expect.stringMatching(message) }]);
  });

  it("shows a member the names to choose from, and nothing more", async () => {
    const member = await server.addUser();
    expect(await member.trpc.models.status.query()).toEqual({ configured: false });
    await saveLocked();
    expect(await member.trpc.models.status.query()).toEqual({ configured: true });
    expect(await member.trpc.models.choices.query()).toEqual({
      default: { provider: "office", model: "small" },
      providers: [{ id: "office", name: "Office", model: "small", models: ["small", "large"] }],
    });
    const valid = { name: "Mine", base_url: locked.url, model: "small", input_usd: 0, output_usd: 0 };
    const replies = await Promise.all([
      member.rest("GET", "/api/models/providers"),
      member.rest("POST", "/api/models/providers", valid),
      member.rest("POST", "/api/models/providers/office/default", {}),
      member.rest("DELETE", "/api/models/providers/office"),
      member.rest("POST", "/api/models/test", valid),
      member.rest("PUT", "/api/models/prices", valid),
      member.rest("DELETE", "/api/models/prices?model=small"),
    ]);
    expect(replies.map(({ status }) => status)).toEqual(replies.map(() => 403));
  });
});

describe("the connection test", () => {
  it("lists the chat models and has one answer, with the saved key", async () => {
    const { id } = await saveLocked();
    const result = await admin.trpc.models.test.mutate({ id, base_url: locked.url });
    expect(result).toMatchObject({ ok: true, models: ["small", "large"], model: "small" });
  });

  it("tries a named model when the key may not list the models", async () => {
    const limited = await startLoopbackServer(({ url }, response) => {
      if (url !== "/v1/chat/completions") return response.writeHead(403).end();
      return response.end(`data: ${JSON.stringify(chatChunk({ content: "OK" }, "stop"))}\n\n`);
    });
    const base_url = `${limited.url}/v1`;
    expect(await admin.trpc.models.test.mutate({ base_url, model: "named" })).toMatchObject({ ok: true, models: [] });
    expect(await admin.trpc.models.test.mutate({ base_url })).toMatchObject({ ok: false });
  });

  it("does not send a saved key to another address", async () => {
    const [{ id }, other] = await Promise.all([saveLocked(), openServer()]);
    await admin.trpc.models.test.mutate({ id, base_url: other.url });
    expect(other.requests[0]?.headers).not.toHaveProperty("authorization");
  });

  it("names a missing key, a wrong key, a wrong path, an empty server and a stopped one", async () => {
    const test = async (base_url: string, api_key?: string): Promise<string> =>
      (await admin.trpc.models.test.mutate({ base_url, api_key })).message;
    const empty = await openServer([]);
    expect(await test(locked.url)).toMatch(/needs an API key/);
    expect(await test(locked.url, "sk-wrong")).toMatch(/refused the API key/);
    expect(await test(empty.url.replace("/v1", ""))).toMatch(/usually ends in \/v1/);
    expect(await test(empty.url)).toMatch(/lists no model/);
    await empty.close();
    expect(await test(empty.url)).toMatch(/could not be reached at 127\.0\.0\.1:\d+ \(connect ECONNREFUSED/);
  });
});

describe("choosing a model", () => {
  it("fails with model_not_configured when there is no provider, or not the one named", async () => {
    const failure = { code: "model_not_configured", message: expect.stringContaining("Settings → Models") };
    await expect(resolve({})).rejects.toMatchObject(failure);
    await saveLocked();
    await expect(resolve({ provider: "constructor" })).rejects.toMatchObject(failure);
  });

  it("takes the stage's model, else the provider's, else the first chat model that the server lists", async () => {
    const env = { OPENAI_BASE_URL: (await openServer(["nomic-embed-text", "llama"])).url };
    expect((await resolve({ model: "mine" }, { ...env, OPENAI_MODEL: "named" })).name).toBe("mine");
    expect((await resolve({}, { ...env, OPENAI_MODEL: "named" })).name).toBe("named");
    expect((await resolve({}, env)).name).toBe("llama");
  });

  it("prefers the environment's provider until an admin chooses another", async () => {
    const env = { OPENAI_BASE_URL: (await openServer()).url };
    const { id } = await saveLocked();
    expect((await resolve({}, env)).name).toBe("scripted");
    expect((await resolve({ provider: "Office" }, env)).name).toBe("small");
    await admin.trpc.models.setDefault.mutate({ id });
    expect((await resolve({}, env)).name).toBe("small");
    await admin.trpc.models.setDefault.mutate({ id: "environment" });
    expect((await resolve({}, env)).name).toBe("scripted");
  });

  it("uses the Responses API for a key alone, and Chat Completions for a base URL", async () => {
    const list = (env: Record<string, string>): Promise<unknown> =>
      listProviders({ ...server.services, settings: readSettings(env) });
    expect(await list({ OPENAI_API_KEY: KEY })).toMatchObject([{ name: "OpenAI", protocol: "responses" }]);
    expect(await list({ OPENAI_API_KEY: KEY, OPENAI_BASE_URL: locked.url })).toMatchObject([{ protocol: "chat" }]);
  });

  it("follows a price as it is set, changed and removed", async () => {
    await saveLocked();
    for (const input_usd of [1, 0]) {
      await admin.trpc.models.setPrice.mutate({ model: "small", input_usd, output_usd: 2 });
      expect((await resolve({})).price).toMatchObject({ input_usd, output_usd: 2 });
    }
    await admin.trpc.models.removePrice.mutate({ model: "small" });
    expect((await resolve({})).price).toBeNull();
  });
});
