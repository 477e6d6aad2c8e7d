import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "../config/index.ts";
import { isConnectionLoss } from "../db/index.ts";

/** Every worker runs it, now and after each pause. */
export interface Sweep {
  everyMs: number;
  run(stopping: AbortSignal): Promise<void>;
  /** Waits for the work that `run` has left going, once the worker is stopping. */
  drain?(): Promise<unknown>;
}

/** Until `signal` aborts. Each has a loop of its own, so that one which fails or hangs holds up no other. */
export async function runSweeps(sweeps: Sweep[], log: Log, signal: AbortSignal): Promise<void> {
  // Every loop sleeps on it, which Node would take for a leak.
  setMaxListeners(0, signal);
  await Promise.all(
    sweeps.map(async ({ everyMs, run, drain }) => {
      while (!signal.aborted) {
        try {
          await run(signal);
        } catch (error) {
          if (!isConnectionLoss(error)) log.error({ err: error }, "A worker's sweep failed");
        }
        await sleep(everyMs, undefined, { signal }).catch(() => undefined);
      }
      await drain?.();
    }),
  );
}
