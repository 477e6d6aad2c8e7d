import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CallToolResultSchema, type Progress } from "@modelcontextprotocol/sdk/types.js";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { Runner } from "../../kernel/testing/runner.ts";
import { failing, review, script, takes } from "../../kernel/testing/stages.ts";
import { startTestServer } from "../http/testing/test-server.ts";

const server = await startTestServer();
const second = await startTestServer(server.env, { worker: false });
afterAll(async () => {
  await second.close();
  await server.close();
});

const owner = await server.addUser("Owner");
const runner = new Runner(owner);

/** Its requests go to the two servers in turn. */
async function connect(limits: object = {}, query = "") {
  const { token } = await runner.call("POST", "/api/tokens", { name: "Agent", ...limits });
  const client = new Client({ name: "test", version: "1" });
  let turn = 0;
  await client.connect(
    new StreamableHTTPClientTransport(new URL("/mcp", server.url), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
      fetch: (_url, init) => fetch(`${(turn++ % 2 ? second : server).url}/mcp${query}`, init),
    }),
  );
  onTestFinished(() => client.close());
  const tools = async () => (await client.listTools()).tools;

  async function call(name: string, args: Record<string, unknown> = {}, onprogress?: (progress: Progress) => void) {
    const tool = (await tools()).find(({ title }) => title === name)?.name ?? name;
    const result = CallToolResultSchema.parse(
      await client.callTool({ name: tool, arguments: args }, undefined, { onprogress }),
    );
    const texts = result.content.map((block) => (block.type === "text" ? block.text : block.type));
    return { isError: result.isError ?? false, texts, json: texts[0]?.startsWith("{") && JSON.parse(texts[0]) };
  }
  return { tools, call };
}

const FORM = [
  { id: "rows", type: "file", format: "csv", columns: ["name"], required: true },
  { id: "greeting", type: "select", options: ["Hello", "Bye"], default: "Hello", required: true },
  { id: "times", label: "How often", type: "number", min: 0 },
];
const GREET = script("greet", "ctx.input.greeting + ' ' + ctx.artifacts.rows[0].name", takes({ rows: "input.rows" }));
const greeter = await runner.save([GREET], { name: "Grüße senden", input_schema: FORM });

test("an App's tool is its live version, and a save says that it stays so", async () => {
  const form = (id: string) => ({ name: "Held", input_schema: [{ id, type: "text", required: true }] });
  const id = await runner.save([script("say", "ctx.input.old")], form("old"));
  await runner.call("PUT", `/api/apps/${id}/live`, { version: 1 });
  const agent = await connect({ scope: "write", app_id: id });
  const definition = { ...form("fresh"), stages: [script("say", "ctx.input.fresh")] };
  expect((await agent.call("save_app", { app_id: id, definition })).json).toMatchObject({
    version: 2,
    live_version: 1,
  });
  expect((await agent.tools()).find(({ title }) => title === "Held")?.inputSchema.required).toEqual(["old"]);
  expect((await agent.call("Held", { old: "as before" })).texts.join()).toContain("as before");
  await runner.call("DELETE", `/api/apps/${id}`);
});

test("an App is a tool that takes its form, reports progress and returns its results", async () => {
  const agent = await connect({ scope: "run", app_id: greeter });
  const [tool, ...others] = await agent.tools();
  expect(others.map(({ name }) => name)).toEqual(["get_run", "read_artifact", "cancel_run"]);
  expect(tool?.name).toMatch(/^run_gru_e_senden_\w{8}$/);
  expect(tool?.inputSchema).toMatchObject({
    required: ["rows"],
    properties: {
      greeting: { enum: ["Hello", "Bye"], default: "Hello" },
      times: { type: "number", minimum: 0, description: "How often" },
    },
  });
  const progress: Progress[] = [];

  const result = await agent.call("Grüße senden", { rows: { name: "a.csv", text: "name\nWorld\n" } }, (step) =>
    progress.push(step),
  );

  expect(result).toMatchObject({ isError: false, json: { status: "completed" } });
  expect(JSON.parse(result.texts[2] ?? "")).toBe("Hello World");
  expect(progress.at(-1)).toMatchObject({
    progress: 1,
    total: 1,
    message: expect.stringContaining("greet: completed"),
  });
  expect(await agent.call("Grüße senden", { times: -1 })).toMatchObject({
    isError: true,
    texts: [expect.stringMatching(/input\.rows: .*required[\s\S]*at least 0/)],
  });
});

test("a run that outlasts the call, and then waits for a person, is collected later", async () => {
  await runner.save([review("look"), script("after", "'done'", { after: ["look"] })], { name: "Reviewed" });
  const agent = await connect({ scope: "run" }, "?wait=0");
  const { run_id, next } = (await agent.call("Reviewed")).json;
  expect(next).toContain("get_run");

  const waiting = await agent.call("get_run", { run_id, wait: 30 });
  expect(waiting.json).toMatchObject({
    status: "waiting",
    gates: [{ url: expect.stringContaining(`/inbox/${run_id}/`) }],
  });
  await runner.answer(await runner.read({ id: run_id }), "approved");

  expect((await agent.call("get_run", { run_id })).json.status).toBe("completed");
});

test("a failed run is an error, and a long result is read in pages that split no character", async () => {
  await runner.save([failing("break")], { name: "Broken" });
  await runner.save([script("say", "'é'.repeat(30000)")], { name: "Long" });
  const agent = await connect();
  expect(await agent.call("Broken")).toMatchObject({ isError: true, json: { error: { code: "script_error" } } });

  const first = await agent.call("Long");
  const offset = Number(/offset (\d+)/.exec(first.texts[1] ?? "")?.[1]);
  const rest = await agent.call("read_artifact", { artifact_id: first.json.artifacts[0].id, offset });

  expect(JSON.parse(`${first.texts[2]}${rest.texts[1]}`)).toBe("é".repeat(30000));
});

test("a write token validates, saves and edits an App, which becomes a tool", async () => {
  const agent = await connect();
  const { examples } = (await agent.call("get_app_format")).json;
  expect((await agent.call("validate_app", { definition: examples[0] })).json.valid).toBe(true);
  const unwired = { name: "Authored", stages: [script("one", "1", takes({ text: "none.out" }))] };
  expect((await agent.call("validate_app", { definition: unwired })).json.valid).toBe(false);
  expect((await agent.call("save_app", { definition: unwired })).texts[0]).toContain("stages[0].artifact_inputs[0]");

  const saved = (await agent.call("save_app", { definition: { name: "Authored", stages: [script("one", "1")] } })).json;
  const read = (await agent.call("get_app", { app_id: saved.id })).json;
  const edited = (await agent.call("save_app", { definition: { ...read, name: "Renamed" } })).json;

  expect(edited).toMatchObject({ id: saved.id, version: 2 });
  expect((await agent.call("list_apps")).json.apps[0]).toMatchObject({ name: "Renamed" });
  expect((await agent.call(saved.tool)).json).toMatchObject({ app: "Renamed", status: "completed" });
});

test("a token calls nothing past its limits, listed or not", async () => {
  const other = await runner.saveAndRun([script("one", "1")]);
  const otherTool = `run_${other.app_id.slice(-8)}`;
  const [reader, narrow] = [await connect({ scope: "read" }), await connect({ app_id: greeter })];
  expect((await reader.tools()).map(({ name }) => name)).toEqual(["get_run", "read_artifact"]);

  const results = await Promise.all([
    reader.call(otherTool),
    reader.call("save_app", { definition: { name: "New" } }),
    narrow.call(otherTool),
    narrow.call("get_run", { run_id: other.id }),
    narrow.call("read_artifact", { artifact_id: other.artifacts[0]?.id }),
    narrow.call("save_app", { definition: { name: "New" } }),
  ]);

  for (const result of results)
    expect(result).toMatchObject({ isError: true, texts: [expect.stringContaining("token")] });
  expect((await owner.fetch("/mcp")).status).toBe(405);
});

test("a JSON field is an argument with its schema, and takes the value itself", async () => {
  const schema = { type: "array", items: { type: "number" } };
  const input_schema = [{ id: "sizes", type: "json", schema, required: true }];
  const app_id = await runner.save([script("count", "ctx.input.sizes.length + ' sizes'")], {
    name: "Sizes",
    input_schema,
  });
  const agent = await connect({ scope: "run", app_id });
  expect((await agent.tools())[0]?.inputSchema).toMatchObject({ required: ["sizes"], properties: { sizes: schema } });
  expect((await agent.call("Sizes", { sizes: [] })).texts.join()).toContain("0 sizes");
  expect(await agent.call("Sizes", { sizes: ["L"] })).toMatchObject({
    isError: true,
    texts: [expect.stringContaining("[0] must be number")],
  });
});
