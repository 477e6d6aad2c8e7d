import { beforeEach, expect, it } from "vitest";
import { SCRIPT_LIMITS } from "./limits.ts";
import type { ScriptValue } from "./protocol.ts";
import type { Sandbox, SandboxSession } from "./sandbox.ts";
import { scriptRequest } from "./testing/script-request.ts";
import { testSandbox } from "./testing/test-sandbox.ts";

const open = testSandbox("none");
const openQuickJs = testSandbox("quickjs");
const COUNT_VISITS = "export default () => (globalThis.visits = (globalThis.visits ?? 0) + 1);";

let sandbox: Sandbox;
let session: SandboxSession;

beforeEach(async (test) => {
  sandbox = await open(test);
  session = sandbox.session();
  return () => session.close();
});

function run(code: string, rights = "", within = session): Promise<ScriptValue> {
  return within.run(scriptRequest("node", code), rights);
}

it("reuses an interpreter only within a session and for equal rights", async () => {
  expect([await run(COUNT_VISITS), await run(COUNT_VISITS)]).toEqual([1, 2]);
  expect(await run(COUNT_VISITS, "http")).toBe(1);
  expect(await run(COUNT_VISITS, "", sandbox.session())).toBe(1);
});

it("starts a script's own variables afresh", async () => {
  const code = "let count = 0; export default () => ++count;";
  expect([await run(code), await run(code)]).toEqual([1, 1]);
});

it("gives scripts that run side by side an interpreter each", async () => {
  expect(await Promise.all([1, 2, 3].map(() => run(COUNT_VISITS)))).toEqual([1, 1, 1]);
});

it.each([
  ["failed", "export default () => { throw 1; };"],
  ["left a timer running", "export default () => void setInterval(() => {}, 1000);"],
])("discards an interpreter whose script %s", async (_what, code) => {
  await run(COUNT_VISITS);
  await run(code).catch(() => {});
  expect(await run(COUNT_VISITS)).toBe(1);
});

it("waits for a timer that the script awaits", async () => {
  expect(await run("export default () => new Promise((resolve) => setTimeout(resolve, 5, 7));")).toBe(7);
});

it("finishes calls that the script did not await, a few at a time", async () => {
  const counts = { active: 0, most: 0, done: 0 };
  const code = "export default (ctx) => { for (let i = 0; i < 100; i++) ctx.call('echo'); };";
  async function call(): Promise<{ value: null }> {
    counts.most = Math.max(counts.most, ++counts.active);
    await new Promise(setImmediate);
    counts.active--;
    counts.done++;
    return { value: null };
  }
  await session.run(scriptRequest("node", code, { call }), "");
  expect(counts.done).toBe(100);
  expect(counts.most).toBeLessThanOrEqual(SCRIPT_LIMITS.callsAtOnce);
});

it("stops reading a result at the size limit", async () => {
  const code = "import fs from 'fs'; export default () => { for (;;) fs.writeSync(4, Buffer.alloc(1e6, 'x')); };";
  await expect(run(code)).rejects.toThrow(/larger than 150 MB/);
});

it("refuses bytes aimed at a prototype", async () => {
  const result = { json: {}, bytes: [{ path: ["__proto__", "toString"], base64: "" }] };
  const line = JSON.stringify(`${JSON.stringify({ type: "returned", result, reusable: true })}\n`);
  await expect(run(`import fs from 'fs'; export default () => fs.writeSync(4, ${line});`)).rejects.toThrow(/reserves/);
});

it("says how to get Python where there is no jail", async (test) => {
  const quickJs = await openQuickJs(test);
  expect(quickJs.status.languages).toEqual(["node"]);
  await expect(quickJs.session().run(scriptRequest("python", ""), "")).rejects.toMatchObject({
    code: "sandbox_unavailable",
    message: expect.stringMatching(/cannot run Python.*install bubblewrap/),
  });
});
