import { expect, test } from "vitest";
import type { Run } from "../../../shared/run/run.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { statuses } from "../../kernel/testing/runner.ts";
import { agent, numbers, post, review, script, takes } from "../../kernel/testing/stages.ts";

const { runner, service, model } = await startRig();

const sending = (id: string, url: string, body: string, keys = {}) =>
  post(id, url, { arguments: { method: "POST", url, body }, ...keys });
const bodies = ({ received }: { received: { body: string }[] }) => received.map(({ body }) => body);
const preview = (run: Run, stage: string) =>
  runner.call("GET", `/api/app-executions/${run.id}/rerun?start_from_stage=${stage}`);

test("a loop that failed goes on in its round, and repeats no write", async () => {
  const [first, second] = [service.route(), service.route((_request, count) => ({ status: count === 3 ? 400 : 200 }))];
  const failed = await runner.saveAndRun([
    sending("a", first.url, "a{{round}}"),
    sending("b", second.url, "b{{round}}", { repeat: { from: "a", until: "round == 4" } }),
  ]);
  expect((await preview(failed, "b")).effects).toEqual([]);
  const done = await runner.rerun(failed, { start_from_stage: "b" });
  expect([done.status, bodies(first), bodies(second)]).toEqual([
    "completed",
    ["a1", "a2", "a3", "a4"],
    ["b1", "b2", "b3", "b3", "b4"],
  ]);
});

test("a finished loop is reused whole, under new ids too, and its first stage starts it afresh", async () => {
  const route = service.route();
  const stages = (id: string) => [
    sending(id, route.url, "r{{round}}", { uid: "first" }),
    script("count", "ctx.round", { repeat: { from: id, until: "out == 2" } }),
    script("after", "ctx.artifacts.out"),
  ];
  const first = await runner.saveAndRun(stages("send"));
  await runner.update(first.app_id, stages("post"));
  const second = await runner.rerun(first, { start_from_stage: "after" });
  expect([statuses(second), await runner.output(second, "after")]).toEqual([
    { post: "reused", count: "reused", after: "completed" },
    2,
  ]);
  await runner.rerun(second, { start_from_stage: "count" });
  expect(bodies(route)).toEqual(["r1", "r2"]);
  expect((await preview(second, "post")).effects.map(({ round }) => round)).toEqual([1, 2]);
  await runner.rerun(second, { start_from_stage: "post" });
  expect(bodies(route)).toEqual(["r1", "r2", "r1", "r2"]);
});

test("a higher limit goes on from the last round, and a changed stage starts the loop afresh", async () => {
  model.script(["One.", "Two.", "Anew."]);
  const stages = (max_rounds: number, keys = {}) => [
    agent("draft", keys),
    review("check", { repeat: { from: "draft", max_rounds } }),
  ];
  const failed = await runner.answer(await runner.saveAndRun(stages(1)), "changes_requested", { response: "More" });
  await runner.update(failed.app_id, stages(3));
  const second = await runner.rerun(failed, { start_from_stage: "check" });
  expect(model.requests[1]?.prompt).toContain("More");
  expect([await runner.output(second, "draft"), second.gates.at(-1)?.round]).toEqual(["Two.", 2]);
  await runner.update(failed.app_id, stages(3, { goal: "Write a long poem about the sea." }));
  const afresh = await runner.rerun(await runner.cancel(second), { start_from_stage: "check" });
  expect([await runner.output(afresh, "draft"), afresh.gates.at(-1)?.round]).toEqual(["Anew.", 1]);
});

const group = (keys = {}) => ({ for_each: { over: "out", through: "b", concurrency: 1, ...keys } });

test("a group goes on with the items that are left, at the stage where each stopped", async () => {
  const [first, second] = [service.route(), service.route((_request, count) => ({ status: count === 2 ? 400 : 200 }))];
  const failed = await runner.saveAndRun([
    numbers("load", 3),
    sending("a", first.url, "a{{item.n}}", group()),
    sending("b", second.url, "b{{item.n}}"),
  ]);
  const done = await runner.rerun(failed, { start_from_stage: "b" });
  expect([bodies(first), bodies(second)]).toEqual([
    ["a1", "a2", "a3"],
    ["b1", "b2", "b2", "b3"],
  ]);
  expect(await runner.output(done, "b")).toHaveLength(3);
});

test("an item that was left out stays so until the re-run starts from its stage", async () => {
  const route = service.route((_request, count) => ({ status: count === 2 ? 400 : 200 }));
  const first = await runner.saveAndRun([
    numbers("load", 3),
    script("a", "1", group({ on_error: "skip" })),
    sending("b", route.url, "b{{item.n}}"),
    script("after", "ctx.artifacts.reply.length"),
  ]);
  const kept = await runner.rerun(first, { start_from_stage: "after" });
  expect([kept.left_out, await runner.output(kept, "after")]).toEqual([1, 2]);
  const mended = await runner.rerun(kept, { start_from_stage: "b" });
  expect([mended.left_out, await runner.output(mended, "after"), bodies(route)]).toEqual([
    0,
    3,
    ["b1", "b2", "b3", "b2"],
  ]);
});

test("a changed stage of a group is done again for every item, and those before it are not", async () => {
  const route = service.route();
  const stages = (expression: string) => [
    numbers("load", 2),
    sending("a", route.url, "a{{item.n}}", group()),
    script("b", expression),
  ];
  const first = await runner.saveAndRun(stages("ctx.item.n"));
  await runner.update(first.app_id, stages("-ctx.item.n"));
  expect([await runner.output(await runner.rerun(first, { start_from_stage: "b" }), "b"), bodies(route)]).toEqual([
    [-1, -2],
    ["a1", "a2"],
  ]);
});

test("the write of an unfinished stage follows its item to another place in the list", async () => {
  const [route, gate] = [service.route(), service.route((_request, count) => ({ status: count === 1 ? 400 : 200 }))];
  const code = `[await ctx.call('http_request', { method: 'POST', url: '${route.url}', body: ctx.item }), await ctx.call('http_request', { url: '${gate.url}' })].length`;
  const stages = (list: string) => [
    script("load", list),
    script("a", "1", group()),
    script("b", code, { skills: ["http"] }),
  ];
  const failed = await runner.saveAndRun(stages("['x', 'y']"));
  await runner.update(failed.app_id, stages("['z', 'y', 'x']"));
  expect([(await runner.rerun(failed)).status, bodies(route)]).toEqual(["completed", ["x", "z", "y"]]);
});

test("a reused route keeps its choice under a new id", async () => {
  const stages = (id: string) => [
    { id: "pick", stage_type: "route", routes: [{ uid: "always", id, when: "run.id" }, { id: "never" }] },
    script("taken", "1", { ...takes(), after: [`pick.${id}`] }),
  ];
  const first = await runner.saveAndRun(stages("yes"));
  await runner.update(first.app_id, stages("sure"));
  expect(statuses(await runner.rerun(first, { start_from_stage: "taken" }))).toEqual({
    pick: "reused",
    taken: "completed",
  });
});

test("a stage that handed out a callback's address runs again only if its wait does", async () => {
  const route = service.route();
  const stages = [
    sending("ask", route.url, "{{callbacks.reply}}"),
    { id: "reply", stage_type: "wait", callback: true, wait_ms: 1 },
    script("after", "1"),
  ];
  const first = await runner.saveAndRun(stages);
  expect(statuses(await runner.rerun(first, { start_from_stage: "after" })).ask).toBe("reused");
  expect((await preview(first, "reply")).reasons).toMatchObject([
    { stage_id: "ask", message: expect.stringContaining("address") },
  ]);
  await runner.rerun(first, { start_from_stage: "reply" });
  expect(new Set(bodies(route)).size).toBe(2);
});

test("an item that takes the place of another makes its own writes", async () => {
  const route = service.route();
  const child = await runner.save([sending("tell", route.url, "{{who}}")], {
    input_schema: [{ id: "who", type: "text" }],
  });
  const stages = (list: string) => [
    script("load", list),
    script("a", "1", group()),
    { id: "b", stage_type: "app", app_id: child, input: { who: "{{item}}" }, ...takes(), after: ["a"] },
  ];
  const first = await runner.saveAndRun(stages("['x']"));
  await runner.update(first.app_id, stages("['z', 'x']"));
  expect([(await runner.rerun(first)).status, bodies(route)]).toEqual(["completed", ["x", "z", "x"]]);
});

test.each([
  ["condition", { until: "round == 2" }, { until: "round == 4" }],
  ["limit", { max_rounds: 2, on_limit: "continue" }, { max_rounds: 5, on_limit: "continue" }],
])("what follows a loop within a group is done again when the loop's %s changes", async (_what, before, after) => {
  const stages = (repeat: object) => [
    numbers("load", 2),
    script("a", "ctx.round", { ...group(), repeat: { from: "a", until: "out == 4", ...repeat } }),
    script("b", "ctx.artifacts.x * 10", takes({ x: "a.out" })),
    script("after", "ctx.artifacts.y", takes({ y: "b.out" })),
  ];
  const first = await runner.saveAndRun(stages(before));
  await runner.update(first.app_id, stages(after));
  expect(await runner.output(await runner.rerun(first, { start_from_stage: "after" }), "after")).toEqual([40, 40]);
});

test("a higher limit sends nothing again for the items that had finished", async () => {
  const route = service.route();
  const stages = (max_rounds: number) => [
    numbers("load", 2),
    script("a", "ctx.round", { ...group(), repeat: { from: "a", until: "out == item.n", max_rounds } }),
    sending("b", route.url, "b{{item.n}}"),
  ];
  const failed = await runner.saveAndRun(stages(1));
  await runner.update(failed.app_id, stages(2));
  const done = await runner.rerun(failed, { start_from_stage: "a" });
  expect([failed.status, done.status, bodies(route)]).toEqual(["failed", "completed", ["b1", "b2"]]);
});

test("items that an earlier run had beyond the end of the list do not count as left", async () => {
  const route = service.route();
  const stages = (count: number) => [
    numbers("load", count),
    script("a", "1", group()),
    sending("b", route.url, "b{{item.n}}"),
  ];
  const first = await runner.saveAndRun(stages(3));
  await runner.update(first.app_id, stages(2));
  await runner.rerun(await runner.rerun(first), { start_from_stage: "b" });
  expect(bodies(route).slice(3)).toEqual(["b1", "b2", "b1", "b2"]);
});

test("rounds that an earlier run had beyond the last are neither the last, nor kept after it is done again", async () => {
  const route = service.route();
  const stages = (rounds: number) => [
    script("a", "ctx.round"),
    sending("b", route.url, "b{{round}}", { repeat: { from: "a", until: `round >= ${rounds}` } }),
    script("after", "1"),
  ];
  const first = await runner.saveAndRun(stages(4));
  await runner.update(first.app_id, stages(2));
  const shorter = await runner.rerun(first, { start_from_stage: "after" });
  const whole = await runner.rerun(shorter, { start_from_stage: "after" });
  await runner.update(first.app_id, stages(3));
  await runner.rerun(whole, { start_from_stage: "b" });
  expect(bodies(route).slice(4)).toEqual(["b2", "b3"]);
});

test("a real test does not build on what a dry run held back in a loop", async () => {
  const route = service.route();
  const app = await runner.save([
    sending("send", route.url, "x", { repeat: { from: "send", until: "round == 2" } }),
    script("after", "ctx.artifacts.reply.status"),
  ]);
  await runner.run(app, { is_test: true, dry_run: true });
  expect(await runner.output(await runner.run(app, { is_test: true, only_stage: "after" }), "after")).toBe(200);
});

test("a wait that comes back because an address is handed out again has its own handed out too", async () => {
  const route = service.route();
  const wait = (id: string, after: string) => ({
    id,
    stage_type: "wait",
    callback: true,
    wait_ms: 1,
    ...takes(),
    after: [after],
  });
  const first = await runner.saveAndRun([
    numbers("load", 1),
    script("a", "1", group()),
    sending("ask", route.url, "early {{callbacks.early}}"),
    sending("ask_too", route.url, "late {{callbacks.b}}"),
    wait("early", "ask_too"),
    wait("b", "early"),
  ]);
  await runner.rerun(first, { start_from_stage: "b" });
  expect(bodies(route).map((body) => body.split(" ")[0])).toEqual(["early", "late", "early", "late"]);
});

test("a stage in a loop goes on with the items of its own list that failed", async () => {
  const route = service.route((_request, count) => ({ status: count === 2 ? 400 : 200 }));
  const first = await runner.saveAndRun([
    numbers("load", 3),
    sending("send", route.url, "s{{item.n}}", {
      for_each: { over: "out", concurrency: 1, on_error: "skip" },
      repeat: { from: "send", until: "round == 1" },
    }),
  ]);
  await runner.rerun(first, { start_from_stage: "send" });
  expect(bodies(route)).toEqual(["s1", "s2", "s3", "s2"]);
});

test("a wait that was skipped has nothing handed out again", async () => {
  const [ask, last] = [service.route(), service.route((_request, count) => ({ status: count === 2 ? 400 : 200 }))];
  const failed = await runner.saveAndRun([
    numbers("load", 2),
    script("a", "1", group()),
    sending("ask", ask.url, "{{callbacks.reply}}"),
    { id: "reply", stage_type: "wait", callback: true, run_if: "item.n > 5", ...takes(), after: ["ask"] },
    sending("b", last.url, "b{{item.n}}", { ...takes(), after: ["reply"] }),
  ]);
  await runner.rerun(failed, { start_from_stage: "b" });
  expect([ask.received.length, bodies(last)]).toEqual([2, ["b1", "b2", "b2"]]);
});

test("another try for the items that failed keeps what was approved, and what was rejected", async () => {
  const route = service.route((_request, count) => ({ status: count === 1 ? 400 : 200 }));
  const asked = await runner.saveAndRun([
    numbers("load", 2),
    script("a", "ctx.item.n", group({ on_error: "skip" })),
    review("check"),
    sending("b", route.url, "b{{item.n}}"),
  ]);
  const first = await runner.answer(await runner.answer(asked, "approved"), "rejected");
  expect((await runner.rerun(first, { start_from_stage: "a" })).gates).toMatchObject([{ item: 0 }]);
  const second = await runner.rerun(first, { start_from_stage: "b" });
  expect([second.status, second.left_out, second.gates, bodies(route)]).toEqual(["completed", 1, [], ["b1", "b1"]]);
  expect((await runner.rerun(second, { start_from_stage: "check" })).gates).toMatchObject([{ item: 1 }]);
});
