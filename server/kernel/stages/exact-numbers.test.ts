import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { ExactNumber, stringifyJson } from "../../../shared/json.ts";
import type { Run } from "../../../shared/run/run.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { startRig } from "../testing/rig.ts";
import { Runner } from "../testing/runner.ts";
import { agent, post, review, script, takes } from "../testing/stages.ts";

const { runner, service, user, model } = await startRig();

const ID = "8412630095517730451";
const PARCEL = `{"parcel":${ID}}`;
const STORED = `{\n  "parcel": ${ID}\n}`;
const schema = { type: "object", properties: { parcel: { type: "integer" } }, required: ["parcel"] };
const json = { "content-type": "application/json" };

async function textOf(run: Run, stageId: string, client = user): Promise<string> {
  const artifact = run.artifacts.find(({ stage_id }) => stage_id === stageId);
  expect(artifact, JSON.stringify(run.error)).toBeDefined();
  return (await client.fetch(`/api/artifacts/${artifact?.id}/download`)).text();
}

async function send(path: string, body: string, headers = {}): Promise<string> {
  return (await user.fetch(path, { method: "POST", body, headers: { ...json, ...headers } })).text();
}

test("a reply's long number reaches the artifact and the next request, through a replay on another worker", async () => {
  const web = await startTestServer({ STAGECRAFT_ALLOW_HOSTS: service.host }, { worker: false });
  onTestFinished(web.close);
  const owner = new Runner(await web.addUser("Owner", "admin"));
  const book = service.route(() => ({ body: Buffer.from(PARCEL) }));
  const label = service.route();
  const slow = service.route((_request, count) => (count === 1 ? "hang" : undefined));
  const next = service.route();
  const code = `{
    const { body } = await ctx.call("http_request", { method: "POST", url: "${book.url}", body: "x" });
    await ctx.call("http_request", { method: "POST", url: "${label.url}", body });
    await ctx.call("http_request", { url: "${slow.url}" });
    return body;
  }`;
  const app = await owner.save([
    script("book", `(async () => ${code})()`, {
      skills: ["http"],
      artifact_defs: [{ id: "out", format: "json", schema }],
    }),
    post("track", "", {
      ...takes({ booked: "book.out" }),
      arguments: { method: "POST", url: `${next.url}?id={{booked.parcel}}`, body: { parcel: "{{booked.parcel}}" } },
    }),
  ]);
  const leaving = await startTestServer(web.env);
  const started = await owner.start(app);
  await expect.poll(() => slow.received.length, { timeout: 60_000 }).toBe(1);
  await leaving.close();
  onTestFinished((await startTestServer(web.env)).close);

  const run = await owner.wait(started);
  expect(await textOf(run, "book", owner.client)).toBe(STORED);
  expect([book.received.length, slow.received.length]).toEqual([1, 2]);
  expect(label.received).toMatchObject([{ body: PARCEL }]);
  expect(next.received).toMatchObject([{ body: PARCEL, path: expect.stringContaining(`?id=${ID}`) }]);
  for (const part of ["effects", "stream"])
    expect(await (await owner.client.fetch(`/api/app-executions/${run.id}/${part}`)).text()).toContain(PARCEL);
});

describe("a form", async () => {
  const input_schema = [
    { id: "parcel", type: "text" },
    { id: "count", type: "number", max: 2 ** 63 },
  ];
  const app = await runner.save([script("echo", "ctx.input.parcel")], { input_schema });

  test.each([ID, "84126"])("takes %s in a text field, as its digits", async (digits) => {
    const run = JSON.parse(await send(`/api/apps/${app}/run?wait=50`, `{"input":{"parcel":${digits}}}`));
    expect(await runner.output(run, "echo")).toBe(digits);
  });

  test("takes one from an MCP client", async () => {
    const params = `{"name":"run_${app.slice(-8)}","arguments":${PARCEL}}`;
    const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`;
    expect(await send("/mcp", call, { accept: "application/json, text/event-stream" })).toContain(`\\"${ID}\\"`);
  });

  test("refuses one in a number field, with the cause", async () => {
    expect(await send(`/api/apps/${app}/run`, `{"input":{"count":${ID}}}`)).toContain("a longer one would be rounded");
  });
});

test.each([0, 200_000])("an uploaded list, with %i spaces, keeps it for each item and in a table", async (spaces) => {
  const form = new FormData();
  form.set("file", new Blob([`[${PARCEL}${" ".repeat(spaces)}]`]), "parcels.json");
  const { id } = await runner.call("POST", "/api/files", form);
  const list = takes({ list: "input.list" });
  const app = await runner.save(
    [
      script("each", "ctx.item.parcel + 1n", { ...list, for_each: { over: "list" } }),
      script("table", "ctx.artifacts.list", { ...list, artifact_defs: [{ id: "out", format: "csv" }] }),
    ],
    { input_schema: [{ id: "list", type: "file", format: "json", schema: { items: schema } }] },
  );
  const run = await runner.run(app, { input: { list: id } });
  expect(await textOf(run, "each")).toBe("[\n  8412630095517730452\n]");
  expect(await textOf(run, "table")).toMatch(new RegExp(`^parcel\\s+${ID}\\s*$`));
});

test("JSON that is nested too deeply to be stored is refused, with the limit", async () => {
  const waiting = await runner.saveAndRun([script("draft", "1"), review("check", takes({ out: "draft.out" }))]);
  const out = `${"[".repeat(6000)}${ID}${"]".repeat(6000)}`;
  await expect(runner.answer(waiting, "approved", { artifacts: { out } })).rejects.toThrow("limit of 1,000 levels");
});

test("a model's arguments and its answer keep it, and so does the reply that the model reads", async () => {
  const route = service.route(() => ({ body: Buffer.from(PARCEL) }));
  model.script([
    { calls: [{ name: "http_request", arguments: `{"method":"POST","url":"${route.url}","body":${PARCEL}}` }] },
    { text: PARCEL },
  ]);
  const artifact_defs = [{ id: "out", format: "json", schema }];
  const run = await runner.saveAndRun([agent("ask", { skills: ["http"], artifact_defs })]);
  expect(await textOf(run, "ask")).toBe(STORED);
  expect(route.received).toMatchObject([{ body: PARCEL }]);
  expect(model.requests[1]?.body.messages.at(-1).content).toContain(PARCEL);
});

test("a reviewer's edit keeps it, into a child App and back", async () => {
  const input_schema = [{ id: "parcel", type: "text" }];
  const child = await runner.save([script("wrap", "{ parcel: BigInt(ctx.input.parcel) }")], { input_schema });
  const waiting = await runner.saveAndRun([
    script("draft", "{ parcel: 1 }"),
    review("check", takes({ out: "draft.out" })),
    {
      id: "child",
      stage_type: "app",
      app_id: child,
      ...takes({ checked: "check.out" }),
      input: { parcel: "{{checked.parcel}}" },
      artifact_defs: [{ id: "out", format: "json" }],
    },
  ]);
  expect(await textOf(await runner.answer(waiting, "approved", { artifacts: { out: PARCEL } }), "child")).toBe(STORED);
});

test("one that is written in an App is sent, exported and shown as it was written", async () => {
  const route = service.route();
  const args = { method: "POST", url: route.url, body: { parcel: new ExactNumber(ID) } };
  const { id } = JSON.parse(
    await send("/api/apps", stringifyJson({ name: "Fixed", stages: [post("send", "", { arguments: args })] })),
  );
  const run = await runner.run(id);
  expect(route.received).toMatchObject([{ body: PARCEL }]);
  expect(await (await user.fetch(`/api/apps/${id}/export`)).text()).toMatch(new RegExp(`"parcel": ?${ID}`));
  expect(await send("/trpc/apps.get", `{"id":"${id}"}`)).toContain(PARCEL);

  const socket = await user.socket("/runs");
  onTestFinished(() => void socket.close());
  const frames: string[] = [];
  socket.io.engine.on("data", (frame) => frames.push(String(frame)));
  await once(socket.emit("watch", { run_id: run.id, after: 0 }, () => {}) as never, "events");
  expect(frames.join()).toContain(PARCEL);
});
