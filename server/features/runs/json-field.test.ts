import { expect, test } from "vitest";
import type { JsonObject } from "../../../shared/json.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { script } from "../../kernel/testing/stages.ts";

const { runner, user, service } = await startRig();

const ID = "1234567890123456789";
const ORDER = {
  type: "object",
  required: ["order"],
  properties: { order: { type: "object", properties: { id: { type: "string" } } }, items: { type: "array" } },
};
const form = (keys: object = {}) => ({ input_schema: [{ id: "payload", type: "json", ...keys }] });
const ECHO = script("echo", "({ got: ctx.input.payload ?? 'nothing' })");
const [anything, orders] = [
  await runner.save([ECHO], form({ required: true })),
  await runner.save([ECHO], form({ schema: ORDER })),
];

test.each([
  ["text"],
  [" "],
  [0],
  [false],
  [[]],
  [{}],
  [{ from: "", to: "" }],
  [{ toString: 1, z: [null], a: "{{x}}" }],
])("%j is an answer, to a run and to its re-run", async (payload) => {
  const run = await runner.run(anything, { input: { payload } });
  expect([run.input, await runner.output(run, "echo")]).toEqual([{ payload }, { got: payload }]);
  expect((await runner.rerun(run)).input).toEqual({ payload });
});

test("null takes the default, and an empty text clears it", async () => {
  const app = await runner.save([ECHO], form({ default: [] }));
  expect((await runner.run(app, { input: { payload: null } })).input).toEqual({ payload: [] });
  expect((await runner.run(app, { input: { payload: "" } })).input).toEqual({});
  expect((await user.rest("POST", `/api/apps/${anything}/run`, { input: {} })).status).toBe(422);
});

test("an answer or a default that breaks the schema is refused by its path, as is a schema that cannot be used", async () => {
  const payload = { order: { id: 7 } };
  const message = expect.stringContaining("does not fit its schema. order.id must be string, got 7.");
  expect(await user.rest("POST", `/api/apps/${orders}/run`, { input: { payload } })).toMatchObject({
    status: 422,
    body: { issues: [{ path: "input.payload", message }] },
  });
  const save = async (keys: object) => (await user.rest("POST", "/api/apps", { name: "A", ...form(keys) })).body;
  expect(await save({ schema: ORDER, default: payload })).toMatchObject({
    issues: [{ path: "input_schema[0].default", message }],
  });
  expect(await save({ schema: { type: "string", pattern: "(" } })).toMatchObject({
    issues: [{ path: "input_schema[0].schema" }],
  });
});

test("a part of an answer goes to a tool, a condition and a child App, with every digit", async () => {
  const child = await runner.save([ECHO], form({ schema: { type: "array" } }));
  const send = { url: `${service.url}/orders`, method: "POST", body: "{{payload.items}}" };
  const inner = (payload: string) => ({
    id: "inner",
    stage_type: "app",
    app_id: child,
    input: { payload },
    artifact_defs: ECHO.artifact_defs,
  });
  const app = await runner.save(
    [
      { id: "send", stage_type: "tool", tool: "http_request", arguments: send, run_if: 'payload.order.id == "a"' },
      inner("{{payload.items}}"),
    ],
    form({ schema: ORDER }),
  );
  const reply = await user.fetch(`/api/apps/${app}/run?wait=50`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: `{"input":{"payload":{"order":{"id":"a"},"items":[{"sku":${ID}}]}}}`,
  });
  const text = await reply.text();
  expect(text).toContain(`{"order":{"id":"a"},"items":[{"sku":${ID}}]}`);
  expect(service.received.map(({ body }) => body)).toEqual([`[{"sku":${ID}}]`]);
  const made = JSON.parse(text).artifacts.find(({ stage_id }: { stage_id: string }) => stage_id === "inner");
  expect(await (await user.fetch(`/api/artifacts/${made.id}/download`)).text()).toContain(ID);

  const misfit = await runner.run(await runner.save([inner("{{payload}}")], form()), { input: { payload: {} } });
  expect(misfit.error?.message).toContain("Payload does not fit its schema. The value must be array");
});

test("a title is made of the answer's values, without its credentials", async () => {
  const payload = { apiKey: "abc", headers: { Authorization: "Bearer x" }, order: { id: "A-7" }, tags: ["new"] };
  expect((await runner.run(orders, { input: { payload } })).title).toBe("id: A-7, tags: new");
});

test("a posted form's text is read as JSON", async () => {
  const { url } = await user.trpc.incoming.save.mutate({ app_id: anything });
  const post = async (payload: string) =>
    (await fetch(`${url}?wait=50`, { method: "POST", body: new URLSearchParams({ payload }) })).json();
  expect(await post('{"a": [1]}')).toMatchObject({ input: { payload: { a: [1] } } });
  expect(JSON.stringify(await post('{"a" 1}'))).toContain(
    "Payload must be valid JSON. Line 1, column 6: a colon is missing.",
  );
});

test("a run is kept as an example, which fills the form again", async () => {
  const payload = { name: "not a file", text: "x", more: [0] };
  const run = await runner.run(anything, { input: { payload } });
  const { id } = await user.trpc.examples.save.mutate({ execution_id: run.id, name: "Kept" });
  expect(await user.trpc.examples.fill.mutate({ app_id: anything, version: 1, uid: id })).toEqual({ payload });
});

test("a schedule's answer is checked when it is saved, and goes to each run as it is", async () => {
  const create = (payload: JsonObject) =>
    user.trpc.schedules.create.mutate({ app_id: orders, every_minutes: 60, input: { payload } });
  await expect(create({})).rejects.toThrow('lacks the property "order"');
  const payload = { order: {}, dynamic: "today" };
  const run = await user.trpc.schedules.run.mutate({ id: (await create(payload)).id, wait: 50 });
  expect(run.input).toEqual({ payload });
});
