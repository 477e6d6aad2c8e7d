import { expect, test } from "vitest";
import { Hold } from "../../../e2e/scripted-model/hold.ts";
import { startRig } from "../testing/rig.ts";
import { agent, numbers, post, takes } from "../testing/stages.ts";

const { runner, service, model, server } = await startRig({ STAGECRAFT_CONCURRENCY: "4" });

const limited = (seconds: number) => ({ status: 429, headers: { "retry-after": String(seconds) } });

function sendEach(url: string, concurrency: number, method = "POST") {
  return post("send", "", {
    ...takes({ rows: "load.out" }),
    arguments: { method, url: `${url}?n={{item.n}}` },
    for_each: { over: "rows", on_error: "skip", concurrency },
  });
}

async function waitingStages(runId: string) {
  const events = await server.db
    .selectFrom("run_events")
    .select("body")
    .where("run_id", "=", runId)
    .orderBy("seq")
    .execute();
  return events.flatMap(({ body }) => (body.type === "trace" && body.kind === "notice" ? body.stage_id : []));
}

test.each(["POST", "GET"])("every %s of a loop gets through a rate limit, once", async (method) => {
  const accepted: string[] = [];
  let closedUntil = 0;
  const route = service.route(({ path }) => {
    if (Date.now() < closedUntil) return limited(1);
    if (accepted.push(path) % 10 === 0) closedUntil = Date.now() + 1000;
    return undefined;
  });
  const run = await runner.saveAndRun([numbers("load", 30), sendEach(route.url, 4, method)]);
  expect([run.status, run.stage_logs[1]?.items?.completed]).toEqual(["completed", 30]);
  expect([accepted.length, new Set(accepted).size]).toEqual([30, 30]);
});

test("one refusal holds back the run's other calls to that host, and the waiting write is not in doubt", async () => {
  const first = service.route(() => limited(600));
  const second = service.route();
  const hold = new Hold();
  model.script([{ text: [hold, "Go."] }]);
  const stages = [
    post("send", first.url),
    agent("think", takes()),
    post("later", second.url, takes({ note: "think.note" })),
  ];
  const run = await runner.start(await runner.save(stages));
  await expect.poll(() => waitingStages(run.id)).toEqual(["send"]);
  hold.release();
  await expect.poll(() => waitingStages(run.id)).toEqual(["send", "later"]);
  expect([first.received.length, second.received.length]).toEqual([1, 0]);
  expect(await runner.effects(run)).toMatchObject([{ status: "failed" }]);
  expect((await runner.cancel(run)).status).toBe("cancelled");
});

test("a long wait holds no place in a worker, and ends by itself", async () => {
  const [closed, slow] = [
    service.route(() => limited(1800)),
    service.route((_request, count) => (count === 1 ? limited(6) : undefined)),
  ];
  const app = await runner.save([post("send", closed.url)]);
  const runs = await Promise.all(Array.from({ length: 6 }, () => runner.start(app)));
  await expect.poll(() => closed.received.length).toBe(6);
  const other = await runner.saveAndRun([post("send", slow.url)]);
  expect([other.status, slow.received.length, closed.received.length]).toEqual(["completed", 2, 6]);
  const [first] = await Promise.all(runs.map((run) => runner.read(run)));
  expect(first).toMatchObject({ waiting: false, stage_logs: [{ status: "waiting", waits_until: expect.any(String) }] });
});

test("the wait is not working time", async () => {
  const route = service.route((_request, count) => (count === 1 ? limited(5) : undefined));
  const run = await runner.saveAndRun([post("send", route.url, { timeout_ms: 4500 })]);
  expect([run.status, route.received.length]).toEqual(["completed", 2]);
});

test("a wait that is too long stops a loop that skips failures, and a re-run sends only the rest", async () => {
  let quota = 2;
  const route = service.route(() => (quota-- > 0 ? undefined : limited(86_400)));
  const run = await runner.saveAndRun([numbers("load", 6), sendEach(route.url, 1)]);
  expect(run.error).toMatchObject({ code: "rate_limited", message: expect.stringContaining("24 hours") });
  expect(route.received).toHaveLength(3);
  quota = 100;
  const rerun = await runner.rerun(run, { start_from_stage: "send" });
  expect([rerun.stage_logs[1]?.items?.completed, route.received.length]).toEqual([6, 7]);
});
