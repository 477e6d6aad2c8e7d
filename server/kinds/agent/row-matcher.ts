import { isDeepStrictEqual } from "node:util";
import { ok, type Result, refused } from "../../../shared/result.ts";
import { wholeIssue } from "../../../shared/table/issue-list.ts";

const LETTERS = "abcdefghijkmnpqrstuvwxyz";

/**
 * Such as `b51`, and different for each of the first 2,160 rows. Keys do not count upward, because a model that skips
 * a row would count on, and give every later result to the wrong row.
 */
export function rowKey(index: number): string {
  const number = (index * 997 + 131) % (LETTERS.length * 90);
  return `${LETTERS[Math.floor(number / 90)]}${10 + (number % 90)}`;
}

/** Collects one result for each key, over as many replies as it takes. */
export class RowMatcher<T> {
  readonly #keyName: string;
  readonly #places: Map<string, number>;
  readonly #taken = new Map<string, T>();

  constructor(keyName: string, keys: readonly string[]) {
    this.#keyName = keyName;
    this.#places = new Map(keys.map((key, place) => [key, place]));
  }

  /** The results in the keys' order, or what to ask the model for. */
  take(results: [key: string, result: T][]): { rows: Result<T[]>; mended: string[] } {
    const given = new Map<string, T>();
    const doubtful = new Set<string>();
    for (const [written, result] of results) {
      const key = written.trim().toLowerCase();
      if (!this.#places.has(key)) continue;
      if (given.has(key) && !isDeepStrictEqual(given.get(key), result)) doubtful.add(key);
      given.set(key, result);
    }
    for (const [key, result] of given) this.#taken.set(key, result);
    for (const key of doubtful) this.#taken.delete(key);

    const places = [...given.keys()].map((key) => this.#places.get(key) ?? 0);
    const surplus = given.size > 0 ? results.length - given.size : 0;
    const mended = [
      ...(surplus > 0
        ? [`Dropped ${surplus} ${surplus === 1 ? "row" : "rows"} that the model added or repeated.`]
        : []),
      ...(places.some((place, at) => place < (places[at - 1] ?? 0)) ? ["Put the model's rows back in order."] : []),
    ];
    return { rows: this.#rows(given.size > 0), mended };
  }

  #rows(matchedAny: boolean): Result<T[]> {
    const keys = [...this.#places.keys()];
    const missing = keys.filter((key) => !this.#taken.has(key));
    if (missing.length === 0) return ok(keys.flatMap((key) => this.#taken.get(key) ?? []));
    const fault = matchedAny
      ? `There is no result, or more than one, for ${missing.length} of the ${keys.length} rows.`
      : `No result has a ${this.#keyName} from the input.`;
    return refused(
      wholeIssue(`${fault} Give one result for each of these, by ${this.#keyName}: ${missing.join(", ")}.`),
    );
  }
}
