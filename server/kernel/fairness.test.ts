import { expect, test } from "vitest";
import { startRig } from "./testing/rig.ts";
import { Runner } from "./testing/runner.ts";
import { numbers, post, script, takes } from "./testing/stages.ts";

const { runner, server, service } = await startRig({ STAGECRAFT_CONCURRENCY: "4" });
const other = new Runner(await server.addUser());
const small = await other.save([script("quick", "1")]);

test("a wide run leaves room for other people's", async () => {
  const route = service.route(() => "hang");
  const wide = await runner.start(
    await runner.save(Array.from({ length: 12 }, (_, index) => post(`s${index}`, route.url, takes()))),
  );
  await expect.poll(() => route.received.length).toBe(2);
  expect([(await other.run(small)).status, route.received.length]).toEqual(["completed", 2]);
  await runner.cancel(wide);
});

test("someone else's run starts at once in a worker that one person has filled, whose backlog keeps its order", async () => {
  const waiting: (() => void)[] = [];
  const route = service.route(() => new Promise((answer) => waiting.push(() => answer(undefined))));
  const app = await runner.save([post("send", route.url)]);
  const backlog = [];
  for (let count = 0; count < 12; count++) backlog.push(await runner.start(app));
  await expect.poll(() => waiting.length).toBe(4);

  expect([(await other.run(small)).status, route.received.length]).toEqual(["completed", 4]);
  waiting.shift()?.();
  await expect.poll(() => route.received.length).toBe(5);
  const runs = await Promise.all(backlog.slice(4).map((queued) => runner.read(queued)));
  expect(runs.map(({ status }) => status)).toEqual(["running", ...Array(7).fill("pending")]);
  await Promise.all(backlog.map((queued) => runner.cancel(queued)));
});

test("long loops that fill the worker give up their places in turn", async () => {
  const route = service.route(() => new Promise((answer) => setTimeout(answer, 100)));
  const loop = { ...takes({ rows: "load.out" }), for_each: { over: "rows", concurrency: 1 } };
  const app = await runner.save([numbers("load", 5000), post("send", route.url, loop)]);
  const loops = await Promise.all([1, 2, 3, 4].map(() => runner.start(app)));
  await expect.poll(() => route.received.length).toBeGreaterThan(8);
  expect((await runner.saveAndRun([script("quick", "1")])).status).toBe("completed");
  expect(new Set(route.received.map(({ key }) => key)).size).toBe(route.received.length);
  await Promise.all(loops.map((run) => runner.cancel(run)));
});
