import { setTimeout as sleep } from "node:timers/promises";
import type { Journal } from "./agent.ts";
import { BackOff } from "./back-off.ts";
import { ModelFault } from "./models/model-fault.ts";
import { describeRefusal } from "./models/refused-parameter.ts";

/**
 * The one place where a request to a model is repeated: after a wait when the fault is passing, and at once without
 * a parameter that the server refused. `attempt` gets the parameters refused so far.
 */
export async function withRetries<T>(
  journal: Journal,
  knownRefused: string[],
  attempt: (refused: string[]) => Promise<T>,
  hasFallback = false,
): Promise<T> {
  const refused = [...knownRefused];
  const backOff = new BackOff(hasFallback);
  for (;;) {
    try {
      return await attempt(refused);
    } catch (error) {
      if (!(error instanceof ModelFault)) throw error;
      if (error.fault.kind === "parameter") {
        refused.push(error.fault.name);
        journal.trace({ kind: "notice", level: "info", text: describeRefusal(error.fault.name) });
      } else {
        await wait(journal, error, backOff.after(error));
      }
    }
  }
}

async function wait(journal: Journal, { reason }: ModelFault, ms: number): Promise<void> {
  journal.trace({ kind: "notice", level: "warning", text: `${reason} Trying again in ${Math.ceil(ms / 1000)} s.` });
  await sleep(ms, undefined, { signal: journal.signal }).catch(() => journal.signal.throwIfAborted());
}
