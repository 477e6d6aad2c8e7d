import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";

const STEP_MS = 40;
/** After the last intake, for which the pace holds. */
const LASTS_MS = 250;
/** The share of its time for which the event loop may be busy. */
const BUSY = 0.6;
const MOST = 64;

/**
 * How many due runs a worker begins at a time, while its process also takes events in. A sender waits for its answer, and
 * a stored run loses nothing by waiting, so runs get what the event loop has to spare, and never less than one a step.
 */
export class Pace {
  #holdsUntil = 0;
  #steppedAt = 0;
  #loop = performance.eventLoopUtilization();
  #allowed = 4;

  noteIntake(): void {
    this.#holdsUntil = performance.now() + LASTS_MS;
  }

  /** Waits for the next step, if a pace holds. */
  async allowance(): Promise<number> {
    if (performance.now() >= this.#holdsUntil) return Number.POSITIVE_INFINITY;
    const early = this.#steppedAt + STEP_MS - performance.now();
    if (early > 0) await sleep(early);
    const isBusy = performance.eventLoopUtilization(this.#loop).utilization > BUSY;
    this.#allowed = isBusy ? Math.ceil(this.#allowed / 2) : Math.min(MOST, this.#allowed + 1);
    [this.#loop, this.#steppedAt] = [performance.eventLoopUtilization(), performance.now()];
    return this.#allowed;
  }
}
