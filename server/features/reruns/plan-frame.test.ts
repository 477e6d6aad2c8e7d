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
  const asked = await runner.rerun(failed, { start_from_stage: "check" });
  const second = await runner.answer(asked, "changes_requested", { response: "More" });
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
