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
