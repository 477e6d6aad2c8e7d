import type { Logger } from "pino";
import { type BackendChoice, chooseBackend } from "./backends/choose-backend.ts";
import { InterpreterPool } from "./interpreter-pool.ts";
import { SCRIPT_LIMITS } from "./limits.ts";
import type { Sandbox, SandboxStatus } from "./sandbox.ts";
import { openSession } from "./session.ts";

interface SandboxOptions {
  backend: BackendChoice;
  log: Pick<Logger, "debug" | "warn">;
  memoryMb?: number;
}

/** Rejects when the back end that was asked for by name, or else every one, fails its self-test. */
export async function createSandbox(options: SandboxOptions): Promise<Sandbox> {
  const backend = await chooseBackend(options.backend, options.memoryMb ?? SCRIPT_LIMITS.memoryMb);
  const status: SandboxStatus = {
    backend: backend.name,
    languages: backend.launches.python ? ["node", "python"] : ["node"],
    notes: backend.notes,
  };
  options.log.debug(status, "The sandbox passed its self-test");
  for (const note of status.notes) options.log.warn(note);
  const pool = new InterpreterPool(backend);
  return { status, session: () => openSession(pool), close: () => pool.close() };
}
