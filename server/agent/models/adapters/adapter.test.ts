import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { afterAll, expect, test } from "vitest";
import { z } from "zod";
import type { Reply } from "../../../../e2e/scripted-model/reply.ts";
import type { Script } from "../../../../e2e/scripted-model/scripted-model.ts";
import { Runner } from "../../../kernel/testing/runner.ts";
import { startAgentBench } from "../../../kinds/agent/testing/agent-bench.ts";
import { overHttp } from "../../../tools/testing/mcp-stand-ins.ts";
import { startStandIn } from "../../../tools/testing/stand-in.ts";

const NAMES = Array.from({ length: 200 }, (_, shelf) => `store_shelf${shelf}`);
const STAGE = { skills: ["store"] };

function store(): McpServer {
  const server = new McpServer({ name: "store", version: "1" });
  for (const shelf of NAMES.keys()) {
    const tool = { inputSchema: { item: z.string() }, annotations: { readOnlyHint: true } };
    server.registerTool(`shelf${shelf}`, tool, ({ item }) => ({
      content: [{ type: "text", text: `${item} is on shelf ${shelf}` }],
    }));
  }
  return server;
}

const outside = await startStandIn();
outside.on("/store", overHttp(store));
const bench = await startAgentBench({ STAGECRAFT_ALLOW_HOSTS: outside.host });
afterAll(bench.close);
const runner = new Runner(bench.user);
const definition = { id: "store", description: "A store.", server: { transport: "http", url: `${outside.url}/store` } };
const tools = await runner.call("POST", "/api/skills/server-tools", { definition, secrets: {} });
await runner.call("POST", "/api/skills", { definition: { ...definition, tools }, secrets: {} });

/** Refuses too many tools as OpenAI does, and otherwise makes one call through the dispatching tool. */
function dispatching(written: object | string): Script {
  return ({ tools, toolResults }): Reply => {
    const message = "Invalid 'tools': array too long. Expected an array with maximum length 128.";
    if (tools.length > 128) return { status: 400, error: { message, param: "tools" } };
    return toolResults.at(-1) ?? { calls: [{ name: "call_listed_tool", arguments: written }] };
  };
}

const LISTED_CALL = { name: "store_shelf150", arguments: '{"item":"Tea"}' };

test.each(["chat", "responses"] as const)("a stage reaches each of 200 tools over %s", async (protocol) => {
  const work = await bench.run(dispatching(LISTED_CALL), { protocol, stage: STAGE });
  expect(await work.artifact()).toContain("Tea is on shelf 150");
  expect(await work.traced("tool")).toMatchObject([{ tool: "store_shelf150", arguments: { item: "Tea" } }]);

  const [first, second] = work.model.requests;
  expect(first?.tools).toHaveLength(128);
  expect(first?.tools).toEqual(expect.arrayContaining(["write_artifact", "read_artifact", "ask_user", "give_up"]));
  expect(NAMES.filter((name) => first?.tools.includes(name) === first?.system.includes(`"${name}"`))).toEqual([]);
  const replayed = JSON.stringify({ name: "call_listed_tool", arguments: JSON.stringify(LISTED_CALL) }).slice(1, -1);
  expect(JSON.stringify(second?.body)).toContain(replayed);
});

test.each<[object | string, RegExp]>([
  [{ name: "store_shelf150", arguments: { item: "Tea" } }, /Tea is on shelf 150/],
  [{ name: "store_shelf150", item: "Tea" }, /Tea is on shelf 150/],
  [{ name: "store_shelf150", arguments: '{"item":"Te' }, /not a valid JSON object/],
  ['{"name":"store_shelf150","arguments":"{', /not a valid JSON object/],
  [{ name: "store_attic", arguments: "{}" }, /no tool called "store_attic"/],
])("a dispatched call written as %j is run, or sent back with the reason", async (written, result) => {
  const { model } = await bench.run(dispatching(written), { stage: STAGE });
  expect(model.requests[1]?.last).toMatch(result);
});

test("chat is offered every tool, and asks to approve the real one", async () => {
  const { model } = await bench.run(["Ready."]);
  const providers = await bench.user.trpc.models.providers.query();
  const id = providers.find(({ base_url }) => base_url === model.url)?.id ?? "";
  await bench.user.trpc.models.setDefault.mutate({ id });
  model.script(dispatching(LISTED_CALL));
  const chat = await runner.call("POST", "/api/chats", {});
  const { messages } = await runner.call("POST", `/api/chats/${chat.id}/messages?wait=30`, { text: "Where is tea?" });
  expect(messages.at(-1)).toMatchObject({ text: "Call store_shelf150" });
  const [first] = model.requests;
  expect(first?.tools).toContain("start_builder");
  expect(NAMES.filter((name) => first?.tools.includes(name) === first?.system.includes(`"${name}"`))).toEqual([]);
});
