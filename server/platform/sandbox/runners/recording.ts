/** A value that the clock or a random source gave, and how many times in a row. */
export type Reading = [source: string, value: number | string, times: number];

/** Past this a script gets live values that are not kept. */
const MOST_READINGS = 100_000;

/**
 * Gives a script that starts again the times and random values that it got before, so that it comes to the same
 * writes. Once those run out it gets live ones. This file runs in Node and in QuickJS; recording.py is its twin.
 */
export class Recording {
  /** By source, with the next reading last. */
  readonly #earlier = new Map<string, Reading[]>();
  #fresh: Reading[] = [];
  #room = 0;

  start(earlier: Reading[]): void {
    this.#earlier.clear();
    for (const reading of [...earlier].reverse()) {
      const ofSource = this.#earlier.get(reading[0]) ?? [];
      this.#earlier.set(reading[0], ofSource);
      ofSource.push(reading);
    }
    this.#fresh = [];
    this.#room = MOST_READINGS - earlier.length;
  }

  read(source: string, live: () => number | string): number | string {
    const ofSource = this.#earlier.get(source);
    const next = ofSource?.at(-1);
    if (next) {
      if (--next[2] <= 0) ofSource?.pop();
      return next[1];
    }
    const value = live();
    const last = this.#fresh.at(-1);
    if (last?.[0] === source && last[1] === value) last[2]++;
    else if (this.#room-- > 0) this.#fresh.push([source, value, 1]);
    return value;
  }

  /** The live readings since it was last called. */
  take(): Reading[] {
    return this.#fresh.splice(0);
  }

  /** Takes over the language's own sources. */
  install(): void {
    const { now } = Date;
    const { random } = Math;
    Math.random = () => Number(this.read("random", random));
    const recordedNow = (): number => Number(this.read("clock", now));
    const recordedDate = new Proxy(Date, {
      construct: (Native, args, target) => Reflect.construct(Native, args.length > 0 ? args : [recordedNow()], target),
      apply: (Native) => new Native(recordedNow()).toString(),
    });
    Date.now = recordedNow;
    Date.prototype.constructor = recordedDate;
    globalThis.Date = recordedDate;
  }
}
