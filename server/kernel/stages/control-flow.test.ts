import { expect, test } from "vitest";
import { startRig } from "../testing/rig.ts";
import { statuses } from "../testing/runner.ts";
import { agent, failing, numbers, post, review, script, takes } from "../testing/stages.ts";

const { runner, service, model } = await startRig();

test("branches run side by side, and their join gets both", async () => {
  let bothArrived = () => {};
  const meeting = new Promise<undefined>((resolve) => {
    bothArrived = () => resolve(undefined);
  });
  const route = service.route((_request, count) => {
    if (count === 2) bothArrived();
    return meeting;
  });
  const run = await runner.saveAndRun([
    post("left", route.url, takes()),
    post("right", route.url, takes()),
    script("join", "[ctx.artifacts.a.status, ctx.artifacts.b.status]", takes({ a: "left.reply", b: "right.reply" })),
  ]);
  expect(await runner.output(run, "join")).toEqual([200, 200]);
});

test("a join after one skipped branch runs once, and what required that branch is skipped", async () => {
  const route = service.route();
  const run = await runner.saveAndRun([
    script("score", "({ value: 3 })"),
    script("high", "'high'", { ...takes({ score: "score.out" }), run_if: "score.value >= 7" }),
    script("low", "'low'", { ...takes({ score: "score.out" }), run_if: "score.value < 7" }),
    script("after_high", "1", takes({ high: "high.out" })),
    post("join", route.url, {
      ...takes({ high: "high.out?", low: "low.out?" }),
      arguments: { method: "POST", url: route.url, body: "{{#if high}}{{high}}{{else}}only {{low}}{{/if}}" },
    }),
  ]);
  expect(statuses(run)).toEqual({
    score: "completed",
    high: "skipped",
    low: "completed",
    after_high: "skipped",
    join: "completed",
  });
  expect(route.received.map(({ body }) => body)).toEqual(["only low"]);
});

test("a review whose condition is false passes its ports through", async () => {
  const run = await runner.saveAndRun([
    numbers("load", 2),
    review("check", { ...takes({ rows: "load.out" }), run_if: "rows.length > 5" }),
    script("count", "ctx.artifacts.rows.length", takes({ rows: "check.rows" })),
  ]);
  expect([statuses(run).check, run.gates, await runner.output(run, "count")]).toEqual(["skipped", [], 2]);
});

test("with on_error skip the run goes on, and a later condition sees the failure", async () => {
  const run = await runner.saveAndRun([
    failing("risky", { on_error: "skip" }),
    script("next", "1", takes({ given: "risky.out" })),
    script("fallback", "'plan B'", { ...takes(), after: ["risky"], run_if: "stages.risky.failed" }),
  ]);
  expect([run.status, run.error]).toEqual(["completed", null]);
  expect(statuses(run)).toEqual({ risky: "failed", next: "skipped", fallback: "completed" });
});

test("a failure ends the run, names the stage, and stops the other branch", async () => {
  const run = await runner.saveAndRun([
    script("endless", "new Promise(() => setInterval(() => {}, 100))", takes()),
    failing("broken", takes()),
    script("later", "1", takes({ given: "broken.out" })),
  ]);
  expect(run.error).toEqual({
    code: "script_error",
    stage_id: "broken",
    message: expect.stringContaining("broken on purpose"),
  });
  expect(statuses(run)).toEqual({ endless: "cancelled", broken: "failed", later: "pending" });
});

test("retries make further attempts, and the trace shows each", async () => {
  const route = service.route((_request, count) => ({ status: count < 3 ? 409 : 200 }));
  const run = await runner.saveAndRun([post("send", route.url, { retries: 2 })]);
  const retries = (await runner.trace(run)).filter((entry) => entry.kind === "retry");
  expect([run.status, retries.map(({ attempt, error }) => [attempt, error.code])]).toEqual([
    "completed",
    [
      [2, "tool_error"],
      [3, "tool_error"],
    ],
  ]);
  expect(new Set(route.received.map(({ key }) => key)).size).toBe(1);
});

test("an endless script meets its time limit", async () => {
  const run = await runner.saveAndRun([script("spin", "(() => { for (;;); })()", { timeout_ms: 300 })]);
  expect(run.error).toMatchObject({ code: "stage_timeout", message: expect.stringContaining("0.3 s") });
});

test("a source that declares no columns is checked when the run gets there", async () => {
  const run = await runner.saveAndRun([
    script("load", "[{ name: 'x' }]", { artifact_defs: [{ id: "out", format: "csv" }] }),
    script("mail", "1", { artifact_inputs: [{ id: "rows", from: "load.out", format: "csv", columns: ["email"] }] }),
  ]);
  expect(run.error).toMatchObject({
    code: "artifact_format_mismatch",
    stage_id: "mail",
    message: expect.stringContaining("email"),
  });
});

test("a field reaches the prompt byte for byte, and 0 is an answer", async () => {
  model.script(["Noted."]);
  const input_schema = [
    { id: "topic", type: "text" },
    { id: "cap", type: "number", required: true, default: 10 },
  ];
  const app = await runner.save([agent("write", { goal: "Write about {{topic}} for at most {{cap}} euros." })], {
    input_schema,
  });
  const run = await runner.run(app, { input: { topic: "$& R&D <b> {{cap}}", cap: 0 } });
  const goal = "Write about $& R&D <b> {{cap}} for at most 0 euros.";
  expect(run.stage_logs[0]?.goal_expanded).toBe(goal);
  expect(model.requests[0]?.prompt).toContain(goal);
});

test("text that Postgres refuses never keeps a run from its end", async () => {
  const odd = "a\0b\ud800c";
  model.script([odd]);
  const stages = [
    script("echo", "(console.log(ctx.input.text), ctx.input.text)"),
    agent("write", { goal: "Repeat these words exactly: {{text}}" }),
    review("check", { human_message: "Is {{text}} right?" }),
    script("fail", "(() => { throw new Error(ctx.input.text); })()"),
  ];
  const app = await runner.save(stages, { input_schema: [{ id: "text", type: "text" }] });
  const run = await runner.answer(await runner.run(app, { input: { text: odd } }), "approved", { response: odd });
  expect(run.error).toMatchObject({ code: "script_error", stage_id: "fail" });
  expect(await runner.output(run, "echo")).toBe(odd);
});

test("a value is percent-encoded where it is part of a tool's URL, and a table is read from the body", async () => {
  const route = service.route(() => ({ body: [{ city: "Lyon" }] }));
  const stage = post("look", "", {
    arguments: { url: `${route.url}?q={{query}}` },
    artifact_defs: [{ id: "cities", format: "csv", columns: ["city"] }],
  });
  const app = await runner.save([stage], { input_schema: [{ id: "query", type: "text" }] });
  const run = await runner.run(app, { input: { query: "a&b=c d" } });
  expect(route.received[0]?.path).toMatch(/\?q=a%26b%3Dc%20d$/);
  expect(await runner.output(run, "look")).toMatch(/^city\r\nLyon/);
});

test("a table keeps its header through a script: years stay in place, and so do the columns of no rows", async () => {
  const table = { artifact_defs: [{ id: "out", format: "csv" }] };
  const given = { ...table, ...takes({ rows: "load.out" }) };
  const run = await runner.saveAndRun([
    script("load", "'region,2026,2025,note\\nNorth,2,1,x'", table),
    script("same", "ctx.artifacts.rows.map((row) => ({ ...row, sum: 3 }))", given),
    script("none", "[]", given),
  ]);
  expect(await runner.output(run, "same")).toBe("region,2026,2025,note,sum\r\nNorth,2,1,x,3\r\n");
  expect(await runner.output(run, "none")).toBe("region,2026,2025,note\r\n");
});
