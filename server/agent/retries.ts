import { setTimeout as sleep } from "node:timers/promises";
import type { Journal } from "./agent.ts";
import { describeRefusal, ModelFault } from "./models/model-fault.ts";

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

const FIRST_WAIT_MS = 500;
const LONGEST_BACK_OFF_MS = 30_000;
const LONGEST_WAIT_MS = 10 * 60 * 1000;
/**
 * Retrying ends when both figures are reached. Most quotas are by the minute, and other work may take the whole of the
 * next one. A server that is down is reported sooner.
 */
const PATIENCE = { rateLimited: { retries: 6, ms: 120_000 }, other: { retries: 3, ms: 0 } };

/** With a second model at hand, no longer wait than this is worth a stage's time. */
const LONGEST_WAIT_WITH_FALLBACK_MS = 10_000;

/** The waits between the tries of one request. */
export class BackOff {
  readonly #spent = { rateLimited: { retries: 0, ms: 0 }, other: { retries: 0, ms: 0 } };
  readonly #longestWaitMs: number;

  constructor(hasFallback = false) {
    this.#longestWaitMs = hasFallback ? LONGEST_WAIT_WITH_FALLBACK_MS : LONGEST_WAIT_MS;
  }

  /** How long to wait before the next try. When there is to be none, it throws a fault of the same kind. */
  after(error: ModelFault): number {
    const { fault, reason, advice } = error;
    if (fault.kind !== "passing") throw error;
    const cause = fault.rateLimited ? "rateLimited" : "other";
    const { retries, ms } = this.#spent[cause];
    if (retries >= PATIENCE[cause].retries && ms >= PATIENCE[cause].ms) {
      const tries = this.#spent.rateLimited.retries + this.#spent.other.retries + 1;
      throw new ModelFault(fault, `${reason} It was tried ${tries} times.`, advice);
    }
    // The jitter keeps items that failed together from returning together.
    const backOffMs = Math.min(FIRST_WAIT_MS * 2 ** retries, LONGEST_BACK_OFF_MS) * (1 + Math.random() / 4);
    const waitMs = Math.max(fault.waitMs ?? 0, backOffMs);
    if (waitMs > this.#longestWaitMs) throw error;
    this.#spent[cause] = { retries: retries + 1, ms: ms + waitMs };
    return waitMs;
  }
}
