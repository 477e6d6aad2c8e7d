import { expect, test } from "vitest";
import { startRig } from "../testing/rig.ts";
import { Runner } from "../testing/runner.ts";
import { agent, numbers, post, review, script, takes } from "../testing/stages.ts";

const { runner, service, server, model } = await startRig();

const callApp = (app_id: string, keys = {}) => ({
  id: "child",
  stage_type: "app",
  app_id,
  artifact_defs: [{ id: "out", format: "json" }],
  ...keys,
});
const childrenOf = async (appId: string) => runner.call("GET", `/api/app-executions?app_id=${appId}`);

test("a child gets typed input and a port as its file, and the two runs link to each other", async () => {
  const input_schema = [
    { id: "factor", type: "number" },
    { id: "rows", type: "file", format: "csv", required: true, columns: [{ name: "n", type: "number" }] },
  ];
  const child = await runner.save(
    [script("sum", "ctx.artifacts.rows.reduce((sum, { n }) => sum + n, 0) * ctx.input.factor")],
    { input_schema },
  );
  const stages = [
    numbers("load", 3),
    callApp(child, { ...takes({ rows: "load.out" }), input: { factor: "{{times}}" } }),
  ];
  const run = await runner.run(await runner.save(stages, { input_schema: [{ id: "times", type: "number" }] }), {
    input: { times: 2 },
  });
  expect(await runner.output(run, "child")).toBe(12);

  const [childRun] = await childrenOf(child);
  expect(childRun.parent_execution_id).toBe(run.id);
  expect(await runner.trace(run)).toContainEqual(
    expect.objectContaining({ kind: "child_run", execution_id: childRun.id }),
  );
  expect(await runner.output(await runner.rerun(childRun), "sum")).toBe(12);
});

test("a child's gate shows on its parent, and its usage adds to the parent's", async () => {
  model.script([{ text: "A note.", usage: { input: 30, output: 12 } }]);
  const child = await runner.save([agent("write"), review("check"), script("last", "ctx.artifacts.note")]);
  const run = await runner.answer(await runner.saveAndRun([callApp(child)]), "approved");
  expect([await runner.output(run, "child"), run.usage]).toEqual([
    "A note.",
    { input_tokens: 30, output_tokens: 12, cost_usd: null },
  ]);
});

test("cancel is passed down, and a child cancelled by itself fails its parent", async () => {
  const child = await runner.save([script("load", "1"), review("check"), script("last", "1")]);
  const parent = await runner.save([callApp(await runner.save([callApp(child)]))]);
  const cancelled = await runner.cancel(await runner.run(parent));
  expect([cancelled.gates[0]?.status, (await childrenOf(child))[0].status]).toEqual(["cancelled", "cancelled"]);

  const run = await runner.run(parent);
  await runner.cancel((await childrenOf(child))[0]);
  expect((await runner.wait(run)).error?.code).toBe("child_run_failed");
});

test("a retry and a re-run take the child up where it stopped, so its write happens once", async () => {
  const route = service.route();
  const flaky = service.route((_request, count) => ({ status: count < 3 ? 500 : 200 }));
  const child = await runner.save([
    post("send", route.url),
    post("look", "", { arguments: { url: flaky.url }, artifact_defs: [{ id: "out", format: "json" }] }),
  ]);
  const failed = await runner.saveAndRun([callApp(child, { retries: 1 })]);
  expect([failed.error?.code, flaky.received.length]).toEqual(["tool_error", 2]);
  const rerun = await runner.rerun(failed, { start_from_stage: "child" });
  expect([rerun.status, route.received.length]).toEqual(["completed", 1]);
  expect(await runner.effects(rerun)).toMatchObject([{ stage_id: "child", inherited: true }]);
});

test("a dry run stays dry in its children, one for each row", async () => {
  const route = service.route();
  const child = await runner.save([post("send", route.url), script("last", "ctx.input.n")], {
    input_schema: [{ id: "n", type: "number" }],
  });
  const loop = {
    ...takes({ rows: "load.out" }),
    for_each: { over: "rows", concurrency: 2 },
    input: { n: "{{item.n}}" },
  };
  const run = await runner.saveAndRun([numbers("load", 5), callApp(child, loop)], { dry_run: true });
  expect([await runner.output(run, "child"), route.received]).toEqual([[1, 2, 3, 4, 5], []]);
  expect((await runner.effects(run)).map(({ item }) => item).sort()).toEqual([0, 1, 2, 3, 4]);
});

test("recursion is refused", async () => {
  const first = await runner.save([script("last", "1")]);
  const second = await runner.save([callApp(first)]);
  const saved = await runner.client.rest("PUT", `/api/apps/${first}`, { name: "First", stages: [callApp(second)] });
  const message = saved.status === 200 ? (await runner.run(first)).error?.message : JSON.stringify(saved.body);
  expect(message).toMatch(/without end/);
});

test("the child needs the runner's rights, not the author's", async () => {
  const child = await runner.save([script("last", "1")]);
  const parent = await runner.save([callApp(child)]);
  await runner.call("PUT", `/api/apps/${parent}/access`, { visibility: "team" });
  const teammate = new Runner(await server.addUser());
  expect((await teammate.run(parent)).error).toMatchObject({
    code: "child_run_failed",
    message: expect.stringContaining("not shared"),
  });
  await runner.call("PUT", `/api/apps/${child}/access`, { visibility: "team" });
  expect((await teammate.run(parent)).status).toBe("completed");
});

test("the stage's time limit holds for its child", async () => {
  const child = await runner.save([script("spin", "(() => { for (;;); })()")]);
  expect((await runner.saveAndRun([callApp(child, { timeout_ms: 1500 })])).error?.code).toBe("stage_timeout");
});
