import { setTimeout as sleep } from "node:timers/promises";
import { itemAt, type Path, pathOf } from "../../../shared/run/path.ts";
import { Suspension } from "../stages/interruptions.ts";
import type { Attempt } from "../stages/stage-run.ts";
import type { RateLimit } from "../tables.ts";
import type { ToolOutcome } from "../tool.ts";

const FIRST_WAIT_MS = 250;
/** Waits that double this often come to over a minute, the span of most quotas. */
const MOST_ROUNDS = 8;
const LONGEST_WAIT_MS = 60 * 60 * 1000;
/** For longer than this, a stage gives up its place in the worker. */
const LONGEST_SLEEP_MS = 5000;

interface Limit extends RateLimit {
  /** The items that gave up on it. */
  items: Set<Path>;
}

/** The services that have told a run, or one of its child runs, to wait. Every call to such a service waits. */
export class RateLimits {
  readonly #limits = new Map<string, Limit>();

  /** To be kept with a stage that is suspended. */
  save(): RateLimit[] {
    return [...this.#limits.values()].flatMap(({ items: _, ...limit }) => (limit.until > Date.now() ? limit : []));
  }

  restore(saved: RateLimit[]): void {
    for (const limit of saved) {
      if (limit.until > (this.#limits.get(limit.service)?.until ?? 0))
        this.#limits.set(limit.service, { ...limit, items: new Set() });
    }
  }

  isWaiting(service: string): boolean {
    return (this.#limits.get(service)?.until ?? 0) > Date.now();
  }

  /** True when the service turned the call away for now. */
  note(service: string, outcome: ToolOutcome): boolean {
    if (outcome.status !== "failed" || !outcome.rateLimit) {
      const limit = this.#limits.get(service);
      if (limit) limit.rounds = 0;
      return false;
    }
    const limit = this.#limits.get(service) ?? { service, until: 0, rounds: 0, message: "", items: new Set() };
    // Calls that were under way together count as one round.
    if (!this.isWaiting(service)) limit.rounds++;
    const backOffMs = FIRST_WAIT_MS * 2 ** Math.min(limit.rounds - 1, MOST_ROUNDS);
    limit.until = Math.max(limit.until, Date.now() + Math.max(outcome.rateLimit.waitMs ?? 0, backOffMs));
    limit.message = outcome.message;
    this.#limits.set(service, limit);
    return true;
  }

  /** Returns the call's failure when there is no sense in waiting. */
  async wait(service: string, { stageRun, unit, time, signal }: Attempt): Promise<RateLimited | undefined> {
    for (;;) {
      const limit = this.#limits.get(service);
      const waitMs = (limit?.until ?? 0) - Date.now();
      if (!limit || waitMs <= 0) return undefined;
      if (waitMs > LONGEST_WAIT_MS || limit.rounds > MOST_ROUNDS) {
        const why =
          waitMs > LONGEST_WAIT_MS
            ? `It asks for a wait of ${describeWait(waitMs)}.`
            : "It has turned every call away for over a minute.";
        // One item may have met a site that bars it. Once a second meets the same, the rest would too.
        const isItem = itemAt(stageRun.path, unit.item) !== null;
        const stopsStage = !isItem || limit.items.add(pathOf(stageRun.path, unit.item)).size > 1;
        return { message: `${limit.message} ${why} Re-run from this stage later.`, stopsStage };
      }
      const text = `Waiting ${describeWait(waitMs)} for the rate limit of ${service}.`;
      stageRun.trace(unit.item, { kind: "notice", level: "info", text });
      if (waitMs > LONGEST_SLEEP_MS) throw new Suspension([], { keepsPlace: true, wakeAt: limit.until });
      await time.excluding(() => sleep(waitMs, undefined, { signal }).catch(() => signal.throwIfAborted()));
    }
  }
}

export interface RateLimited {
  message: string;
  stopsStage: boolean;
}

function describeWait(ms: number): string {
  if (ms <= 120_000) return `${Math.ceil(ms / 1000)} s`;
  return ms <= 7_200_000 ? `${Math.round(ms / 60_000)} minutes` : `${Math.round(ms / 3_600_000)} hours`;
}
