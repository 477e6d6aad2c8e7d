import { LRUCache } from "lru-cache";

const MINUTE_MS = 60_000;

/** Counts by key within a minute, in this process. A limit of 0 is none. */
export class RateWindow {
  readonly limit: number;
  readonly #windows = new LRUCache<string, { count: number; endsAt: number }>({ max: 10_000 });

  constructor(limit: number) {
    this.limit = limit;
  }

  /** Counts one. Returns how long to wait, in milliseconds, if that is past the limit. */
  count(key: string): number | undefined {
    if (this.limit === 0) return undefined;
    const now = performance.now();
    let window = this.#windows.get(key);
    if (!window || window.endsAt <= now) {
      window = { count: 0, endsAt: now + MINUTE_MS };
      this.#windows.set(key, window);
    }
    return ++window.count > this.limit ? window.endsAt - now : undefined;
  }
}
