import { beforeEach, describe, expect, test, vi } from "vitest";
import type { Run } from "../../../shared/run/run.ts";
import { typedValue } from "../../../shared/variables.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { Runner, statuses } from "../../kernel/testing/runner.ts";
import { agent, numbers, post, review, script, takes } from "../../kernel/testing/stages.ts";
import { send } from "../triggers/testing/senders.ts";

const { server, service, user, runner, model } = await startRig();
const member = await server.addUser("Member");

const PATIENT = { timeout: 30_000, interval: 20 };
const set = (name: string, value: unknown) => runner.call("PUT", `/api/variables/${name}`, { value });
const remove = (name: string) => runner.call("DELETE", `/api/variables/${name}`);
const shows = (id: string, value: string, keys = {}) => ({
  id,
  stage_type: "tool",
  tool: "json_object",
  arguments: { values: { value } },
  artifact_defs: [{ id: "out", format: "json" }],
  ...keys,
});
const runs = (id: string, app_id: string) => ({
  id,
  stage_type: "app",
  app_id,
  artifact_defs: [{ id: "out", format: "json" }],
});
const preview = (run: Run) => runner.call("GET", `/api/app-executions/${run.id}/rerun?start_from_stage=last`);

beforeEach(async () => {
  await runner.call("PUT", "/api/variables", { channel: "#sales", limit: 2, other: true });
});

describe("the workspace's variables", () => {
  test("are replaced whole or changed one by one, with each change in the audit log", async () => {
    const text = '{"big":8412630095517730451,"channel":"#ops","constructor":""}';
    await user.fetch("/api/variables", { method: "PUT", body: text });
    expect(await (await member.fetch("/api/variables")).text()).toBe(text);
    const [entry] = await runner.call("GET", "/api/audit-log");
    expect(entry.changes).toMatchObject({ channel: { from: "#sales", to: "#ops" }, limit: { from: 2, to: null } });

    const change = (previous: unknown) => user.rest("PUT", "/api/variables/channel", { value: "#new", previous });
    expect(await change("#sales")).toMatchObject({ status: 409, body: { message: expect.stringContaining("“#ops”") } });
    expect((await change(null)).status).toBe(409);
    await Promise.all([set("a", 1), set("b", 2), remove("big"), change("#ops")]);
    expect(await runner.call("GET", "/api/variables")).toEqual({ a: 1, b: 2, channel: "#new", constructor: "" });
  });

  test.each([
    [{ "base url": "x" }, "starts with a letter"],
    [{ list: [] }, "a text, a number"],
    [{ none: null }, "a text, a number"],
    [{ nul: "a\0" }, "NUL"],
    [{ long: "x".repeat(10_001) }, "10,000"],
    [Object.fromEntries(Array.from({ length: 501 }, (_, index) => [`v${index}`, 1])), "up to 500"],
  ])("refuse what they cannot hold, and stay as they were (%#)", async (variables, cause) => {
    const { status, body } = await user.rest("PUT", "/api/variables", variables);
    expect([status, JSON.stringify(body)]).toEqual([422, expect.stringContaining(cause)]);
    expect((await runner.call("GET", "/api/variables")).channel).toBe("#sales");
  });

  test("count an older version as a use for as long as a stage pins it", async () => {
    await set("old", 1);
    const child = await runner.save([script("read", "ctx.vars.old")]);
    await runner.update(child, [script("read", "1")]);
    const parent = await runner.save([{ ...runs("child", child), app_version: 1 }]);
    expect(await runner.call("GET", "/api/variable-uses")).toMatchObject([{ name: "old", apps: [{ id: child }] }]);
    await runner.update(parent, [runs("child", child)]);
    expect(await runner.call("GET", "/api/variable-uses")).toEqual([]);
  });

  test("list the Apps that use each, and only count the private ones", async () => {
    await Promise.all([set("listed", 1), set("gone", 1)]);
    const id = await runner.save([script("read", "ctx.vars.listed")], { name: "Mine" });
    await new Runner(member).save([script("read", "[ctx.vars.listed, ctx.vars.gone]")], { name: "Theirs" });
    await user.trpc.triggers.create.mutate({ app_id: id, kind: "webhook", when: "vars.listed" });
    await remove("gone");
    expect(await runner.call("GET", "/api/variable-uses")).toEqual([
      { name: "listed", apps: [{ id, name: "Mine", parts: ["stages", "trigger"] }], other_apps: 1 },
    ]);
  });
});

describe("a run", () => {
  test("reads them in templates, conditions, formulas and scripts", async () => {
    model.script(({ prompt }) => /Say (.*)\./.exec(prompt)?.[1] ?? "");
    const filter = { stage_type: "tool", tool: "table_filter", arguments: { condition: "item.n > vars.limit" } };
    const python = { script_lang: "python", script_code: 'def main(ctx):\n    return {"out": ctx.vars["limit"]}' };
    const run = await runner.saveAndRun([
      numbers("load", 3),
      { id: "over", ...filter, ...takes({ rows: "load.out" }), artifact_defs: [{ id: "out", format: "csv" }] },
      agent("say", { goal: "Say {{upper(vars.channel)}}." }),
      script("named", "ctx.vars.limit + 1", { run_if: "vars.other" }),
      script("any", "Object.keys(ctx.vars)"),
      script("snake", "", python),
      script("never", "1", { run_if: 'vars.channel == "#ops"' }),
    ]);
    const outputs = await Promise.all(["over", "say", "named", "any", "snake"].map((id) => runner.output(run, id)));
    expect(outputs).toEqual(["n\r\n3\r\n", "#SALES", 3, ["channel", "limit", "other"], 2]);
    expect(statuses(run).never).toBe("skipped");
  });

  test("takes a field or a port called vars before them, and then keeps none", async () => {
    const byField = await runner.save([shows("show", "{{vars.channel}}")], {
      input_schema: [{ id: "vars", type: "json" }],
    });
    const byPort = await runner.save([
      script("make", '({ channel: "port" })'),
      shows("show", "{{vars.channel}}", takes({ vars: "make.out" })),
    ]);
    const [field, port] = [
      await runner.run(byField, { input: { vars: { channel: "field" } } }),
      await runner.run(byPort),
    ];
    expect([await runner.output(field, "show"), await runner.output(port, "show")]).toEqual([
      { value: "field" },
      { value: "port" },
    ]);
    const kept = await server.db.selectFrom("runs").select("vars").where("id", "in", [field.id, port.id]).execute();
    expect(kept).toEqual([{ vars: null }, { vars: null }]);
  });

  test("takes one as the start of an address, and any other in it as text", async () => {
    const { url, received } = service.route();
    await set("base", url);
    const app = await runner.save([post("send", "{{vars.base}}?to={{vars.channel}}")]);
    const run = await runner.run(app);
    expect([run.status, received.length]).toEqual(["completed", 1]);
    expect(JSON.stringify(await runner.effects(run))).toContain(`${url}?to=%23sales`);
    await set("base", "https://");
    expect((await runner.run(app)).error?.message).toContain(
      "The variable base is “https://”, which is not an address",
    );
  });

  test("keeps its values through a wait, and hands them to the Apps that it runs", async () => {
    const child = await runner.save([script("read", "ctx.vars.limit")]);
    const after = { after: ["look"] };
    const waiting = await runner.saveAndRun([
      review("look"),
      script("own", "ctx.vars.channel", after),
      { ...runs("child", child), ...after },
    ]);
    await runner.call("PUT", "/api/variables", { channel: "#ops" });
    const run = await runner.answer(waiting, "approved");
    expect([await runner.output(run, "own"), await runner.output(run, "child")]).toEqual(["#sales", 2]);
  });

  test("fails before any stage when it, or an App below it, lacks one", async () => {
    const child = await runner.save([script("first", "1"), script("read", "ctx.vars.limit")], { name: "Child" });
    const parent = await runner.save([script("first", "1"), runs("child", child)]);
    await remove("limit");
    for (const app of [child, parent]) {
      const run = await runner.run(app);
      expect(run.error).toMatchObject({ code: "variable_missing", message: expect.stringContaining("“limit”") });
      expect(run.artifacts).toEqual([]);
    }
  });

  test("fails where a script works out a name that is missing", async () => {
    const run = await runner.saveAndRun([script("read", 'ctx.vars["no" + "ne"]')]);
    expect(run.error?.message).toContain('The workspace has no variable "none"');
  });
});

test.each([
  shows("read", "{{vars.chanel}}"),
  script("read", "1", { run_if: "vars.chanel" }),
  script("read", "", { script_code: "export default ({ vars: { chanel } }) => ({ out: chanel });" }),
])("a missing one stops a save, with the nearest name (%#)", async (stage) => {
  const { status, body } = await user.rest("POST", "/api/apps", { name: "Typo", stages: [stage] });
  expect([status, body.issues]).toMatchObject([
    422,
    [{ message: expect.stringMatching(/`chanel`.*Did you mean `channel`/) }],
  ]);
});

test("a version that lacks one cannot go live", async () => {
  const id = await runner.save([script("read", "ctx.vars.limit")]);
  await runner.update(id, [script("read", "1")]);
  await remove("limit");
  const { status, body } = await user.rest("PUT", `/api/apps/${id}/live`, { version: 1 });
  expect([status, JSON.stringify(body)]).toEqual([422, expect.stringContaining("`limit`")]);
});

describe("reuse", () => {
  test("keeps a stage, a skip or a child run only while the variables that it read are the same", async () => {
    const child = await runner.save([script("main", "1"), script("maybe", "2", { run_if: "vars.limit > 5" })]);
    const run = await runner.saveAndRun([
      script("read", "ctx.vars.channel", takes()),
      script("skip", "1", { run_if: 'vars.channel == "#ops"', ...takes() }),
      { ...runs("child", child), ...takes() },
      script("last", "1", takes()),
    ]);
    await set("other", false);
    expect((await preview(run)).reused).toEqual(expect.arrayContaining(["read", "child"]));
    await Promise.all([set("channel", "#ops"), set("limit", 9)]);
    expect((await preview(run)).reasons).toEqual([
      { stage_id: "read", message: "A variable that it reads has changed." },
      { stage_id: "child", message: expect.stringContaining("variable") },
    ]);
    const again = await runner.rerun(run, { start_from_stage: "last" });
    const outputs = await Promise.all(["read", "skip", "child"].map((id) => runner.output(again, id)));
    expect(outputs).toEqual(["#ops", 1, 2]);
  });

  test("in Test stage makes what is upstream anew after a change", async () => {
    const app = await runner.save([script("read", "ctx.vars.channel"), script("last", "ctx.artifacts.out")]);
    await runner.run(app, { is_test: true });
    const tested = () => runner.run(app, { is_test: true, only_stage: "last" });
    expect(statuses(await tested()).read).toBe("reused");
    await set("channel", "#ops");
    expect(await runner.output(await tested(), "last")).toBe("#ops");
  });

  test("in checks ends with a change, and a check's condition reads them too", async () => {
    const checks = [
      { artifact: "read.out", kind: "contains", value: "#sales" },
      { artifact: "read.out", kind: "condition", value: "out == vars.channel && vars.limit == 2" },
    ];
    const app = await runner.save([script("read", "ctx.vars.channel")], { examples: [{ id: "one", checks }] });
    const check = () => runner.call("POST", `/api/apps/${app}/checks/run?wait=50`);
    expect(await check()).toMatchObject({ passed: 2, failed: 0 });
    await set("channel", "#ops");
    expect((await check()).results).toMatchObject([{ checks: [{ passed: false }, { passed: true }] }]);
  });
});

test("a trigger filters and maps with them, and keeps an event until a missing one is back", async () => {
  const app_id = await runner.save([script("idle", "1")], { input_schema: [{ id: "note", type: "text" }] });
  const settings = {
    app_id,
    kind: "webhook",
    when: "event.body.n > vars.limit",
    input: { note: "{{vars.channel}} {{event.body.n}}" },
  };
  expect((await user.rest("POST", "/api/triggers", { ...settings, when: "vars.limt" })).body.message).toContain(
    "`limit`",
  );
  const { id, url } = await runner.call("POST", "/api/triggers", settings);
  const outcomes = async () => (await user.trpc.triggers.events.query({ id })).items.map(({ outcome }) => outcome);
  await remove("channel");
  for (const n of [1, 3]) await send(url, JSON.stringify({ n }));
  expect(await outcomes()).toEqual(["kept", "filtered"]);
  await set("channel", "#ops");
  await vi.waitFor(async () => expect(await outcomes()).toEqual(["started", "filtered"]), PATIENT);
  const [run] = await runner.call("GET", `/api/app-executions?app_id=${app_id}`);
  expect((await runner.read(run)).input).toEqual({ note: "#ops 3" });
});

test("a webhook's body has the values that its run had", async () => {
  const { url, received } = service.route();
  const app_id = await runner.save([review("look", { human_message: "For {{vars.channel}}" })]);
  await user.trpc.webhooks.create.mutate({ app_id, url, body: { to: "{{vars.channel}}", most: "{{vars.limit}}" } });
  const waiting = await runner.run(app_id);
  await set("channel", "#ops");
  await runner.answer(waiting, "approved");
  await vi.waitFor(
    () => expect(received.map(({ body }) => JSON.parse(body))).toEqual([{ to: "#sales", most: 2 }]),
    PATIENT,
  );
});

test("one that only a check names is listed, warned of when it is gone, and asked for by an import", async () => {
  await set("wanted", 1);
  const checks = [{ artifact: "read.out", kind: "condition", value: "out == vars.wanted" }];
  const id = await runner.save([script("read", "1")], { examples: [{ id: "one", checks }] });
  const uses = await user.trpc.variables.uses.query();
  expect(uses.find(({ name }) => name === "wanted")?.apps).toMatchObject([{ id, parts: ["checks"] }]);
  await remove("wanted");
  expect((await runner.run(id)).status).toBe("completed");
  const file = await runner.call("GET", `/api/apps/${id}/export`);
  expect(await runner.call("POST", "/api/apps/check", file)).toMatchObject({
    needs: [{ kind: "variable", id: "wanted" }],
    warnings: [{ code: "unknown_variable" }],
  });
  expect((await runner.call("POST", "/api/apps/import", { ...file, variables: { wanted: 1 } })).warnings).toEqual([]);
});

test("one in a form's condition or a trigger's source is refused, and never taken as text", async () => {
  const app_id = await runner.save([script("idle", "1")]);
  const input_schema = [{ id: "note", type: "text", show_if: "vars.other" }];
  const poll = { tool: "slack_read_messages", arguments: { channel: "{{ vars.channel }}" } };
  for (const [path, body] of [
    ["/api/apps", { name: "Form", input_schema, stages: [] }],
    ["/api/triggers", { app_id, kind: "feed", config: { url: `${service.route().url}?c={{vars.channel}}` } }],
    ["/api/triggers", { app_id, kind: "poll", config: poll }],
  ] as const)
    expect(JSON.stringify((await user.rest("POST", path, body)).body)).toMatch(/cannot read .*variables/);
});

test("what is typed for an import is a number or a yes or no only where nothing is lost", () => {
  const typed = ["12.5", "false", "007", "1.10", "8412630095517730451", "", "Infinity", '"5"'].map(typedValue);
  expect(typed).toEqual([12.5, false, "007", "1.10", "8412630095517730451", "", "Infinity", "5"]);
});
