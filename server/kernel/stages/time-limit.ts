/** The working time of one attempt. */
export class TimeLimit {
  readonly #expired = new AbortController();
  readonly #allowedMs: number;
  readonly #failure: () => Error;
  #spentMs: number;
  #running: { since: number; timer: NodeJS.Timeout } | undefined;
  /** How many waits are under way, and one more once the attempt has ended. */
  #pauses = 0;

  constructor(allowedMs: number, spentMs: number, failure: () => Error) {
    this.#allowedMs = allowedMs;
    this.#spentMs = spentMs;
    this.#failure = failure;
    this.#start();
  }

  get signal(): AbortSignal {
    return this.#expired.signal;
  }

  /** For a wait that is not the attempt's own doing, as for a rate limit. */
  async excluding<T>(wait: () => Promise<T>): Promise<T> {
    this.stop();
    try {
      return await wait();
    } finally {
      if (--this.#pauses === 0) this.#start();
    }
  }

  /** Returns the time spent so far. */
  stop(): number {
    this.#pauses++;
    if (this.#running) {
      clearTimeout(this.#running.timer);
      this.#spentMs += performance.now() - this.#running.since;
      this.#running = undefined;
    }
    return Math.round(this.#spentMs);
  }

  #start(): void {
    const timer = setTimeout(() => this.#expired.abort(this.#failure()), Math.max(0, this.#allowedMs - this.#spentMs));
    this.#running = { since: performance.now(), timer };
  }
}
