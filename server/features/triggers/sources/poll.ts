import { hash } from "node:crypto";
import { z } from "zod";
import {
  asJsonInSteps,
  isRecord,
  type Json,
  type JsonObject,
  jsonValue,
  parseJsonText,
  sameJson,
  stringifyJson,
} from "../../../../shared/json.ts";
import { TemplateFailure, templateReferences } from "../../../../shared/language/template.ts";
import { isEmpty, valueAsText, valueWithin } from "../../../../shared/language/values.ts";
import { LIMITS } from "../../../../shared/limits.ts";
import { atOnce } from "../../../../shared/table/steps.ts";
import { EVENT, keyOfEvent, keyTemplate } from "../../../../shared/triggers/event-key.ts";
import { LIST_ORDERS, type ListOrder, type PollConfig, usualListing } from "../../../../shared/triggers/poll.ts";
import type { Tool } from "../../../kernel/index.ts";
import { invalidAt, Refusal } from "../../../platform/rpc/index.ts";
import { accountAt } from "../../connects/index.ts";
import { isBelow, ListTrend } from "./list-trend.ts";
import { contents, pathOf } from "./polled-list.ts";
import { pagesOf } from "./polled-pages.ts";
import { findTool, requirePolledTool, storedKeyOf } from "./polled-tool.ts";
import type { Item, Look, Source } from "./source.ts";

const PAGES = {
  /** A list this short is read whole unless its order is known, since an item may join it anywhere. */
  short: 20,
  /** The first look at a list that has the newest first: at least so many, and at most so many where no field tells age. */
  baseline: { least: 3, most: 50 },
  /** With new items, in one look. The next look goes on from there. */
  batch: 500,
  most: 5000,
};
const BATCH_CHARACTERS = 50_000_000;
const TOO_DEEP = {
  event: null,
  title: "",
  refused: `This item is nested deeper than the limit of ${LIMITS.jsonDepth.toLocaleString("en")} levels.`,
};
const CREDENTIAL = /auth|key|token|secret|cookie/i;
const TITLE_FIELDS = ["title", "subject", "name", "text", "summary", "message", "label"];

const cursorSchema = z.object({
  /** What the items showed, once the list was too long to read whole. */
  order: z.enum(LIST_ORDERS).optional(),
  floor: z.object({ field: z.string(), rank: z.number() }).optional(),
  /** Newest first: how many pages with nothing new to read past. An item can slip between two pages as a third goes. */
  recheck: z.number().optional(),
  /** Oldest first: the page to begin at. It moves only when a look finds nothing new, for the same reason. */
  resume: z.record(z.string(), jsonValue).optional(),
  /** Of the stored table's key, where the rows go by that. */
  slots: z.string().optional(),
});
type Cursor = z.output<typeof cursorSchema>;

export const pollSource: Source<PollConfig> = {
  async check(services, owner, config): Promise<void> {
    await requirePolledTool(services, owner, config);
    await storedKeyOf(services, owner, config);
    if (!config.key?.trim()) return;
    const references = templateReferences(keyTemplate(config.key));
    if (!references.ok) throw invalidAt("config.key", references.issues[0]?.message ?? "This is not a template.");
    if (references.value.length === 0 || references.value.some(({ path }) => path[0] !== EVENT))
      throw invalidAt("config.key", "A key is made of the item's fields, as in {{event.id}}.");
  },

  async reads(services, owner, config): Promise<string | undefined> {
    const { skill, tool } = findTool(await services.skills.list(owner.id), config);
    const isOwn = skill.connect || skill.personal || tool.name === "store_find";
    return isOwn ? `What ${tool.name} finds as you, from your trigger` : undefined;
  },

  async account(services, owner, config): Promise<string | undefined> {
    const { skill } = findTool(await services.skills.list(owner.id), config);
    if (skill.connect) return accountAt(services.db, owner.id, skill.connect.provider);
    return skill.personal ? owner.id : undefined;
  },

  /** A new API key in a header is the same list. */
  identity(given): Json {
    const { tool, arguments: args, items = "", key, order = null, next, page_argument } = withUsual(given);
    const headers = Object.entries<Json>(isRecord(args.headers) ? args.headers : {}).filter(
      ([name]) => !CREDENTIAL.test(name),
    );
    const paging = [next === "none", Boolean(page_argument && !next)];
    return [
      tool,
      fingerprint({ ...args, headers: Object.fromEntries(headers) }),
      pathOf(items),
      key ? keyTemplate(key) : null,
      order,
      paging,
    ];
  },

  async look(given): Promise<void> {
    const tool = await requirePolledTool(given.services, given.owner, given.config);
    const config = withUsual(given.config);
    const stored = config.key ? undefined : await storedKeyOf(given.services, given.owner, config);
    const look = { ...given, config: { ...config, key: config.key ?? stored?.key } };
    const last = cursorSchema.safeParse(look.cursor).data ?? {};
    if (last.slots && last.slots !== stored?.slots) {
      const remedy = "Give this trigger a key, and it starts afresh from the rows that are there.";
      throw invalidAt("config.key", `The table's key has changed, so every row would count as new. ${remedy}`);
    }
    const walk = (await resumedWalk(look, tool, last)) ?? (await walkPages(look, tool, { ...last, resume: undefined }));
    if (!walk) return;
    const cursor = parseJsonText(stringifyJson({ ...walk.cursor, slots: stored?.slots }));
    // Were it stored only afterwards, a crash in between could hide the later pages behind ones that have been seen.
    if (look.purpose === "new" && (walk.cursor.recheck ?? 0) > 1) await look.take([], cursor);
    // A look with nothing to say must not displace what one beside it has stored.
    await look.take(walk.items, sameJson(cursor, last) ? undefined : cursor);
    if (walk.isEndless) throw tooLong(PAGES.most);
  },
};

function withUsual(config: PollConfig): PollConfig {
  const usual = usualListing(config.tool, config.arguments);
  const [items, key] = [config.items?.trim() || usual.items, config.key?.trim() || usual.key];
  return { ...config, items, key, order: config.order ?? usual.order };
}

interface Walk {
  /** The new ones, oldest first. They are handed over only after the last page, so a look can stop at any point. */
  items: Item[];
  cursor: Cursor;
  isEndless: boolean;
}

/** Undefined where the page to resume at is gone, as when its token has expired. */
async function resumedWalk(look: Look<PollConfig>, tool: Tool, last: Cursor): Promise<Walk | undefined> {
  if (isEmpty(last.resume)) return undefined;
  return walkPages(look, tool, last).catch((error: unknown) => {
    if (!(error instanceof Refusal) || error.code === "rate_limited") throw error;
    return undefined;
  });
}

/** Undefined where `last.resume` no longer begins with a seen item, so that new ones may have slid up before it. */
async function walkPages(look: Look<PollConfig>, tool: Tool, last: Cursor): Promise<Walk | undefined> {
  const { config, purpose } = look;
  const trend = new ListTrend(config.order === "newest_first");
  const cursor: Cursor = { order: last.order, floor: last.floor };
  const met = new Set<string>();
  const items: Item[] = [];
  const visited: JsonObject[] = [];
  const pages = { withNews: 0, lastWithNews: 0, quiet: 0 };
  let characters = 0;
  let stop: "done" | "batch" | "endless" = "done";

  for await (const page of pagesOf(look, tool, last.resume)) {
    const number = visited.push(page.at);
    // What arrives during a look pushes items on to the next page.
    const listed = [...keyed(page.items, config)].filter(([key]) => !met.has(key));
    if (met.size === 0 && (purpose !== "new" || look.cursor === null)) requireKey(page.items, config);
    for (const [key, item] of listed) {
      met.add(key);
      trend.add(item);
    }
    const keys = listed.filter(([, item]) => !isBelow(last.floor, item)).map(([key]) => key);
    const unseen = purpose === "new" && keys.length > 0 ? await look.unseen(keys) : new Set(keys);
    if (number === 1 && last.resume && (keys[0] === undefined || unseen.has(keys[0]))) return undefined;
    for (const [key, item] of listed.filter(([key]) => unseen.has(key))) {
      if (purpose === "baseline") items.push({ key, load: nothing });
      else if (isTooDeep(item)) items.push({ key, load: () => TOO_DEEP });
      else {
        items.push(toItem(key, item));
        characters += stringifyJson(item).length;
      }
    }
    if (unseen.size > 0) Object.assign(pages, { withNews: pages.withNews + 1, lastWithNews: number });
    else if (listed.length > 0) pages.quiet++;

    if (page.isLast || (purpose === "sample" && items.length > 0)) break;
    if (!config.order && !cursor.order && number >= PAGES.short) cursor.order = trend.order();
    if ((config.order ?? cursor.order) === "newest_first") {
      if (pages.quiet > (last.recheck ?? 0) && unseen.size === 0) break;
      if (purpose === "baseline" && number >= PAGES.baseline.least) cursor.floor = trend.floor();
      if (purpose === "baseline" && (cursor.floor || number >= PAGES.baseline.most)) break;
    }
    if (pages.withNews >= PAGES.batch || characters >= BATCH_CHARACTERS) stop = "batch";
    if (number >= PAGES.most) stop = "endless";
    if (stop !== "done") break;
  }
  if (stop !== "done" && purpose === "baseline") throw tooLong(visited.length);

  const order = config.order ?? cursor.order;
  if (order === "newest_first" && purpose === "new") cursor.recheck = pages.lastWithNews || undefined;
  const isSettled = items.length === 0 || purpose === "baseline" || stop === "batch";
  if (order === "oldest_first") cursor.resume = (isSettled && visited.at(-2)) || last.resume;
  const isReversed = directionOf(order, trend, [...met], items) === "newest_first";
  return { items: isReversed ? items.reverse() : items, cursor, isEndless: stop === "endless" };
}

/** With nothing else to go by, a list whose new items stand before the old has the newest first. */
function directionOf(order: ListOrder | undefined, trend: ListTrend, keys: string[], news: Item[]): ListOrder {
  if (order && order !== "any") return order;
  const [isFirstNew, isLastNew] = [news[0]?.key === keys[0], news.at(-1)?.key === keys.at(-1)];
  if (isFirstNew !== isLastNew) return isFirstNew ? "newest_first" : "oldest_first";
  return trend.order(1) ?? "any";
}

function tooLong(pages: number): Refusal {
  const remedy = "Narrow it, ask for more items to a page, or have it list the newest first.";
  return invalidAt("config.arguments", `The list has more than ${pages.toLocaleString("en-US")} pages. ${remedy}`);
}

/** An item with no key is known by all that it holds, and by how many like it came before. A blank row is no item. */
function keyed(items: Json[], { key = "id" }: PollConfig): Map<string, Json> {
  const counts = new Map<string, number>();
  const byKey = new Map<string, Json>();
  for (const item of items) {
    if (isEmpty(item) || (isRecord(item) && Object.values(item).every(isEmpty))) continue;
    const own = keyOf(key, item);
    if (own !== undefined) {
      if (!byKey.has(`key ${own}`)) byKey.set(`key ${own}`, item);
      continue;
    }
    const whole = isTooDeep(item) ? "too deep" : fingerprint(item);
    counts.set(whole, (counts.get(whole) ?? 0) + 1);
    byKey.set(`item ${whole} ${counts.get(whole)}`, item);
  }
  return byKey;
}

/** It could not be written out, and would fail every look from then on. */
function isTooDeep(item: Json): boolean {
  return atOnce(asJsonInSteps(item, LIMITS.jsonDepth)) === undefined;
}

function keyOf(key: string, item: Json): string | undefined {
  try {
    return keyOfEvent(key, item);
  } catch (error) {
    if (error instanceof TemplateFailure) return undefined;
    throw error;
  }
}

/** A mistyped key would work until an item changed, and then start it again. */
function requireKey(items: Json[], { key }: PollConfig): void {
  if (!key || items.length === 0 || items.some((item) => keyOf(key, item) !== undefined)) return;
  throw invalidAt("config.key", `No item has the key ${key}. The first ${contents(items[0])}.`);
}

/** Neither the order of fields nor an empty one counts, so a sheet can gain a column. */
function fingerprint(value: Json): string {
  const sorted = (_: string, member: unknown): unknown =>
    isRecord(member)
      ? Object.fromEntries(
          Object.entries(member)
            .filter(([, inner]) => !isEmpty(inner))
            .sort(([a], [b]) => (a < b ? -1 : 1)),
        )
      : member;
  return hash("sha256", stringifyJson(value, sorted), "base64url");
}

function toItem(key: string, event: Json): Item {
  const title = (): unknown =>
    TITLE_FIELDS.map((field) => valueWithin(event, [field])).find((value) => typeof value === "string" && value) ??
    (isRecord(event) ? Object.values(event).filter((value) => typeof value !== "object" && value !== "") : event);
  return { key, load: () => ({ event, title: valueAsText(title()) }) };
}

async function nothing(): Promise<undefined> {
  return undefined;
}
