import { expect, test } from "vitest";
import { startRig } from "../testing/rig.ts";
import { agent, numbers, post, review, script, takes } from "../testing/stages.ts";

const { runner, service, model } = await startRig();

const each = (loop = {}) => ({ ...takes({ rows: "load.out" }), for_each: { over: "rows", ...loop } });
const postEach = (url: string, loop = {}) =>
  post("send", "", { ...each(loop), arguments: { method: "POST", url, body: "row {{item.n}}" } });

test("results gather in input order, though the items end in another", async () => {
  const code =
    "new Promise((done) => setTimeout(done, 40 * (5 - ctx.item.n), [{ n: ctx.item.n, ['c' + (ctx.item.n % 2)]: 'x' }]))";
  const run = await runner.saveAndRun([
    numbers("load", 4),
    script("table", code, { ...each(), artifact_defs: [{ id: "out", format: "csv" }] }),
  ]);
  expect((await runner.output(run, "table")).trim().split("\r\n")).toEqual(["n,c1,c0", "1,x,", "2,,x", "3,x,", "4,,x"]);
  expect(run.stage_logs[1]?.items).toEqual({ total: 4, available: 4, completed: 4, failed: 0 });
});

test("JSON becomes an array, checked by the schema of an item or of the whole, and no items give an empty one", async () => {
  const doubled = (id: string, schema: object) =>
    script(id, "ctx.item * 2", { ...each(), artifact_defs: [{ id: "out", format: "json", schema }] });
  const stages = [doubled("one", { type: "number" }), doubled("whole", { type: "array", items: { type: "number" } })];
  const run = await runner.saveAndRun([script("load", "[1, 2, 3]"), ...stages]);
  expect([await runner.output(run, "one"), await runner.output(run, "whole")]).toEqual([
    [2, 4, 6],
    [2, 4, 6],
  ]);
  expect(await runner.output(await runner.saveAndRun([script("load", "[]"), ...stages]), "one")).toEqual([]);
});

test("an agent sees only its item, and the texts are appended", async () => {
  model.script(({ prompt }) => `Note ${/number (\d)/.exec(prompt)?.[1]}`);
  const run = await runner.saveAndRun([
    numbers("load", 3),
    agent("write", { ...each(), goal: "Write a note about the number {{item.n}}." }),
  ]);
  expect(await runner.output(run, "write")).toBe("Note 1\n\nNote 2\n\nNote 3");
  expect(model.requests.find(({ prompt }) => prompt.includes("number 1"))?.prompt).not.toMatch(/^[23]$/m);
});

test("no more items are under way than the concurrency allows", async () => {
  const open: (() => void)[] = [];
  let most = 0;
  const route = service.route(
    () =>
      new Promise((answer) => {
        most = Math.max(
          most,
          open.push(() => answer(undefined)),
        );
        if (open.length === 2) setTimeout(() => open.splice(0).map((release) => release()), 30);
      }),
  );
  const run = await runner.saveAndRun([numbers("load", 6), postEach(route.url, { concurrency: 2 })]);
  expect([run.status, most]).toEqual(["completed", 2]);
});

test.each([
  ["skip", "completed"],
  ["fail", "failed"],
])("with on_error %s, a re-run from the stage redoes only what has not succeeded", async (on_error, status) => {
  let broken = true;
  const route = service.route(({ body }) => ({ status: broken && body === "row 2" ? 422 : 200, body }));
  const first = await runner.saveAndRun([numbers("load", 4), postEach(route.url, { on_error, concurrency: 1 })]);
  expect([first.status, first.stage_logs[1]?.items?.failed]).toEqual([status, 1]);

  broken = false;
  const rerun = await runner.rerun(first, { start_from_stage: "send" });
  expect(route.received.map(({ body }) => body).sort()).toEqual(["row 1", "row 2", "row 2", "row 3", "row 4"]);
  expect((await runner.output(rerun, "send")).map(({ body }) => body)).toEqual(["row 1", "row 2", "row 3", "row 4"]);
});

test("a failed item is named", async () => {
  const code = "ctx.item.n === 3 ? Promise.reject(new Error('no threes')) : 1";
  const run = await runner.saveAndRun([numbers("load", 3), script("each", code, each())]);
  expect(run.error).toMatchObject({
    code: "script_error",
    message: expect.stringMatching(/^Item 3 of 3 failed.*no threes/s),
  });
});

test("one item's gate holds up no other, and finished items do not run again after it", async () => {
  const route = service.route(({ body }) => (body === "row 1" ? "drop" : undefined));
  const run = await runner.saveAndRun([numbers("load", 3), postEach(route.url, { concurrency: 1 })]);
  expect([run.gates[0]?.item, run.stage_logs[1]?.items?.completed]).toEqual([0, 2]);
  expect([(await runner.answer(run, "done")).status, route.received.length]).toEqual(["completed", 3]);
});

test("a review of each row gathers the rows as edited", async () => {
  const run = await runner.saveAndRun([numbers("load", 2), review("check", each({ concurrency: 1 }))]);
  expect(run.gates.map(({ item }) => item)).toEqual([0, 1]);
  const half = await runner.answer(run, "approved", { artifacts: { rows: "n\n10\n" } });
  expect((await runner.output(await runner.answer(half, "approved"), "check")).trim()).toBe("n\r\n10\r\n2");
});

test("a test run can take only the first items, and says how many there are", async () => {
  const run = await runner.saveAndRun([numbers("load", 28), script("each", "ctx.item.n", each())], {
    is_test: true,
    max_items: 5,
  });
  expect(await runner.output(run, "each")).toEqual([1, 2, 3, 4, 5]);
  expect(run.stage_logs[1]?.items).toMatchObject({ total: 5, available: 28 });
});
