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

test("someone else's run goes ahead of one person's backlog", async () => {
  const waiting: (() => void)[] = [];
  const route = service.route(() => new Promise((answer) => waiting.push(() => answer(undefined))));
  const app = await runner.save([post("send", route.url)]);
  const backlog = [];
  for (let count = 0; count < 12; count++) backlog.push(await runner.start(app));
  await expect.poll(() => waiting.length).toBe(4);

  const run = await other.start(small);
  for (const release of waiting.splice(0, 2)) release();
  expect((await other.wait(run)).status).toBe("completed");
  expect(route.received.length).toBeLessThanOrEqual(6);
  await Promise.all(backlog.map((queued) => runner.cancel(queued)));
});

test("long loops that fill the worker give up their places in turn", async () => {
  const route = service.route(() => new Promise((answer) => setTimeout(answer, 100)));
  const loop = { ...takes({ rows: "load.out" }), for_each: { over: "rows", concurrency: 1 } };
  const app = await runner.save([numbers("load", 5000), post("send", route.url, loop)]);
  const loops = await Promise.all([1, 2, 3, 4].map(() => runner.start(app)));
  await expect.poll(() => route.received.length).toBeGreaterThan(8);
  expect((await other.run(small)).status).toBe("completed");
  expect(new Set(route.received.map(({ key }) => key)).size).toBe(route.received.length);
  await Promise.all(loops.map((run) => runner.cancel(run)));
});
