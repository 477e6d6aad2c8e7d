import { describe, expect, it, onTestFinished, type TestContext, vi } from "vitest";
import type { ScriptLanguage } from "../../../shared/app/stage.ts";
import { memory } from "../memory/budget.ts";
import { chooseBackend } from "./backends.ts";
import type { ScriptRequest } from "./interpreter.ts";
import { MB, SCRIPT_LIMITS } from "./limits.ts";
import { JailPool } from "./pool.ts";
import type { ScriptValue } from "./protocol.ts";
import { scriptRequest } from "./testing/script-request.ts";
import { testSandbox } from "./testing/test-sandbox.ts";

const NOTHING = { node: "export default () => 0;", python: "def main(ctx): return 0" };

const js = (body: string): string => `export default async (ctx) => { ${body} };`;
const py = (...lines: string[]): string => ["import os\ndef main(ctx):", ...lines].join("\n    ");

/** What one run leaves, how the next would see it, and whether the jail can be kept all the same. */
const LEFTOVERS: Record<ScriptLanguage, [what: string, leave: string, see: string, isKept: boolean][]> = {
  node: [
    ["a patched prototype", js("Array.prototype.left = 1;"), js("return 'left' in [];"), true],
    ["a patched built-in", js("Math.max = () => 9;"), js("return Math.max(1) === 9;"), true],
    ["a property of console", js("console.log.left = 1;"), js("return 'left' in console.log;"), true],
    ["its last match", js("/secret/.test('secret');"), js("return RegExp.lastMatch === 'secret';"), true],
    [
      "a pending promise",
      js("new Promise((go) => (Object.go = go)).then(() => (Object.left = 1));"),
      js("return 'go' in Object;"),
      true,
    ],
    ["a global", js("globalThis.left = 1;"), js("return typeof left !== 'undefined';"), false],
    ["a patched class of Node's", js("URL.left = 1;"), js("return 'left' in URL;"), false],
    [
      "a patched module",
      js("(await import('os')).default.left = 1;"),
      js("return 'left' in (await import('os')).default;"),
      false,
    ],
    [
      "a timer",
      js("setInterval(() => (Object.left = 1), 1).unref();"),
      js("await new Promise((go) => setTimeout(go, 20)); return 'left' in Object;"),
      false,
    ],
    ["its environment", js("process.env.LEFT = '1';"), js("return 'LEFT' in process.env;"), false],
    [
      "a file",
      js("(await import('fs')).writeFileSync('/tmp/left', '');"),
      js("return (await import('fs')).existsSync('/tmp/left');"),
      false,
    ],
  ],
  python: [
    ["a patched module", py("os.left = 1"), py("return hasattr(os, 'left')"), true],
    ["a built-in", py("import builtins", "builtins.left = 1"), py("return 'left' in __builtins__"), true],
    ["its environment", py("os.environ['LEFT'] = '1'"), py("return 'LEFT' in os.environ"), true],
    ["its folder", py("os.chdir('/')"), py("return os.getcwd() == '/'"), true],
    ["a timer", py("import signal", "signal.alarm(99)"), py("import signal", "return signal.alarm(0) > 0"), true],
    [
      "a random seed",
      py("import random", "random.seed(1)"),
      py("import random", "return random.random() == random.Random(1).random()"),
      true,
    ],
    ["a file", py("open('/tmp/left', 'w').close()"), py("return os.path.exists('/tmp/left')"), false],
    [
      "a child process",
      py("import subprocess", "subprocess.Popen(['sleep', '99'], start_new_session=True)"),
      py("return any('sleep' in open(f'/proc/{p}/comm').read() for p in os.listdir('/proc') if p.isdigit())"),
      false,
    ],
  ],
};

describe.each(["bubblewrap", "unshare", "quickjs"] as const)("jails of %s", (name) => {
  const open = testSandbox(name);
  let backend: ReturnType<typeof chooseBackend> | undefined;

  /** Gives a function that does a run of one script, and says which process it was in. */
  async function openPool(test: TestContext, language: ScriptLanguage = "node") {
    if (!(await open(test)).status.languages.includes(language)) test.skip("It has no Python.");
    backend ??= chooseBackend(name, 320);
    const pool = new JailPool(await backend);
    onTestFinished(() => pool.close());
    return async (code: string, sharing: string | undefined, rights = "") => {
      const holder = { sharing, languages: new Set<ScriptLanguage>(), isClosed: false };
      const request = scriptRequest(language, code);
      const jail = await pool.take(holder, rights, 0, request);
      const value = await jail.interpreter.run(request).catch(String);
      pool.putBack(jail);
      pool.letGo(holder);
      return { value, process: jail.interpreter.process };
    };
  }

  for (const language of name === "quickjs" ? (["node"] as const) : (["node", "python"] as const)) {
    for (const [what, leave, see, isKept] of LEFTOVERS[language]) {
      if (name !== "bubblewrap" && !["a patched prototype", "a patched module", "a file"].includes(what)) continue;
      if (name === "quickjs" && !isKept) continue;
      it(`hides from the next run what a ${language} script left: ${what}`, async (test) => {
        const run = await openPool(test, language);
        const [first, second] = [await run(leave, "app"), await run(see, "app")];
        expect([first.value, second.value, first.process === second.process]).toEqual([null, false, isKept]);
      });
    }
  }

  if (name !== "bubblewrap") return;

  it("shares a jail only between runs with the same key and rights", async (test) => {
    const run = await openPool(test);
    const { process } = await run(NOTHING.node, "app");
    expect((await run(NOTHING.node, "other")).process).not.toBe(process);
    expect((await run(NOTHING.node, "app", "http")).process).not.toBe(process);
    const visitor = await run(NOTHING.node, undefined);
    expect([visitor.process === process, visitor.process.alive]).toEqual([false, false]);
    expect((await run(NOTHING.node, "app")).process).toBe(process);
  });

  it.for([
    ["failed", "throw 1;"],
    ["goes on after it has returned", "(async () => { for (;;) await 0; })();"],
  ])("ends a jail whose script %s", async ([, body = ""], test) => {
    const run = await openPool(test);
    const { process } = await run(js(body), "app");
    expect((await run(NOTHING.node, "app")).value).toBe(0);
    expect(process.alive).toBe(false);
  });

  it("ends a jail that has been idle too long", async (test) => {
    const { process } = await (await openPool(test))(NOTHING.node, "app");
    const later = vi.spyOn(performance, "now").mockReturnValue(performance.now() + SCRIPT_LIMITS.idleJailMs + 1);
    onTestFinished(() => later.mockRestore());
    await process.ended;
    expect(process.alive).toBe(false);
  });

  it("keeps only so many, and ends the one unused for longest", async (test) => {
    const run = await openPool(test, "python");
    const alive = [];
    for (let n = 0; n <= SCRIPT_LIMITS.keptJails; n++) alive.push((await run(NOTHING.python, `app ${n}`)).process);
    expect(alive.flatMap((process, n) => (process.alive ? [] : n))).toEqual([0]);
  });
});

describe("scripts under a small memory budget", () => {
  const open = testSandbox("bubblewrap");

  async function runnerWith(test: TestContext, budgetMb: number) {
    const sandbox = await open(test);
    const { limit } = memory;
    memory.limit = budgetMb * MB;
    onTestFinished(() => {
      memory.limit = limit;
    });
    return (code: string, rest?: Partial<ScriptRequest>): Promise<ScriptValue> => {
      const session = sandbox.session("app");
      return session.run(scriptRequest("node", code, rest), "").finally(() => session.close());
    };
  }

  it("lets small ones wait on their calls side by side", async (test) => {
    const run = await runnerWith(test, 200);
    const answers: (() => void)[] = [];
    const call: ScriptRequest["call"] = () =>
      new Promise((resolve) => {
        if (answers.push(() => resolve({ value: 1 })) === 8) for (const answer of answers) answer();
      });
    const results = await Promise.all(Array.from({ length: 8 }, () => run(js("return ctx.call('wait');"), { call })));
    expect(results).toEqual(Array(8).fill(1));
  });

  it("has large ones take turns, off the clock", async (test) => {
    const run = await runnerWith(test, 100);
    const code = js(`const held = Buffer.alloc(12e7, 1);
      await new Promise((go) => setTimeout(go, 1000));
      await ctx.call("hold");
      return held.length;`);
    const counts = { holding: 0, most: 0, waits: 0 };
    async function call(): Promise<{ value: null }> {
      counts.most = Math.max(counts.most, ++counts.holding);
      await new Promise((resolve) => setTimeout(resolve, 300));
      counts.holding--;
      return { value: null };
    }
    const untimed = <T>(wait: () => Promise<T>): Promise<T> => wait().finally(() => counts.waits++);
    expect(await Promise.all([1, 2, 3].map(() => run(code, { call, untimed })))).toEqual([12e7, 12e7, 12e7]);
    expect(counts.most).toBe(1);
    expect(counts.waits).toBeGreaterThan(0);
  });

  it("lets a script's tool run a script, and that one a job larger than the budget", async (test) => {
    const run = await runnerWith(test, 10);
    const code = js("return ctx.call('inner');");
    const job = () => memory.using(500 * MB, { level: "job" }, async () => ({ value: "done" }));
    const call = async () => ({ value: String(await run(code, { isTool: true, call: job })) });
    expect(await Promise.all([run(code, { call }), run(code, { call })])).toEqual(["done", "done"]);
  });

  it("gives up idle jails to other work", async (test) => {
    const run = await runnerWith(test, 200);
    await run(NOTHING.node);
    expect(memory.reserved).toBeGreaterThan(0);
    expect(await memory.using(199 * MB, { level: "data" }, async () => "admitted")).toBe("admitted");
  });
});
