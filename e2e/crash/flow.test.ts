import { expect, test } from "vitest";
import { startRig } from "../../server/kernel/testing/rig.ts";
import { statuses } from "../../server/kernel/testing/runner.ts";
import { numbers, post, script, takes, wait } from "../../server/kernel/testing/stages.ts";
import { startWorker } from "./start-worker.ts";

const { runner, server, service } = await startRig({}, { worker: false });

const read = (id: string, url: string, keys = {}) => post(id, "", { arguments: { url }, ...keys });
const queriesOf = ({ received }: { received: { path: string }[] }) => received.map(({ path }) => path.split("?")[1]);
const each = (through: string) => ({
  ...takes({ rows: "load.out" }),
  for_each: { over: "rows", through, concurrency: 1 },
});

test("kill -9 in an item's second round repeats no write, and a timer and a callback outlast it", async () => {
  const sent = service.route();
  const slow = service.route((_request, count) => (count === 4 ? "hang" : undefined));
  const first = await startWorker(server.env);
  const waiting = await runner.start(
    await runner.save([
      script("ask", "ctx.callbacks.hold"),
      wait("hold", { callback: true }),
      wait("pause", { wait_ms: 1000, ...takes(), after: ["ask"] }),
    ]),
  );
  await expect.poll(async () => statuses(await runner.read(waiting)).hold).toBe("waiting");
  const looping = await runner.start(
    await runner.save([
      numbers("load", 2),
      post("send", `${sent.url}?{{item.n}}-{{round}}`, each("look")),
      read("look", slow.url, { repeat: { from: "send", until: "round == 2" } }),
    ]),
  );
  await expect.poll(() => slow.received.length).toBe(4);
  await first.stop("SIGKILL");
  await runner.call("POST", new URL(await runner.output(await runner.read(waiting), "ask")).pathname, { paid: true });
  await startWorker(server.env);

  expect([(await runner.wait(looping)).status, slow.received.length]).toEqual(["completed", 5]);
  expect(queriesOf(sent)).toEqual(["1-1", "1-2", "2-1", "2-2"]);
  const called = await runner.wait(waiting);
  expect([called.status, await runner.output(called, "hold")]).toEqual(["completed", { paid: true }]);
});

test("SIGTERM lets the write that ends a round finish, and the next worker begins the next round", async () => {
  let answer = () => {};
  const held = new Promise<undefined>((resolve) => {
    answer = () => resolve(undefined);
  });
  const sent = service.route((_request, count) => (count === 2 ? held : undefined));
  const slow = service.route((_request, count) => (count === 1 ? "hang" : undefined));
  const leaving = await startWorker(server.env);
  const stage = post("send", `${sent.url}?{{round}}`, { repeat: { from: "send", until: "round == 3" } });
  const run = await runner.start(await runner.save([stage]));
  const reading = await runner.start(
    await runner.save([numbers("load", 1), read("look", slow.url, each("last")), script("last", "1")]),
  );
  await expect.poll(() => [sent.received.length, slow.received.length]).toEqual([2, 1]);

  const stopped = leaving.stop("SIGTERM");
  // The read is given up once the worker has begun to stop.
  const holder = server.db.selectFrom("leases").select("worker_id").where("id", "=", reading.id);
  await expect.poll(() => holder.execute()).toEqual([{ worker_id: null }]);
  answer();
  expect([(await stopped).code, queriesOf(sent)]).toEqual([0, ["1", "2"]]);

  await startWorker(server.env);
  expect([(await runner.wait(run)).status, queriesOf(sent)]).toEqual(["completed", ["1", "2", "3"]]);
  expect((await runner.wait(reading)).status).toBe("completed");
});

test("a stage in an item's loop that keeps killing its worker is the one that is blamed", async () => {
  const run = await runner.start(
    await runner.save([
      numbers("load", 2),
      script("before", "1", each("poison")),
      script("poison", "ctx.round === 1 || new Promise(() => { for (;;); })", {
        repeat: { from: "before", until: "round == 2" },
      }),
    ]),
  );
  const starts = server.db.selectFrom("run_frame_stages").select("starts").where("run_id", "=", run.id);
  for (let count = 1; count <= 3; count++) {
    const worker = await startWorker(server.env);
    await expect.poll(() => starts.where("stage_id", "like", "%#2/poison").execute()).toEqual([{ starts: count }]);
    await worker.stop("SIGKILL");
  }
  await startWorker(server.env);
  expect((await runner.wait(run)).error).toMatchObject({
    code: "worker_crashed",
    stage_id: "poison",
    message: expect.stringMatching(/^Item 1 of 2 failed. Round 2 failed/),
  });
}, 120_000);
