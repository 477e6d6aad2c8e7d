import { isJsonNumber, type Json } from "../../../../shared/json.ts";
import { valueWithin } from "../../../../shared/language/values.ts";
import type { ListOrder } from "../../../../shared/triggers/poll.ts";

/** Fields that grow with each new item. */
const AGES = ["created_at", "createdAt", "created", "created_time", "createdTime", "ts", "timestamp", "number", "id"];
/** These might be any date, such as when something is due, so they count only where the order is known already. */
const DATES = ["date", "published"];
/** So many steps in one direction are no accident, even beside a pinned item. */
const SURE_STEPS = 19;

/** Items whose `field` is no more than `rank` were there before the first look, which did not read that far. */
export type Floor = { field: string; rank: number };

/** Which way the ids or the times of a list run. */
export class ListTrend {
  readonly #fields: { field: string; last?: number; rises: number; falls: number }[];

  constructor(isOrderKnown: boolean) {
    this.#fields = [...AGES, ...(isOrderKnown ? DATES : [])].map((field) => ({ field, rises: 0, falls: 0 }));
  }

  add(item: Json): void {
    for (const each of this.#fields) {
      const rank = rankOf(item, each.field);
      if (rank === undefined) continue;
      if (rank > (each.last ?? rank)) each.rises++;
      if (rank < (each.last ?? rank)) each.falls++;
      each.last = rank;
    }
  }

  /** Undefined unless at least `steps` agree. */
  order(steps = SURE_STEPS): ListOrder | undefined {
    const found = this.#fields.find(({ rises, falls }) => agree(falls, rises, steps) || agree(rises, falls, steps));
    return found && (found.falls > found.rises ? "newest_first" : "oldest_first");
  }

  /** Of a list that has the newest first. */
  floor(): Floor | undefined {
    const found = this.#fields.find(({ rises, falls }) => agree(falls, rises, SURE_STEPS));
    return found?.last === undefined ? undefined : { field: found.field, rank: found.last };
  }
}

export function isBelow(floor: Floor | undefined, item: Json): boolean {
  return floor !== undefined && (rankOf(item, floor.field) ?? Infinity) <= floor.rank;
}

function agree(most: number, against: number, steps: number): boolean {
  return most >= steps && against * SURE_STEPS <= most;
}

/** Of a number, an ISO time, or an id such as `order-17`. */
function rankOf(item: Json, field: string): number | undefined {
  const value = valueWithin(item, [field]);
  if (isJsonNumber(value)) return Number(String(value));
  if (typeof value !== "string") return undefined;
  const digits = /^[a-z]{0,20}[-_#]?(\d+(?:\.\d+)?)$/i.exec(value)?.[1];
  const rank = digits ? Number(digits) : /^\d{4}-\d\d-\d\d/.test(value) ? Date.parse(value) : Number.NaN;
  return Number.isFinite(rank) ? rank : undefined;
}
