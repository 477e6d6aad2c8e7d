import { setMaxListeners } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import type checkWithinTime from "../content/check-json.thread.ts";
import { MB, memory } from "../memory/budget.ts";
import { inThread, type ThreadOptions, withThread } from "./pool.ts";

type Check = typeof checkWithinTime;

const QUICK = { schema: '{"type":"string"}', json: Buffer.from('"a"'), limitMs: 60_000 };
/** The lookahead leaves it to the backtracking engine, which would take years. */
const RUNAWAY = {
  schema: JSON.stringify({ pattern: "^(?=a)(a+)+$" }),
  json: Buffer.from(`"${"a".repeat(80)}!"`),
  limitMs: 3_600_000,
};

function check(job: typeof QUICK, options: Partial<ThreadOptions> = {}) {
  return inThread<Check>("check-json", job, { bytes: 0, ...options });
}

test.each([0, 100 * MB])("a job of %i bytes that passes its deadline ends only its thread", async (bytes) => {
  expect(await check(RUNAWAY, { bytes, deadlineMs: 500 })).toBeUndefined();
  expect(await check(QUICK, { bytes })).toEqual({ issues: [] });
  expect(memory.reserved).toBe(0);
});

test("a quick job passes any number of long ones, which stop when they are cancelled", async () => {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const long = Promise.allSettled(
    Array.from({ length: 20 }, () => check(RUNAWAY, { isLong: true, signal: controller.signal })),
  );
  expect(await check(QUICK)).toEqual({ issues: [] });
  controller.abort("cancelled");
  expect(await long).toEqual(Array(20).fill({ status: "rejected", reason: "cancelled" }));
  expect(await check(QUICK, { isLong: true })).toEqual({ issues: [] });
});

test("one owner's backlog does not go before another's job", async () => {
  const started: string[] = [];
  const work = (owner: string) =>
    withThread("check-json", { owner, bytes: 0, isLong: true }, async () => started.push(owner));
  await Promise.all([...Array(40).fill("a"), "b"].map(work));
  expect(started.indexOf("b")).toBeLessThanOrEqual(8);
});

test("a job's files are gone when it ends, even by failing", async () => {
  let path = "";
  const failing = withThread("check-json", { bytes: 0 }, async (thread) => {
    path = await thread.file(["a", Buffer.from("b")]);
    throw new Error(await readFile(path, "utf8"));
  });
  await expect(failing).rejects.toThrow("ab");
  expect(existsSync(path)).toBe(false);
});
