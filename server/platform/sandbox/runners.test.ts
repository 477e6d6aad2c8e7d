import { beforeEach, describe, expect, it } from "vitest";
import type { ScriptRequest } from "./interpreter.ts";
import type { ScriptValue } from "./protocol.ts";
import type { Reading } from "./runners/recording.ts";
import type { SandboxSession } from "./sandbox.ts";
import { scriptRequest } from "./testing/script-request.ts";
import { testSandbox } from "./testing/test-sandbox.ts";
import { FAILURES, SUCCESSES } from "./testing/vectors.ts";

const RUNNERS = [
  ["bubblewrap", "node"],
  ["bubblewrap", "python"],
  ["unshare", "node"],
  ["unshare", "python"],
  ["quickjs", "node"],
  ["none", "node"],
  ["none", "python"],
] as const;

const PARALLEL_CALLS = {
  node: "export default (ctx) => Promise.all([0, 1, 2].map((n) => ctx.call('echo', n)));",
  python: `from concurrent.futures import ThreadPoolExecutor
def main(ctx):
    with ThreadPoolExecutor(3) as pool:
        return list(pool.map(lambda n: ctx.call('echo', n), range(3)))`,
};

const ENDLESS = {
  node: "export default () => { console.log('looping'); for (;;); };",
  python: "def main(ctx):\n    print('looping')\n    while True: pass",
};

const JS_STAMPS = "Date.now(), +new Date(), Date(), Math.random(), new (class extends Date {})().getTime()";
const stamping = (stamps: string, imports = "") =>
  `${imports}\nexport default async (ctx) => [await ctx.call("echo", [${stamps}]), Math.random(), new Date(5) instanceof Date];`;
const STAMPS = {
  quickjs: stamping(JS_STAMPS),
  node: stamping(
    `${JS_STAMPS}, crypto.randomUUID(), randomUUID(), randomInt(1e9), randomBytes(8).toString("hex"), ...crypto.getRandomValues(new Uint32Array(2))`,
    'import { randomBytes, randomInt, randomUUID } from "node:crypto";',
  ),
  python: `import random, secrets, time, uuid
from datetime import date, datetime, timezone
def main(ctx):
    stamps = [time.time(), str(time.time_ns()), time.strftime("%c"), datetime.now(timezone.utc), datetime.utcnow(), date.today()]
    stamps += [random.random(), str(uuid.uuid4()), secrets.token_hex()]
    return [ctx.call("echo", stamps), secrets.token_hex(), isinstance(datetime.min, datetime)]`,
};

describe.each(RUNNERS)("%s running %s", (backend, language) => {
  const open = testSandbox(backend);

  let session: SandboxSession | undefined;

  beforeEach(async (test) => {
    const sandbox = await open(test);
    if (!sandbox.status.languages.includes(language)) test.skip(sandbox.status.notes.join(" "));
    session ??= sandbox.session();
  });

  async function run(code: string, rest?: Partial<ScriptRequest>): Promise<ScriptValue | undefined> {
    return session?.run(scriptRequest(language, code, rest), "");
  }

  for (const { title, needs, given, returns, prints = "", fails, [language]: code } of [...SUCCESSES, ...FAILURES]) {
    if (!code || (needs === "node" && backend === "quickjs") || (needs === "confinement" && backend === "none"))
      continue;
    it(title, async () => {
      let printed = "";
      const running = run(code, { ...given, print: (text) => (printed += text) });
      if (fails)
        await expect(running).rejects.toMatchObject({ code: fails[0], message: expect.stringMatching(fails[1]) });
      else expect(await running).toEqual(returns);
      expect(printed).toBe(prints);
    });
  }

  it("runs calls side by side and matches their answers", async () => {
    const answers: (() => void)[] = [];
    const result = await run(PARALLEL_CALLS[language], {
      call: (_tool, value) =>
        new Promise((resolve) => {
          if (answers.unshift(() => resolve({ value })) === 3) for (const answer of answers) answer();
        }),
    });
    expect(result).toEqual([0, 1, 2]);
  });

  it("gives a script its earlier times and random values, and live ones after those", async () => {
    const code = STAMPS[backend === "quickjs" ? backend : language];
    const kept: Reading[] = [];
    const first = await run(code, { recording: { earlier: [], add: (readings) => kept.push(...readings) } });
    const added: Reading[] = [];
    const second = await run(code, { recording: { earlier: kept, add: (readings) => added.push(...readings) } });
    const [stamps, live] = first as ScriptValue[];
    expect([second, added]).toEqual([[stamps, expect.toSatisfy((value) => value !== live), true], []]);
  });

  if (language === "python") {
    it("orders a set alike in every interpreter", async () => {
      const code = "def main(ctx):\n    return list(set('abcdefghijklmnop'))";
      const other = await session?.run(scriptRequest(language, code), "other rights");
      expect(await run(code)).toEqual(other);
    });
  }

  if (language === "node") {
    const EACH = "export default (ctx) => { [1, 2].forEach(async (n) => ctx.call(TOOL, await ctx.call('echo', n))); };";

    it("goes on with what the script began and did not await", async () => {
      const calls: unknown[] = [];
      await run(EACH.replace("TOOL", "'send'"), {
        call: async (tool, value) => calls.push([tool, value]) && { value },
      });
      expect(calls.slice(2)).toEqual([
        ["send", 1],
        ["send", 2],
      ]);
    });

    it("fails when a call that the script did not await fails", async () => {
      await expect(run(EACH.replace("TOOL", "'missing'"))).rejects.toThrow("no tool named missing");
    });
  }

  it("ends an endless loop on the signal", async () => {
    const cancel = new AbortController();
    const running = run(ENDLESS[language], { signal: cancel.signal, print: () => cancel.abort("cancelled") });
    await expect(running).rejects.toBe("cancelled");
  });

  it("passes on a call's rejection, which the script cannot catch", async () => {
    await expect(run(PARALLEL_CALLS[language], { call: () => Promise.reject("gate") })).rejects.toBe("gate");
  });
});
