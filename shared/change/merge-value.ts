import { stageBaseShape } from "../app/stage.ts";
import { isRecord, keysOf, own, sameJson } from "../json.ts";
import { PART_LISTS } from "./parts.ts";

export interface Sides<T> {
  base: T;
  mine: T;
  theirs: T;
}

/** Keys, and for an item of a list its uid or name: `["stages", uid, "goal"]`. */
export type Trail = readonly string[];

/** Decides a value that both sides changed, perhaps to the same thing, and that has no parts to merge. */
type Settle = (conflict: Sides<unknown>, trail: Trail) => unknown;

export const POSITION_KEYS: ReadonlySet<string> = new Set(["position", "form_position"]);

/** Lists that merge item by item. Any other list is one value. */
const KEYED_LISTS = new Set([
  ...PART_LISTS,
  "columns",
  "options",
  "tags",
  "skills",
  "apps",
  "tools",
  "after",
  "from",
  "reviewers",
  "pass_on_to",
]);

/** Settings that hold the author's own JSON, where no key has a meaning of ours. */
export const FREE_JSON: ReadonlySet<string> = new Set(["arguments", "input", "schema"]);

const OF_EVERY_KIND = new Set([
  ...Object.keys(stageBaseShape),
  "label",
  "required",
  "placeholder",
  "description",
  "show_if",
]);

/** A three-way merge of JSON. `undefined` is a key or an item that a side does not have. */
export function mergeValue(sides: Sides<unknown>, trail: Trail, settle: Settle): unknown {
  const { base, mine, theirs } = sides;
  if (sameJson(base, theirs)) return mine;
  if (sameJson(base, mine)) return theirs;
  const key = isFreeJson(trail) ? undefined : trail.at(-1);
  if (key && POSITION_KEYS.has(key)) return mine;
  // One side's provider may not have the other side's model, so a second model merges whole.
  if (isRecord(mine) && isRecord(theirs) && key !== "fallback") {
    const records = { base: isRecord(base) ? base : {}, mine, theirs };
    if (!(key && changedKind(records))) return mergeRecords(records, trail, settle);
  }
  const lists = key && KEYED_LISTS.has(key) && keyedItems(sides);
  if (lists) return mergeLists(lists, trail, settle);
  // Moving a stage is no reason to keep it when the other side removed it.
  if (key && (mine === undefined || theirs === undefined) && sameUnplaced(base, mine ?? theirs)) return undefined;
  return settle(sides, trail);
}

export function isFreeJson(trail: Trail): boolean {
  return trail.some((step) => FREE_JSON.has(step));
}

export function mapSides<T, U>({ base, mine, theirs }: Sides<T>, change: (side: T) => U): Sides<U> {
  return { base: change(base), mine: change(mine), theirs: change(theirs) };
}

/** What identifies an item of a list: a part's uid, a column's name, an option's value, or a string itself. */
export function itemKey(item: unknown): string {
  return String(isRecord(item) ? (item.uid ?? item.name ?? item.value) : item);
}

function sameUnplaced(a: unknown, b: unknown): boolean {
  return isRecord(a) && isRecord(b) && sameJson({ ...a, position: null }, { ...b, position: null });
}

/** The settings of an agent make no sense on a script, nor those of a date on a number: such parts merge whole. */
function changedKind({ base, mine, theirs }: Sides<Record<string, unknown>>): boolean {
  const kindOf = (part: Record<string, unknown>): unknown => part.uid && (part.stage_type ?? part.type);
  if (kindOf(mine) === kindOf(theirs)) return false;
  const unchangedKind = kindOf(mine) === kindOf(base) ? mine : theirs;
  return keysOf(base, unchangedKind).some((key) => !OF_EVERY_KIND.has(key) && !sameJson(base[key], unchangedKind[key]));
}

function mergeRecords(sides: Sides<object>, trail: Trail, settle: Settle): object {
  const entries = keysOf(sides.mine, sides.theirs).map((key): [string, unknown] => {
    const values = mapSides(sides, (side) => own(side, key));
    return [key, mergeValue(values, [...trail, key], settle)];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

type Items = Map<string, unknown>;

function keyedItems(sides: Sides<unknown>): Sides<Items> | undefined {
  const { base, mine, theirs } = mapSides(sides, (side = []) => {
    if (!Array.isArray(side)) return undefined;
    const items: Items = new Map(side.map((item) => [itemKey(item), item]));
    return items.size === side.length ? items : undefined;
  });
  return base && mine && theirs && { base, mine, theirs };
}

function mergeLists(sides: Sides<Items>, trail: Trail, settle: Settle): unknown[] {
  return mergeOrder(sides).flatMap((key) => {
    const items = mapSides(sides, (side) => side.get(key));
    const merged = mergeValue(items, [...trail, key], settle);
    return merged === undefined ? [] : [merged];
  });
}

/** The order of the side that reordered, mine if both did, with the other's own items after those that they followed. */
function mergeOrder({ base, mine, theirs }: Sides<Items>): string[] {
  const shared = (a: Items, b: Items): string[] => [...a.keys()].filter((key) => b.has(key));
  const [leading, other] = sameJson(shared(base, mine), shared(mine, base)) ? [theirs, mine] : [mine, theirs];
  const order = [...leading.keys()];
  let previous: string | undefined;
  for (const key of other.keys()) {
    if (!leading.has(key)) order.splice(previous === undefined ? 0 : order.indexOf(previous) + 1, 0, key);
    previous = key;
  }
  return order;
}
