import { execFile } from "node:child_process";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { distPath } from "../../config/index.ts";
import { findOnPath } from "./find-on-path.ts";
import type { Program } from "./launch.ts";

/** An interpreter has no TypeScript loader, so the runners always come from the build. */
const RUNNERS = distPath("server/platform/sandbox/runners");
const PYTHON_RUNNER = join(RUNNERS, "python_main.py");

/** The rest is for Buffers, stacks and compiled code. */
const HEAP_SHARE = 0.75;

const execute = promisify(execFile);

/** Node 24 maps half a gigabyte for compiled code, and `prlimit --data` counts it although it is never touched. */
async function reservedByNode(): Promise<number> {
  if (process.platform !== "linux") return 0;
  const readStatus = 'fs.readFileSync("/proc/self/status", "utf8")';
  const { stdout } = await execute(process.execPath, ["-p", readStatus], { env: {} });
  return Number(/^VmData:\s+(\d+) kB/m.exec(stdout)?.[1] ?? 0) * 1024;
}

export async function nodeProgram(memoryMb: number): Promise<Program> {
  const node = realpathSync(process.execPath);
  const heap = `--max-old-space-size=${Math.floor(memoryMb * HEAP_SHARE)}`;
  return {
    command: [node, heap, "--no-warnings", join(RUNNERS, "node-main.js")],
    // package.json is what tells Node that the runner is a module.
    reads: [node, join(node, "../../lib"), RUNNERS, distPath("../package.json")],
    reservedBytes: await reservedByNode(),
  };
}

export function quickJsProgram(memoryMb: number): Program {
  // QuickJS must reach its own stack limit, which a script's author is told about, before V8 reaches this one.
  const stack = "--stack-size=6000";
  return { command: [process.execPath, stack, join(RUNNERS, "quickjs-main.js"), String(memoryMb)], reads: [] };
}

const WHERE_IS_PYTHON = `import os, sys
assert sys.version_info >= (3, 9)
print(os.path.realpath(sys.executable)); print(os.path.realpath(sys.base_prefix))`;

/** Each Python on the PATH is asked where it really lives, because a pyenv shim cannot run inside a jail. */
export async function* pythonPrograms(): AsyncGenerator<Program> {
  for (const candidate of findOnPath("python3")) {
    const answer = await execute(candidate, ["-I", "-S", "-c", WHERE_IS_PYTHON], { timeout: 20_000 }).catch(
      () => undefined,
    );
    const [python, prefix] = answer?.stdout.split("\n") ?? [];
    if (!python || !prefix) continue;
    yield {
      // With one hash seed, a script that starts again goes through its sets in the same order.
      command: ["env", "PYTHONHASHSEED=0", python, "-s", "-S", "-B", "-X", "utf8", PYTHON_RUNNER],
      reads: [python, join(prefix, "lib"), join(prefix, "lib64"), PYTHON_RUNNER],
    };
  }
}
