import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it, onTestFinished, type TestContext } from "vitest";
import { startLoopbackServer } from "../../tools/testing/loopback-server.ts";
import type { ScriptValue } from "./protocol.ts";
import { scriptRequest } from "./testing/script-request.ts";
import { testSandbox } from "./testing/test-sandbox.ts";

describe.each(["bubblewrap", "unshare"] as const)("the %s jail", (backend) => {
  const open = testSandbox(backend);

  /** Resolves to the expression's value, or to the code of the error that it throws. */
  async function attempt(test: TestContext, expression: string, item?: string): Promise<ScriptValue> {
    const code = `import fs from "node:fs";
      export default async (ctx) => { try { return await (${expression}); } catch (e) { return (e.cause ?? e).code; } };`;
    const session = (await open(test)).session();
    return session.run(scriptRequest("node", code, { item }), "").finally(() => session.close());
  }

  it("has an empty environment", async (test) => {
    expect(await attempt(test, "Object.keys(process.env)")).toEqual([]);
  });

  it("hides the host's files", async (test) => {
    const folder = await mkdtemp(join(tmpdir(), "stagecraft-jail-"));
    onTestFinished(() => rm(folder, { recursive: true }));
    await writeFile(join(folder, "private.txt"), "private");
    expect(await attempt(test, "fs.readFileSync(ctx.item, 'utf8')", join(folder, "private.txt"))).toBe("ENOENT");
  });

  it("cannot reach a server on the host", async (test) => {
    const server = await startLoopbackServer((_request, response) => response.end());
    const connect =
      "import('node:http').then((http) => new Promise((ok, no) => http.get(ctx.item, ok).on('error', no)))";
    expect(await attempt(test, connect, server.url)).toMatch(/ECONNREFUSED|ENETUNREACH/);
    expect(server.requests).toEqual([]);
  });

  it("mounts nothing writable but /tmp and devices, and holds no capability", async (test) => {
    const facts = await attempt(test, "['mounts', 'status'].map((f) => fs.readFileSync('/proc/self/' + f)).join('')");
    const writable = [...String(facts).matchAll(/^\S+ (\S+) \S+ rw/gm)].map((mount) => mount[1]);
    expect(writable.filter((path) => !path?.startsWith("/dev/"))).toEqual(["/tmp"]);
    expect(facts).toMatch(/CapEff:\s+0+\n[\s\S]*NoNewPrivs:\s+1/);
  });

  it("has a /tmp of bounded size that no other session sees", async (test) => {
    const fill = "Array.from({ length: 30 }, () => fs.appendFileSync('/tmp/big', (ctx.chunk ??= Buffer.alloc(1e7))))";
    expect(await attempt(test, fill)).toBe("ENOSPC");
    expect(await attempt(test, "fs.existsSync('/tmp/big')")).toBe(false);
  });
});

/** The parent of each process that is still running, by pid. */
function runningProcesses(): Map<number, number> {
  const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" });
  return new Map([...rows.matchAll(/(\d+) +(\d+) +[^Z ]/g)].map((row) => [Number(row[1]), Number(row[2])]));
}

function descendantsOf(pid: number | undefined, parents: Map<number, number>): number[] {
  return [...parents].flatMap(([child, parent]) => (parent === pid ? [child, ...descendantsOf(child, parents)] : []));
}

describe.each(["bubblewrap", "unshare", "quickjs"] as const)("a busy %s interpreter", (backend) => {
  const open = testSandbox(backend);

  it("dies with a server that is killed", async (test) => {
    await open(test);
    const script = fileURLToPath(new URL("testing/looping-server.ts", import.meta.url));
    const server = spawn(process.execPath, ["--import", "tsx", script, backend], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    onTestFinished(() => void server.kill("SIGKILL"));
    await once(server.stdout, "data");
    const started = descendantsOf(server.pid, runningProcesses());
    expect(started).not.toEqual([]);
    server.kill("SIGKILL");
    await expect.poll(() => [...runningProcesses().keys()].filter((pid) => started.includes(pid))).toEqual([]);
  });
});
