import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Level, MB, MemoryBudget, type MemoryReservation } from "./budget.ts";

/** 700 MB are for any request, and 100 MB more for small ones. */
function setUp() {
  const budget = new MemoryBudget(800 * MB);
  const held = new Map<string, MemoryReservation>();
  return {
    budget,
    running: () => [...held.keys()],
    async ask(name: string, mb: number, level: Level = "data", signal?: AbortSignal): Promise<void> {
      budget.reserve(mb * MB, { owner: name[0], level, signal }).then(
        (reservation) => held.set(name, reservation),
        () => {},
      );
      await setImmediate();
    },
    async end(name: string): Promise<void> {
      held.get(name)?.release();
      held.delete(name);
      await setImmediate();
    },
  };
}

test("owners take turns, and a small job passes another's backlog", async () => {
  const { ask, end, running } = setUp();
  for (const name of ["a1", "a2", "a3", "a4", "b1"]) await ask(name, 700);
  await ask("c1", 20);
  expect(running()).toEqual(["a1", "c1"]);
  await end("a1");
  await end("a2");
  expect(running()).toEqual(["c1", "b1"]);
});

test("a request larger than the budget runs alone, and later ones do not starve it", async () => {
  const { ask, end, running } = setUp();
  await ask("a1", 200);
  await ask("b1", 5000);
  await ask("c1", 200);
  expect(running()).toEqual(["a1"]);
  await end("a1");
  expect(running()).toEqual(["b1"]);
  await end("b1");
  expect(running()).toEqual(["c1"]);
});

test("a request that is given up lets those behind it in", async () => {
  const { ask, running, budget } = setUp();
  const controller = new AbortController();
  await ask("a1", 400);
  await ask("b1", 400, "data", controller.signal);
  await ask("c1", 200);
  controller.abort();
  await setImmediate();
  expect([running(), budget.waiting]).toEqual([["a1", "c1"], 0]);
});

test("only a real wait is untimed", async () => {
  const budget = new MemoryBudget(800 * MB);
  let waits = 0;
  const untimed = <T>(wait: () => Promise<T>): Promise<T> => {
    waits++;
    return wait();
  };
  const first = await budget.reserve(600 * MB, { level: "job", untimed });
  const second = budget.reserve(600 * MB, { level: "job", untimed });
  first.resize(50 * MB);
  await second;
  expect([waits, budget.reserved]).toEqual([1, 650 * MB]);
});

test("nested reservations always finish, and pass the budget by one request of each level at most", async () => {
  const size = fc.integer({ min: 0, max: 1000 });
  const work = fc.record({ owner: fc.constantFrom("a", "b", "c"), data: size, script: size, job: size });
  await fc.assert(
    fc.asyncProperty(fc.array(work, { maxLength: 12 }), async (all) => {
      const budget = new MemoryBudget(800 * MB);
      const most = (level: Level): number => Math.max(...all.map((each) => each[level]));
      await Promise.all(
        all.map(({ owner, data, script, job }) =>
          budget.using(data * MB, { owner, level: "data" }, () =>
            budget.using(script * MB, { owner, level: "script" }, () =>
              budget.using(job * MB, { owner, level: "job" }, async () => {
                await setImmediate();
                const excess = Math.max(most("data") - 700, 0) + most("script") + most("job");
                expect(budget.reserved / MB).toBeLessThanOrEqual(800 + excess);
              }),
            ),
          ),
        ),
      );
      expect(budget.reserved).toBe(0);
    }),
  );
});

test("an owner is told when its holding keeps someone else waiting, and not when it waits for itself", async () => {
  const budget = new MemoryBudget(100 * MB);
  const held = await budget.reserve(80 * MB, { owner: "a", level: "data" });
  const own = budget.using(80 * MB, { owner: "a", level: "data" }, async () => {});
  expect(budget.keepsOthersWaiting("a")).toBe(false);
  const other = budget.using(80 * MB, { owner: "b", level: "data" }, async () => {});
  expect([budget.keepsOthersWaiting("a"), budget.keepsOthersWaiting("b")]).toEqual([true, false]);
  held.release();
  await Promise.all([own, other]);
});
