import { expect, test } from "vitest";
import { EMPTY_RUN_VIEW, iterationView, reduceRun, stageView } from "../../../shared/run/run-view.ts";
import { startRig } from "../testing/rig.ts";
import { pendingGatePath, statuses } from "../testing/runner.ts";
import { agent, numbers, post, review, script, takes } from "../testing/stages.ts";

const { runner, service, model, user, server } = await startRig();

const counter = (keys = {}) => script("count", "(ctx.previous?.count.out ?? 0) + 1", { ...takes(), ...keys });
const draftAndReview = (repeat = {}) => [agent("draft"), review("check", { repeat: { from: "draft", ...repeat } })];

test("a loop runs until its condition holds, and later stages get the last round", async () => {
  const run = await runner.saveAndRun([
    counter(),
    script("double", "ctx.artifacts.n * 2", {
      ...takes({ n: "count.out" }),
      repeat: { from: "count", until: "out >= 6" },
    }),
    script("beside", "ctx.artifacts.n", takes({ n: "count.out" })),
    script("after", "[ctx.artifacts.n, ctx.round]", takes({ n: "double.out" })),
  ]);
  expect([await runner.output(run, "after"), await runner.output(run, "beside")]).toEqual([[6, null], 3]);
  expect(run.stage_logs.map(({ stage_id, status, round }) => [stage_id, status, round])).toEqual([
    ["count", "completed", 3],
    ["double", "completed", 3],
    ["beside", "completed", undefined],
    ["after", "completed", undefined],
  ]);
  expect(run.artifacts.map(({ stage_id }) => stage_id).sort()).toEqual(["after", "beside", "count", "double"]);
  const view = (await runner.events(run)).reduce(reduceRun, EMPTY_RUN_VIEW);
  const second = stageView(iterationView(view, "double.repeat#2"), "double");
  expect(second.trace).toMatchObject([{ kind: "round_ended", round: 2, next: "again", reasons: ["out is 4"] }]);
  expect(await runner.call("GET", `/api/artifacts/${second.artifacts[0]?.id}/download`)).toBe(4);
});

test("the same write in three rounds is three writes, each with its own key", async () => {
  const route = service.route();
  const run = await runner.saveAndRun([post("send", route.url, { repeat: { from: "send", until: "round == 3" } })]);
  expect(new Set(route.received.map(({ key }) => key)).size).toBe(3);
  expect((await runner.effects(run)).map(({ stage_id, round }) => [stage_id, round])).toEqual(
    [1, 2, 3].map((round) => ["send", round]),
  );
});

test("templates see the round and the one before it, which round 1 lacks", async () => {
  const route = service.route((_request, count) => ({ body: { next: count < 3 ? `page${count + 1}` : null } }));
  const url = `${route.url}?round={{round}}&at={{previous.fetch.reply.body.next}}`;
  await runner.saveAndRun([
    post("fetch", url, { arguments: { url }, repeat: { from: "fetch", until: "!stages.fetch.reply.body.next" } }),
  ]);
  expect(route.received.map(({ path }) => path.split("?")[1])).toEqual([
    "round=1&at=",
    "round=2&at=page2",
    "round=3&at=page3",
  ]);
});

test("a field called run or round hides that name, even when it has no answer", async () => {
  const route = service.route();
  const send = post("send", route.url, {
    arguments: { method: "POST", url: route.url, body: "[{{run}}|{{round}}]" },
    repeat: { from: "send", until: "reply" },
  });
  await runner.run(await runner.save([send], { input_schema: ["run", "round"].map((id) => ({ id, type: "text" })) }));
  expect(route.received.map(({ body }) => body)).toEqual(["[|]"]);
});

test("at its limit a loop fails with round_limit, or goes on with the last round", async () => {
  const stages = (keys: object) => [
    counter({ repeat: { from: "count", until: "out > 100", ...keys } }),
    script("after", "ctx.artifacts.n", takes({ n: "count.out" })),
  ];
  const failed = await runner.saveAndRun(stages({}));
  expect(failed.error).toMatchObject({
    code: "round_limit",
    stage_id: "count",
    message: expect.stringContaining("out is 5"),
  });
  expect([statuses(failed), await runner.output(failed, "count")]).toEqual([{ count: "failed", after: "pending" }, 5]);
  expect(await runner.output(await runner.saveAndRun(stages({ max_rounds: 2, on_limit: "continue" })), "after")).toBe(
    2,
  );
});

test("a stage whose failure is skipped can be tried until it works", async () => {
  const route = service.route((_request, count) => ({ status: count < 3 ? 400 : 200 }));
  const repeat = { from: "send", until: "!stages.send.failed" };
  const run = await runner.saveAndRun([post("send", route.url, { on_error: "skip", repeat })]);
  expect([run.status, statuses(run), route.received.length]).toEqual(["completed", { send: "completed" }, 3]);
});

test("a failure names its stage and its round", async () => {
  const run = await runner.saveAndRun([
    script("risky", "ctx.round < 2 ? 1 : ctx.nothing.here"),
    script("last", "1", { repeat: { from: "risky", until: "round > 3" } }),
  ]);
  expect(run.error).toMatchObject({
    code: "script_error",
    stage_id: "risky",
    message: expect.stringMatching(/^Round 2 failed/),
  });
  expect(statuses(run).risky).toBe("failed");
});

test("a request for changes gives the agent its draft, as edited, and the note as plain text", async () => {
  model.script(["First draft.", "Second draft."]);
  const first = await runner.saveAndRun([...draftAndReview(), script("send", "ctx.artifacts.note")]);
  expect([statuses(first), await runner.output(first, "draft")]).toEqual([
    { draft: "completed", check: "waiting", send: "pending" },
    "First draft.",
  ]);
  expect((await user.rest("POST", pendingGatePath(first), { action: "changes_requested" })).status).toBe(422);
  const second = await runner.answer(first, "changes_requested", {
    response: "Shorter {{run.id}}",
    artifacts: { note: "Edited draft." },
  });
  expect(model.requests[0]?.prompt).not.toContain("round");
  expect(model.requests[1]?.prompt).toMatch(/Shorter \{\{run\.id\}\}.*Edited draft\./s);
  expect(second.gates.map(({ stage_id, round, status }) => [stage_id, round, status])).toEqual([
    ["check", 1, "changes_requested"],
    ["check", 2, "pending"],
  ]);
  const done = await runner.answer(second, "approved");
  expect([await runner.output(done, "send"), model.requests.length]).toEqual(["Second draft.", 2]);
  expect(done.stage_logs[0]?.usage).toEqual(done.usage);
});

test("a review that is in no loop takes no request for changes, and one at its limit fails", async () => {
  const plain = await runner.saveAndRun([script("make", "1"), review("check")]);
  expect(
    (await user.rest("POST", pendingGatePath(plain), { action: "changes_requested", response: "No" })).status,
  ).toBe(422);
  const limited = await runner.saveAndRun(draftAndReview({ max_rounds: 1 }));
  expect((await runner.answer(limited, "changes_requested", { response: "No" })).error?.code).toBe("round_limit");
});

test("an agent gets a judge's verdict without being wired to it, and under for_each only its own item's last result", async () => {
  model.script(({ prompt }) => `About ${/number (\d)/.exec(prompt)?.[1]}.`);
  await runner.saveAndRun([
    numbers("load", 2),
    agent("draft", { goal: "Write a note about the number {{item.n}}.", for_each: { over: "out", concurrency: 1 } }),
    script("judge", "({ fault: 'too dull' })", { repeat: { from: "draft", until: "round == 2" } }),
  ]);
  expect(model.requests[3]?.prompt).toMatch(/About 2\..*too dull/s);
  expect(model.requests[3]?.prompt).not.toContain("About 1.");
});

test("loops nest, and each keeps its own rounds", async () => {
  const run = await runner.saveAndRun([
    script("outer", "ctx.round", takes()),
    script(
      "inner",
      "[...(ctx.previous?.inner?.out ?? ctx.previous?.last?.out ?? []), ctx.artifacts.o * 10 + ctx.round]",
      {
        ...takes({ o: "outer.out" }),
        repeat: { from: "inner", until: "round == 2" },
      },
    ),
    script("last", "ctx.artifacts.all", {
      ...takes({ all: "inner.out" }),
      repeat: { from: "outer", until: "round == 3" },
    }),
  ]);
  expect(await runner.output(run, "last")).toEqual([11, 12, 21, 22, 31, 32]);
});

test("cancelling a run cancels the round that waits", async () => {
  const run = await runner.cancel(await runner.saveAndRun(draftAndReview()));
  const view = (await runner.events(run)).reduce(reduceRun, EMPTY_RUN_VIEW);
  expect([statuses(run).check, run.gates[0]?.status]).toEqual(["cancelled", "cancelled"]);
  expect(stageView(iterationView(view, "check.repeat#1"), "check").log?.status).toBe("cancelled");
});

test("a dry run holds back each round's write, and a test of one stage runs one round", async () => {
  const route = service.route();
  const app = await runner.save([
    counter(),
    post("send", route.url, { repeat: { from: "count", until: "round == 2" } }),
  ]);
  expect((await runner.effects(await runner.run(app, { dry_run: true }))).map(({ status }) => status)).toEqual([
    "dry_run",
    "dry_run",
  ]);
  const tested = await runner.run(app, { is_test: true, only_stage: "count" });
  expect([tested.status, await runner.output(tested, "count"), route.received]).toEqual(["completed", 1, []]);
});

test("in a test run a pin stands for each round", async () => {
  model.script(["Pinned draft."]);
  const app = await runner.save(draftAndReview());
  const real = await runner.answer(await runner.run(app), "approved");
  await runner.call("POST", `/api/app-executions/${real.id}/stages/draft/pin`);
  const second = await runner.answer(await runner.run(app, { is_test: true }), "changes_requested", {
    response: "Again",
  });
  const done = await runner.answer(second, "approved");
  expect([await runner.output(done, "check"), model.requests.length]).toEqual(["Pinned draft.", 1]);
});

test("a worker's death counts against the stage that was running, and not against its loop", async () => {
  const route = service.route(() => "hang");
  const run = await runner.start(
    await runner.save([post("poll", "", { arguments: { url: route.url }, repeat: { from: "poll", until: "true" } })]),
  );
  for (const calls of [1, 2]) {
    await expect.poll(() => route.received.length).toBe(calls);
    await server.db.updateTable("leases").set({ worker_id: "a worker that died" }).where("id", "=", run.id).execute();
  }
  await expect.poll(() => route.received.length).toBe(3);
  const rows = server.db.selectFrom("run_frame_stages").where("run_id", "=", run.id);
  expect(await rows.select("deaths").orderBy("deaths").execute()).toEqual([{ deaths: 0 }, { deaths: 2 }]);
  await runner.cancel(run);
});
