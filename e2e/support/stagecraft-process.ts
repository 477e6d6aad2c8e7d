import { spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "../../scripts/run.js";
import type { Environment } from "../../server/platform/config/settings.ts";

export interface Ended {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface StagecraftProcess {
  /** Empty for a worker. */
  url: string;
  pid: number | undefined;
  output(): string;
  signal(signal: NodeJS.Signals): void;
  /** Resolves when the process has ended. */
  stop(signal?: NodeJS.Signals): Promise<Ended>;
}

/**
 * Runs the built command with no settings but `env`, whatever the developer's shell or `.env` holds. It is this tree's,
 * unless TEST_BUILD names the folder of another.
 */
function launch(args: string[], env: Environment, cwd: string) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(STAGECRAFT_|OPENAI_|DATABASE_URL$|HOST$|PORT$)/.test(name),
  );
  const command = join(process.env.TEST_BUILD ?? ROOT, "dist/server/cli/main.js");
  const child = spawn(process.execPath, [command, ...args], {
    cwd,
    env: { ...Object.fromEntries(inherited), ...env },
  });
  const printed = { stdout: "", stderr: "" };
  child.stdout.on("data", (chunk) => {
    printed.stdout += chunk;
  });
  child.stderr.on("data", (chunk) => {
    printed.stderr += chunk;
  });
  const ended = once(child, "close").then(([code]): Ended => ({ code, ...printed }));
  return { child, printed, ended };
}

export function runStagecraft(args: string[], env: Environment, cwd = tmpdir()): Promise<Ended> {
  return launch(args, env, cwd).ended;
}

/** Starts `stagecraft start` or `stagecraft worker`, on a free port unless `env` names one, and waits until it is ready. */
export async function spawnStagecraft(args: string[], env: Environment): Promise<StagecraftProcess> {
  const { child, printed, ended } = launch(args, { PORT: "0", ...env }, tmpdir());
  const url = await new Promise<string>((resolve, reject) => {
    child.stdout.on("data", () => {
      const ready = /is ready(?: at (\S+))?/.exec(printed.stdout);
      if (ready) resolve(ready[1] ?? "");
    });
    void ended.then(({ stderr }) => reject(new Error(`stagecraft ${args.join(" ")} did not start:\n${stderr}`)));
  });
  return {
    url,
    pid: child.pid,
    output: () => printed.stdout + printed.stderr,
    signal: (signal) => child.kill(signal),
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return ended;
    },
  };
}
