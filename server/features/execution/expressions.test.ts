import { expect, test } from "vitest";
import { startRig } from "../../kernel/testing/rig.ts";
import { agent, numbers, post, review, script, takes } from "../../kernel/testing/stages.ts";

const { runner, service, server, model } = await startRig();

const ROWS = takes({ rows: "load.out" });

function compute(formula: string) {
  const artifact_defs = [{ id: "out", format: "csv" }];
  return { id: "sum", stage_type: "tool", tool: "table_compute", arguments: { name: "x", formula }, artifact_defs };
}

test("a request is filled from a loop and from calls, which keep their types", async () => {
  const { url, received } = service.route();
  const body = { list: "{{#each rows}}<{{this.n}}>{{/each}}", third: "{{round(rows.length / 3, 2)}}" };
  const run = await runner.saveAndRun([
    numbers("load", 2),
    post("send", url, { ...ROWS, arguments: { method: "POST", url, body } }),
  ]);
  expect(run.status).toBe("completed");
  expect(received.map((sent) => JSON.parse(sent.body))).toEqual([{ list: "<1><2>", third: 0.67 }]);
});

test("a stage that is resumed reads the clock of its first start, also in each item", async () => {
  const { url, received } = service.route();
  const args = { method: "POST", url, body: "{{now()}}" };
  const stage = post("send", url, { ...ROWS, for_each: { over: "rows" }, approve_writes: true, arguments: args });
  const waiting = await runner.saveAndRun([numbers("load", 1), stage]);
  const { started_at } = await server.db
    .updateTable("run_stages")
    .set({ started_at: new Date("2020-02-29T10:00:00Z") })
    .where("run_id", "=", waiting.id)
    .where("stage_id", "=", "send")
    .returning("started_at")
    .executeTakeFirstOrThrow();
  let run = await runner.answer(waiting, "approved");
  if (run.status !== "completed") run = await runner.answer(run, "approved");
  expect(received.map(({ body }) => new Date(body))).toEqual([started_at]);
});

test("a formula in a thread has the stage's clock in every row", async () => {
  const run = await runner.saveAndRun([numbers("load", 60_000), compute("now()")]);
  const times = new Set(String(await runner.output(run, "sum")).match(/\d{4}-\d\d-\d\dT[\d:]+/g));
  const { started_at } = await server.db
    .selectFrom("run_stages")
    .select("started_at")
    .where("run_id", "=", run.id)
    .where("stage_id", "=", "sum")
    .executeTakeFirstOrThrow();
  expect([...times]).toEqual([started_at?.toISOString().slice(0, 19)]);
});

test.each([
  ["a review", review("use", { human_message: "{{round(out)}}" })],
  ["an agent", agent("use", { goal: "Write a note about {{round(out)}} things." })],
  ["a condition", script("use", "1", { run_if: "round(out) > 1" })],
])("a value that a function cannot use fails %s with its cause", async (_, stage) => {
  const run = await runner.saveAndRun([script("make", '"many"'), stage]);
  expect(run.error).toMatchObject({
    code: "condition_error",
    message: expect.stringContaining('out: expected a number, got "many"'),
  });
});

test("a table tool names the cell that a function cannot use", async () => {
  const run = await runner.saveAndRun([numbers("load", 2), compute('add(item.n, 1, "days")')]);
  expect(run.error?.message).toContain('Row 1, column "n": expected a date');
});

test("a later check does not reuse a stage that reads the clock", async () => {
  model.script(() => "Fine.");
  const stages = [agent("plain"), agent("dated", { goal: "Write a short note about {{today()}}." })];
  const app = await runner.save(stages, { examples: [{ id: "one", input: {} }] });
  const check = () => runner.call("POST", `/api/apps/${app}/checks/run?wait=50`, {});
  await check();
  expect((await check()).results).toMatchObject([{ status: "passed", reused_stages: ["plain"] }]);
});
