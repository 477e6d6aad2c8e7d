import { afterEach, expect, test } from "vitest";
import { startRig } from "../../kernel/testing/rig.ts";
import { numbers, script, takes } from "../../kernel/testing/stages.ts";
import { startStandIn } from "../../tools/testing/stand-in.ts";

const { runner, server, model, user } = await startRig();
const outside = await startStandIn();
const { skillSettings, models, budgets } = user.trpc;
const { id: provider } = await models.saveProvider.mutate({ name: "Paid", base_url: `${outside.url}/v1`, model: "m" });

afterEach(() => server.db.deleteFrom("budgets").execute());

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const tavily = (fee_usd?: number) => ({
  setting: { engine: "tavily" as const, base_url: outside.url, fee_usd },
  api_key: "tavily-key",
});
const finding = () => outside.on("/search", () => ({ body: { results: [] } }));
const limitRuns = (limit_usd: number) => budgets.set.mutate({ scope: "run", limit_usd });
const calling = (tool: string, args: object, keys = {}) => ({
  id: "call",
  stage_type: "tool",
  tool,
  arguments: args,
  artifact_defs: [{ id: "out", format: tool === "web_search" ? "json" : "image" }],
  ...keys,
});
const SEARCH = calling("web_search", { query: "rain" });

test("a fee for each search counts, and searches side by side stop at the budget", async () => {
  await skillSettings.setSearch.mutate(tavily(0.25));
  finding();
  expect((await runner.saveAndRun([SEARCH])).usage.cost_usd).toBe(0.25);
  await limitRuns(1);
  const asked = finding();
  const each = { ...SEARCH, ...takes({ rows: "load.out" }), for_each: { over: "rows", concurrency: 20 } };
  const run = await runner.saveAndRun([numbers("load", 20), each]);
  expect([run.error?.code, run.usage.cost_usd, asked.length]).toEqual(["budget_exceeded", 1, 4]);
});

test("a search that is refused is free, and one whose answer is lost is not", async () => {
  await skillSettings.setSearch.mutate(tavily(0.25));
  outside.on("/search", () => ({ status: 401 }));
  expect((await runner.saveAndRun([SEARCH])).usage.cost_usd).toBeNull();
  const lost = outside.on("/search", (_asked, response) => void response.destroy());
  expect([(await runner.saveAndRun([SEARCH])).usage.cost_usd, lost.length]).toEqual([0.75, 3]);
});

test("a search that meets a rate limit is waited out, and paid for once", async () => {
  await skillSettings.setSearch.mutate(tavily(0.25));
  await limitRuns(0.25);
  const asked = outside.on("/search", (): object => (asked.length === 1 ? { status: 429 } : { body: { results: [] } }));
  expect(await runner.saveAndRun([SEARCH])).toMatchObject({ status: "completed", usage: { cost_usd: 0.25 } });
});

test("a script cannot catch a spent budget and complete without its searches", async () => {
  await skillSettings.setSearch.mutate(tavily(0.25));
  await limitRuns(0.1);
  const catching = script("look", "ctx.call('web_search', { query: 'rain' }).catch(() => [])", {
    skills: ["web-search"],
  });
  expect((await runner.saveAndRun([catching])).error?.code).toBe("budget_exceeded");
});

test("under a budget, a paid service needs its fee and SearXNG does not", async () => {
  await limitRuns(1);
  const asked = finding();
  await skillSettings.setSearch.mutate(tavily());
  expect([(await runner.saveAndRun([SEARCH])).error?.message, asked]).toEqual([
    expect.stringContaining("no price"),
    [],
  ]);
  await skillSettings.setSearch.mutate({ setting: tavily(0).setting });
  expect((await runner.saveAndRun([SEARCH])).status, "a fee can be entered without the key").toBe("completed");
  await skillSettings.setSearch.mutate({ setting: { engine: "searxng", base_url: outside.url } });
  expect((await runner.saveAndRun([SEARCH])).status).toBe("completed");
});

test("a hosted search costs its tokens and each of its searches, and is limited in both", async () => {
  await models.setPrice.mutate({ model: "finder", input_usd: 1, output_usd: 1 });
  await skillSettings.setSearch.mutate({ setting: { engine: "openai", provider, model: "finder", fee_usd: 0.125 } });
  const output = ["search", "open_page", "search"].map((type) => ({ type: "web_search_call", action: { type } }));
  const usage = { input_tokens: 60_000, output_tokens: 2500 };
  const asked = outside.on("/v1/responses", () => ({ body: { output, usage } }));
  await limitRuns(1);
  expect((await runner.saveAndRun([SEARCH])).usage.cost_usd).toBe(0.3125);
  expect(JSON.parse(asked[0]?.body ?? "")).toMatchObject({ max_output_tokens: 16_384, max_tool_calls: 3 });
});

test("a picture costs its fee, and is not made without room for it", async () => {
  const asked = outside.on("/v1/images", () => ({ body: { data: [{ b64_json: PNG }] } }));
  const draw = () => runner.saveAndRun([calling("generate_image", { prompt: "Rain" })]);
  await limitRuns(0.05);
  await skillSettings.setImage.mutate({ setting: { provider } });
  expect((await draw()).error?.message).toContain("no price");
  await skillSettings.setImage.mutate({ setting: { provider, fee_usd: 0.04 } });
  expect((await draw()).usage.cost_usd).toBe(0.04);
  await limitRuns(0.03);
  expect([(await draw()).error?.code, asked.length]).toEqual(["budget_exceeded", 1]);
});

test("searches in a chat, and the test in Settings, spend from the person's budget", async () => {
  await models.setPrice.mutate({ model: "scripted", input_usd: 0, output_usd: 0 });
  await skillSettings.setSearch.mutate(tavily(0.25));
  const asked = finding();
  const admin = await server.addUser("Other", "admin");
  await budgets.set.mutate({ scope: "person", subject_id: admin.actor.id, limit_usd: 0.6 });
  await admin.trpc.skillSettings.testSearch.mutate(tavily(0.25));
  model.script(({ turn }) => ({ calls: [{ name: "web_search", arguments: { query: `rain ${turn}` } }] }));
  const { id } = await admin.trpc.chats.create.mutate({});
  const { body } = await admin.rest("POST", `/api/chats/${id}/messages?wait=30`, { text: "Look it up." });
  expect([body.usage.cost_usd, body.messages.at(-1).code]).toEqual([0.25, "budget_exceeded"]);
  await expect(admin.trpc.skillSettings.testSearch.mutate(tavily(0.25))).rejects.toThrow("has spent $0.50");
  expect(asked).toHaveLength(2);
});
