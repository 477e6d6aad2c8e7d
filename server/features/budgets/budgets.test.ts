import { afterEach, beforeEach, expect, test } from "vitest";
import { startRig } from "../../kernel/testing/rig.ts";
import { Runner, statuses } from "../../kernel/testing/runner.ts";
import { agent, numbers, takes } from "../../kernel/testing/stages.ts";

const { runner, server, model, user, service } = await startRig();
await user.trpc.models.setPrice.mutate({ model: "scripted", input_usd: 0, output_usd: 5000 });

/** Costs $0.25. */
const usage = { input: 150, output: 50 };
const twoStages = [agent("first"), agent("second", { artifact_defs: [{ id: "reply", format: "markdown" }] })];
const setBudget = (scope: string, subject_id: string | null, limit_usd: number) =>
  runner.call("PUT", "/api/budgets", { scope, subject_id, limit_usd });

beforeEach(() => model.script([{ text: "A note.", usage }]));
afterEach(() => server.db.deleteFrom("budgets").execute());

test("tokens and cost add up from step to stage to run", async () => {
  const run = await runner.saveAndRun(twoStages);
  expect(run.stage_logs.map((log) => log.usage.cost_usd)).toEqual([0.25, 0.25]);
  expect(run.usage).toEqual({ input_tokens: 300, output_tokens: 100, cost_usd: 0.5 });
});

test("a stage stops calling the model at its own limit, which retries do not renew", async () => {
  const { url } = service.route();
  model.script(({ turn }) => ({ calls: [{ name: "http_request", arguments: { url: `${url}?page=${turn}` } }], usage }));
  const run = await runner.saveAndRun([agent("search", { skills: ["http"], max_cost_usd: 0.5, retries: 2 })]);
  expect([run.error?.code, model.requests.length]).toEqual(["budget_exceeded", 2]);
});

test("a run's budget covers its children, and an App's own replaces the default", async () => {
  await setBudget("run", null, 0.25);
  const child = await runner.save([agent("write")]);
  const parent = await runner.save([
    agent("first"),
    { id: "child", stage_type: "app", app_id: child, ...takes(), after: ["first"] },
  ]);
  expect((await runner.run(parent)).error).toMatchObject({
    code: "budget_exceeded",
    message: expect.stringContaining("$0.25"),
  });
  await setBudget("run", parent, 1);
  expect((await runner.run(parent)).status).toBe("completed");
});

test("an App's month counts all its runs", async () => {
  const app = await runner.save(twoStages);
  await setBudget("app", app, 0.75);
  await runner.run(app);
  expect(statuses(await runner.run(app))).toEqual({ first: "completed", second: "failed" });
  expect(await runner.call("GET", "/api/budgets")).toMatchObject([
    { subject_name: "Test App", limit_usd: 0.75, spent_usd: 0.75 },
  ]);
});

test("a person's month stops that person alone, even where failed items are skipped", async () => {
  const member = await server.addUser();
  await setBudget("person", member.actor.id, 0.25);
  const stages = [
    numbers("load", 3),
    agent("write", { ...takes({ rows: "load.out" }), for_each: { over: "rows", concurrency: 1, on_error: "skip" } }),
  ];
  expect((await new Runner(member).saveAndRun(stages)).error?.code).toBe("budget_exceeded");
  expect((await runner.saveAndRun(stages)).status).toBe("completed");
  expect(
    (await member.rest("PUT", "/api/budgets", { scope: "person", subject_id: member.actor.id, limit_usd: null }))
      .status,
  ).toBe(403);
});

test("a model with no price is not called under a budget", async () => {
  const run = await runner.saveAndRun([agent("write", { model: "unpriced", max_cost_usd: 1 })]);
  expect([run.error?.message, model.requests]).toEqual([expect.stringContaining("no price"), []]);
});
