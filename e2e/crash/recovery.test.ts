import { sql } from "kysely";
import { expect, test } from "vitest";
import { startRig } from "../../server/kernel/testing/rig.ts";
import { statuses } from "../../server/kernel/testing/runner.ts";
import { agent, post, review, script } from "../../server/kernel/testing/stages.ts";
import { Hold } from "../scripted-model/hold.ts";
import { startWorker } from "./start-worker.ts";

const { runner, server, service, model, user } = await startRig({}, { worker: false });

const send = (url: string) => ({ calls: [{ name: "http_request", arguments: { method: "POST", url } }] });
const kindsOf = async (run: { id: string }) => (await runner.trace(run)).map(({ kind }) => kind);

/** Waits until a query like `pattern` waits for a lock, and calls the Postgres function `interrupt` on it. */
async function interruptBlockedQuery(interrupt: string, pattern: string) {
  const cut = sql`
    select ${sql.raw(interrupt)}(pid) from pg_stat_activity
    where datname = current_database() and wait_event_type = 'Lock' and query like ${pattern}`;
  await expect.poll(async () => (await cut.execute(server.db)).rows.length).toBe(1);
}

test("kill -9 in an agent loop resumes at that step, and a write that was in flight asks a person", async () => {
  const sent = service.route();
  const unanswered = service.route(() => "hang");
  const hold = new Hold();
  model.script([send(sent.url), { text: ["Half ", hold] }, "All done."]);
  const first = await startWorker(server.env);
  const looping = await runner.start(await runner.save([agent("work", { skills: ["http"] })]));
  const writing = await runner.start(await runner.save([post("send", unanswered.url)]));
  await hold.reached;
  await expect.poll(() => unanswered.received.length).toBe(1);
  await first.stop("SIGKILL");
  await startWorker(server.env);

  expect(await runner.output(await runner.wait(looping), "work")).toBe("All done.");
  expect([sent.received.length, model.requests.map(({ turn }) => turn)]).toEqual([1, [0, 1, 1]]);
  expect(await kindsOf(looping)).toEqual(["goal", "reply", "tool", "resumed", "reply"]);
  expect([(await runner.wait(writing)).gates[0]?.kind, unanswered.received.length]).toEqual(["unknown_outcome", 1]);
});

test("kill -9 in a script does not repeat its write that holds the time and a random id", async () => {
  const route = service.route();
  const slow = service.route((_request, count) => (count === 1 ? "hang" : undefined));
  const write = `ctx.call("http_request", { method: "POST", url: "${route.url}", body: [Date.now(), Math.random()] })`;
  const stage = script("work", `[await ${write}, await ctx.call("http_request", { url: "${slow.url}" })]`);
  const first = await startWorker(server.env);
  const run = await runner.start(await runner.save([{ ...stage, skills: ["http"] }]));
  await expect.poll(() => slow.received.length).toBe(1);
  await first.stop("SIGKILL");
  await startWorker(server.env);
  expect([(await runner.wait(run)).status, route.received.length]).toEqual(["completed", 1]);
});

test("a worker that was frozen and replaced has its writes refused when it wakes", async () => {
  const route = service.route();
  const [stale, fresh] = [new Hold(), new Hold()];
  model.script([{ text: ["Stale ", stale], ...send(route.url) }, { text: ["Fresh ", fresh, "answer."] }]);
  const frozen = await startWorker(server.env);
  const run = await runner.start(await runner.save([agent("work", { skills: ["http"] })]));
  await stale.reached;
  frozen.signal("SIGSTOP");
  await startWorker(server.env);
  // Stands for the half minute that a hang takes to be noticed.
  const holder = sql`(select worker_id from leases where id = ${run.id} and epoch = 1)`;
  await expect
    .poll(
      async () => {
        await sql`update workers set beat_at = now() - interval '1 minute' where id = ${holder}`.execute(server.db);
        return model.requests.length;
      },
      { timeout: 45_000 },
    )
    .toBe(2);

  stale.release();
  frozen.signal("SIGCONT");
  expect((await frozen.stop()).code).toBe(0);
  fresh.release();
  expect([await runner.output(await runner.wait(run), "work"), route.received]).toEqual(["Fresh answer.", []]);
  expect(await kindsOf(run)).toEqual(["goal", "resumed", "reply"]);
});

test("SIGTERM lets a write in flight finish, and hands the rest over", async () => {
  let answer = () => {};
  const route = service.route(
    () =>
      new Promise((resolve) => {
        answer = () => resolve(undefined);
      }),
  );
  const endless = new Hold();
  model.script([{ text: ["Half ", endless] }, "Whole."]);
  const leaving = await startWorker(server.env);
  const writing = await runner.start(await runner.save([post("send", route.url), script("after", "1")]));
  const thinking = await runner.start(await runner.save([agent("work")]));
  await endless.reached;
  await expect.poll(() => route.received.length).toBe(1);

  const stopped = leaving.stop("SIGTERM");
  await model.requests[0]?.closed;
  answer();
  expect((await stopped).code).toBe(0);
  expect(statuses(await runner.read(writing))).toEqual({ send: "completed", after: "pending" });

  await startWorker(server.env);
  expect([(await runner.wait(writing)).status, route.received.length]).toEqual(["completed", 1]);
  expect(await runner.trace(thinking)).toContainEqual(
    expect.objectContaining({ kind: "resumed", reason: "handed_over" }),
  );
});

test("a stage that kills its worker three times fails, and one that died beside it twice does not", async () => {
  let worker = await startWorker(server.env);
  const deaths: Promise<unknown>[] = [];
  const bystander = service.route((_request, count) => (count < 3 ? "hang" : undefined));
  const fatal = service.route(async (_request, count) => {
    if (count < 3) await expect.poll(() => bystander.received.length).toBe(count);
    deaths.push(worker.stop("SIGKILL"));
    return "hang" as const;
  });
  const read = (url: string) => runner.save([post("read", "", { arguments: { url } })]);
  const [poison, innocent] = [await runner.start(await read(fatal.url)), await runner.start(await read(bystander.url))];
  for (let count = 1; count <= 3; count++) {
    await expect.poll(() => deaths.length).toBe(count);
    await deaths.at(-1);
    worker = await startWorker(server.env);
  }
  expect((await runner.wait(poison)).error?.code).toBe("worker_crashed");
  expect([(await runner.wait(innocent)).status, fatal.received.length]).toEqual(["completed", 3]);
}, 120_000);

test("a stage that calls nothing is the one that is blamed when it keeps killing its worker", async () => {
  const run = await runner.start(
    await runner.save([script("before", "1"), script("poison", "new Promise(() => { for (;;); })")]),
  );
  for (let count = 1; count <= 3; count++) {
    const worker = await startWorker(server.env);
    const starts = server.db.selectFrom("run_stages").select("starts").where("run_id", "=", run.id);
    await expect.poll(() => starts.where("stage_id", "=", "poison").execute()).toEqual([{ starts: count }]);
    await worker.stop("SIGKILL");
  }
  await startWorker(server.env);
  const ended = await runner.wait(run);
  expect([ended.error?.code, statuses(ended)]).toEqual(["worker_crashed", { before: "completed", poison: "failed" }]);
}, 120_000);

test("a review waits through a restart and a newer version, then goes on as it began", async () => {
  const first = await startWorker(server.env);
  const stages = (word: string) => [script("load", "1"), review("check"), script("last", `"${word}"`)];
  const app = await runner.save(stages("old"));
  const waiting = await runner.run(app);
  await first.stop("SIGKILL");
  await runner.update(app, stages("new"));
  await startWorker(server.env);
  const run = await runner.answer(waiting, "approved");
  expect([run.app_version, await runner.output(run, "last")]).toEqual([1, "old"]);
});

test("cancel from another process closes an endless stream and ends an endless script, and stays", async () => {
  const endless = new Hold();
  model.script([{ text: ["On and ", endless, "on."] }]);
  const started = service.route();
  const spin = `ctx.call("http_request", { url: "${started.url}" }).then(() => { for (;;); })`;
  const worker = await startWorker({ ...server.env, STAGECRAFT_CONCURRENCY: "2" });
  const run = await runner.start(
    await runner.save([
      agent("talk", { artifact_inputs: [] }),
      script("spin", spin, { artifact_inputs: [], skills: ["http"] }),
    ]),
  );
  await endless.reached;
  await expect.poll(() => started.received.length).toBe(1);

  await runner.cancel(run);
  await model.requests[0]?.closed;
  // Its only slots are free once both executors, and so the interpreter, have ended.
  expect((await runner.saveAndRun([script("next", "1")])).status).toBe("completed");
  endless.release();
  await worker.stop();
  const after = await runner.read(run);
  expect([after.status, statuses(after), after.artifacts]).toEqual([
    "cancelled",
    { talk: "cancelled", spin: "cancelled" },
    [],
  ]);
});

test("a stage that loses the database while it looks up its model goes on", async () => {
  model.script(["All done."]);
  await startWorker(server.env);
  const app = await runner.save([agent("work")]);
  const run = await server.db.transaction().execute(async (trx) => {
    await sql`lock table model_providers`.execute(trx);
    const started = await runner.start(app);
    await interruptBlockedQuery("pg_terminate_backend", "%model_providers%");
    return started;
  });
  expect(await runner.output(await runner.wait(run), "work")).toBe("All done.");
  expect(await kindsOf(run)).toEqual(["goal", "reply"]);
});

test.each(["pg_terminate_backend", "pg_cancel_backend"])(
  "a worker goes on taking jobs after %s stops it from clearing a finished one",
  async (interrupt) => {
    const hold = new Hold();
    const receiver = service.route(async () => void (await hold.wait()));
    await startWorker(server.env);
    const app_id = await runner.save([script("one", "1")]);
    await user.trpc.webhooks.create.mutate({ app_id, url: receiver.url });
    await runner.run(app_id);
    await hold.reached;
    const itsJob = sql`select from graphile_worker._private_jobs where payload ->> 'id' is not null and locked_at is not null`;
    await server.db.transaction().execute(async (trx) => {
      await sql`${itsJob} for update`.execute(trx);
      hold.release();
      await interruptBlockedQuery(interrupt, "%delete from%_private_jobs%");
    });
    await expect.poll(async () => (await itsJob.execute(server.db)).rows).toEqual([]);
    expect((await runner.saveAndRun([script("next", "1")])).status).toBe("completed");
  },
);
