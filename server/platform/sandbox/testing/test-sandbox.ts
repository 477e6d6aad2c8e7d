import { spawnSync } from "node:child_process";
import { pino } from "pino";
import { afterAll, type TestContext } from "vitest";
import { createSandbox, type Sandbox, type SandboxStatus } from "../sandbox.ts";

/** Small, so that a script reaches it quickly. */
const TEST_MEMORY_MB = 320;

/** Asked without our own code, so that a fault of ours fails the tests rather than skip them. */
function machineAllows(backend: SandboxStatus["backend"]): boolean {
  if (backend === "bubblewrap") {
    return spawnSync("bwrap", ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]).status === 0;
  }
  if (backend === "unshare") {
    return spawnSync("unshare", ["--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "true"]).status === 0;
  }
  return true;
}

/**
 * A sandbox for one suite. Where a jail cannot run, each of its tests is skipped with the reason, which is also
 * printed. QuickJS and `none` must run everywhere.
 */
export function testSandbox(backend: SandboxStatus["backend"]): (test: TestContext) => Promise<Sandbox> {
  let opening: Promise<Sandbox | string> | undefined;

  async function open(): Promise<Sandbox | string> {
    try {
      return await createSandbox({ backend, log: pino({ level: "silent" }), memoryMb: TEST_MEMORY_MB });
    } catch (error) {
      if (machineAllows(backend)) throw error;
      process.stderr.write(`\nNOT TESTED on this machine: the ${backend} sandbox. ${error}\n`);
      return String(error);
    }
  }

  afterAll(async () => {
    const sandbox = await opening;
    if (typeof sandbox === "object") await sandbox.close();
  });

  return async (test) => {
    opening ??= open();
    const sandbox = await opening;
    return typeof sandbox === "string" ? test.skip(sandbox) : sandbox;
  };
}
