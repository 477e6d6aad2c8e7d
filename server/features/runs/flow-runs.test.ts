import { expect, test } from "vitest";
import type { Run } from "../../../shared/run/run.ts";
import { EMPTY_RUN_VIEW, reduceEvents, reduceRun } from "../../../shared/run/run-view.ts";
import { startRig } from "../../kernel/testing/rig.ts";
import { pendingGatePath } from "../../kernel/testing/runner.ts";
import { numbers, post, review, script, takes, wait } from "../../kernel/testing/stages.ts";

const { runner, server, service, user } = await startRig();

const DAY_MS = 24 * 60 * 60 * 1000;
const each = (through: string) => ({ ...takes({ rows: "load.out" }), for_each: { over: "rows", through } });
const goOn = (run: Run, body = {}, stage = "hold") =>
  user.rest("POST", `/api/app-executions/${run.id}/stages/${stage}/go-on`, body);

async function untilAsleep(stages: Record<string, unknown>[]): Promise<Run> {
  const run = await runner.start(await runner.save(stages));
  await expect.poll(async () => (await runner.read(run)).asleep).toBe(true);
  return run;
}

test("Go on now ends one item's wait or all, and is refused where nothing waits", async () => {
  const run = await untilAsleep([
    numbers("load", 3),
    script("make", "1", each("hold")),
    wait("hold", { wait_ms: DAY_MS }),
  ]);
  expect([(await goOn(run, {}, "make")).status, (await goOn(run, {}, "nothing")).status]).toEqual([409, 422]);
  expect((await goOn(run, { iteration: "make.each#1" })).status).toBe(200);
  expect((await goOn(run, { item: 1 })).status).toBe(409);
  await expect.poll(async () => (await runner.read(run)).stage_logs[1]?.items?.completed).toBe(1);
  expect((await goOn(run, { wait: 50 })).body).toMatchObject({ status: "completed", asleep: false });
});

test("a run sleeps while its child run does, and not at a review", async () => {
  const app_id = await runner.save([wait("hold", { wait_ms: DAY_MS })]);
  await untilAsleep([{ id: "child", stage_type: "app", app_id }]);
  expect(await runner.saveAndRun([review("check")])).toMatchObject({ waiting: true, asleep: false });
});

test("a shared run gives no callback's address away", async () => {
  const route = service.route(({ path }) => ({ body: { path } }));
  const run = await untilAsleep([post("ask", `${route.url}?to={{callbacks.hold}}`), wait("hold", { callback: true })]);
  const secret = route.received[0]?.path.slice(-24) ?? "";
  await runner.call("PUT", `/api/apps/${run.app_id}/access`, { visibility: "team" });
  const path = `/api/shares/${(await runner.call("POST", "/api/shares", { execution_id: run.id })).id}`;
  const member = await server.addUser();
  for (const stage of ["ask", "hold"]) {
    const trace = JSON.stringify((await member.rest("GET", `${path}/stages/${stage}/trace`)).body);
    expect([trace.includes(".hidden"), trace.includes(secret)]).toEqual([true, false]);
  }
  expect((await member.rest("GET", path)).body.run).toMatchObject({ asleep: true, details: { artifacts: [] } });
});

test("a reviewer gets their last round as they left it, and a review never approved is told with the run", async () => {
  const reviewer = await server.addUser();
  const repeat = { from: "make", max_rounds: 2, on_limit: "continue" };
  const first = await runner.saveAndRun([
    script("make", "ctx.round"),
    review("check", { repeat, reviewers: [reviewer.actor.email] }),
  ]);
  const read = async (run: Run) => (await reviewer.rest("GET", pendingGatePath(run))).body;
  const sendBack = (run: Run, keys = {}) =>
    reviewer.rest("POST", pendingGatePath(run), { action: "changes_requested", response: "More", wait: 50, ...keys });
  expect((await read(first)).loop).toEqual({
    round: 1,
    max_rounds: 2,
    on_limit: "continue",
    takes_changes: true,
    earlier: null,
  });
  await sendBack(first, { artifacts: { out: "7" } });
  const second = await runner.read(first);
  const { earlier } = (await read(second)).loop;
  expect(earlier).toMatchObject({ gate: { round: 1, response: "More" }, ports: [{ port_id: "out", edited: true }] });
  expect((await reviewer.rest("GET", `/api/artifacts/${earlier.ports[0].artifact.id}/download`)).body).toBe(7);
  expect((await sendBack(second)).body).toMatchObject({ status: "completed", unmet: "approval" });
});

test("a condition that one item's loop never met is told with the run, a re-run that reuses it, and a parent", async () => {
  const repeat = { from: "make", until: "out > 1", max_rounds: 2, on_limit: "continue" };
  const run = await runner.saveAndRun([
    numbers("load", 3),
    script("make", "ctx.item.n", each("judge")),
    script("judge", "ctx.artifacts.out", { repeat }),
    script("after", "1"),
  ]);
  expect(run).toMatchObject({ status: "completed", unmet: "condition" });
  expect((await runner.run(run.app_id, { prior_execution_id: run.id, start_from_stage: "after" })).unmet).toBe(
    "condition",
  );
  const parent = await runner.saveAndRun([{ id: "child", stage_type: "app", app_id: run.app_id }]);
  expect([parent.unmet, parent.stage_logs[0]?.unmet]).toEqual(["condition", "condition"]);

  const events = await runner.events(run);
  const half = reduceEvents(EMPTY_RUN_VIEW, events.slice(0, events.length / 2));
  const before = structuredClone(half);
  expect(reduceEvents(half, events)).toEqual(events.reduce(reduceRun, EMPTY_RUN_VIEW));
  expect(half).toEqual(before);
});

test("a review in a group is one list, in which an item keeps its place through its rounds", async () => {
  const run = await runner.saveAndRun([
    numbers("load", 12),
    script("make", "1", each("check")),
    review("check", { repeat: { from: "make" } }),
  ]);
  const open = async (item: number) =>
    (await runner.read(run)).gates.find((gate) => gate.status === "pending" && gate.item === item)?.id;
  const path = async (item: number) => `/api/app-executions/${run.id}/gates/${await open(item)}`;
  await runner.call("POST", await path(0), { action: "approved", wait: 50 });
  await runner.call("POST", await path(9), { action: "changes_requested", response: "Again", wait: 50 });
  expect((await runner.call("GET", await path(9))).list).toEqual({
    position: 10,
    total: 12,
    left: 11,
    previous: await open(8),
    next: await open(10),
  });
  expect((await runner.call("GET", await path(11))).list.next).toBe(await open(1));
  const pending = `/api/app-executions/pending-gates?app_id=${run.app_id}`;
  expect(await runner.call("GET", `${pending}&one_per_list=true`)).toMatchObject([
    { item: 1, list: { count: 11, stage_name: "Check" } },
  ]);
  expect(await runner.call("GET", pending)).toHaveLength(11);
});

const gatePath = (run: Run, item: number) =>
  `/api/app-executions/${run.id}/gates/${run.gates.find((gate) => gate.item === item)?.id}`;

test("a reviewer is told what a rejection takes along, and afterwards why a review was withdrawn", async () => {
  const reviewer = await server.addUser();
  const check = review("review", { reviewers: [reviewer.actor.email] });
  const run = await runner.saveAndRun([numbers("load", 3), script("make", "1", each("review")), check]);
  const read = async (item: number) => (await reviewer.rest("GET", gatePath(run, item))).body;
  expect(await read(1)).toMatchObject({ rejection: { ends: "run", withdraws: 2 }, run: { item_label: null } });
  expect((await runner.call("GET", gatePath(run, 1))).run.item_label).toBe("2");
  await reviewer.rest("POST", gatePath(run, 1), { action: "rejected" });
  expect((await runner.wait(run)).error?.message).toContain("The review was rejected");
  expect((await read(2)).withdrawn).toBe(`${reviewer.actor.name} rejected another review, which stopped the run.`);
});

test("a rejection reaches as far as the first `on_error` that takes it, also through a parent run", async () => {
  const over = (keys = {}) => ({ ...takes({ rows: "load.out" }), for_each: { over: "rows", ...keys } });
  const child = { id: "child", stage_type: "app", app_id: await runner.save([review("check")]) };
  const reaches = [];
  for (const stages of [
    [script("make", "1", over({ through: "check", on_error: "skip" })), review("check")],
    [review("check", over({ on_error: "skip" }))],
    [review("check", { ...over(), on_error: "skip" })],
    [{ ...child, ...over() }],
  ]) {
    const run = await runner.start(await runner.save([numbers("load", 2), ...stages]));
    await expect.poll(async () => (await runner.read(run)).gates.length).toBe(2);
    const path = pendingGatePath(await runner.read(run));
    reaches.push(Object.values((await runner.call("GET", path)).rejection).join(" "));
    await runner.cancel(run);
    expect((await runner.call("GET", path)).withdrawn).toBe("The run has been cancelled.");
  }
  expect(reaches).toEqual(["item 0", "item 0", "stage 1", "run 1"]);
});

test("a re-run that goes on in a later round shows each item's own earlier round, and counts what it reuses", async () => {
  const reviewer = await server.addUser();
  const check = review("check", { repeat: { from: "make" }, reviewers: [reviewer.actor.email] });
  const first = await runner.saveAndRun([numbers("load", 2), script("make", "ctx.item.n", each("check")), check]);
  for (const item of [0, 1])
    await reviewer.rest("POST", gatePath(first, item), { action: "changes_requested", response: `Note ${item}` });
  await expect.poll(async () => (await runner.read(first)).gates.length).toBe(4);
  await runner.cancel(first);
  const preview = await user.trpc.runs.previewRerun.query({ id: first.id, start_from_stage: "check" });
  expect(preview.partly_reused).toContainEqual({ stage_id: "make", count: 2, of: "item" });
  const again = (prior: Run) => runner.run(first.app_id, { prior_execution_id: prior.id, start_from_stage: "check" });
  const second = await again(first);
  await runner.cancel(second);
  const third = await again(second);
  for (const item of [0, 1]) {
    const { round, earlier } = (await reviewer.rest("GET", gatePath(third, item))).body.loop;
    expect([round, earlier?.gate.response]).toEqual([2, `Note ${item}`]);
    expect((await reviewer.rest("GET", `/api/artifacts/${earlier.ports[0].artifact.id}/download`)).body).toBe(item + 1);
  }
  expect((await runner.call("GET", gatePath(third, 1))).run.item_label).toBe("2");
});
