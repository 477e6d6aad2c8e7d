import { hash } from "node:crypto";
import { z } from "zod";
import type { Feed, FeedItem } from "./parse-feed.ts";

type Trait = "guid" | "link" | "title" | "text" | "date";

/** An item as it last looked. Each trait is a short hash, or empty where the item has none. */
const sightingSchema = z.object({
  key: z.string(),
  guid: z.string(),
  link: z.string(),
  title: z.string(),
  text: z.string(),
  date: z.string(),
  /** The feed no longer lists it. */
  gone: z.boolean(),
});
export const sightingsSchema = z.array(sightingSchema);
type Sighting = z.output<typeof sightingSchema>;

export interface IdentifiedItem {
  item: FeedItem;
  key: string;
  /** The feed's own id for it, or its link, where that is its alone. Else the key. */
  id: string;
}

/**
 * The ways to know an item again, the surest first. Under one guid, or none, it must be the only item with these traits,
 * both then and now. A later item may repeat a title or a text, so those alone do not find one that had gone.
 */
const LIKENESSES: { traits: Trait[]; needs?: Trait; findsGone?: boolean }[] = [
  { traits: ["link", "title", "text", "date"], findsGone: true },
  { traits: ["link", "title", "text"] },
  { traits: ["link", "title"], needs: "title" },
  { traits: ["link", "text"], needs: "text" },
  { traits: ["link", "title", "date"], needs: "date" },
  { traits: ["title", "text", "date"], needs: "date" },
  { traits: ["link", "date"], needs: "date" },
  { traits: ["link"], needs: "link", findsGone: true },
  { traits: [], needs: "guid", findsGone: true },
];

const GONE_REMEMBERED = 500;

/**
 * Gives each item a key. Its name, which is its guid or else its link, is enough while no other item has it. Whether one
 * does changes with the feed, and what tells namesakes apart can be edited. So an item keeps the key that it had in
 * `earlier`, which is the `sightings` of the last reading. A new key follows from the feed alone, so two readers agree.
 */
export function identifyItems(
  feed: Feed,
  earlier: Sighting[] = [],
): { items: IdentifiedItem[]; sightings: Sighting[] } {
  const listed = withoutRepeats(feed.items.map((item) => ({ item, ...sight(item, feed.home) })));
  const unmatched = new Set(earlier);
  for (const { traits, needs, findsGone } of LIKENESSES) {
    if (unmatched.size === 0 || listed.every(({ key }) => key)) break;
    const likeness = (seen: Sighting): string =>
      needs && !seen[needs] ? "" : [seen.guid, ...traits.map((trait) => seen[trait])].join();
    const before = groupBy(findsGone ? earlier : earlier.filter(({ gone }) => !gone), likeness);
    for (const [like, [now, rival]] of groupBy(listed, likeness)) {
      const [then, other] = before.get(like) ?? [];
      if (now && !now.key && !rival && then && !other && unmatched.delete(then)) now.key = then.key;
    }
  }

  const namesakes = groupBy(listed, nameOf);
  const usedNames = new Set(earlier.map(nameOf));
  const usedKeys = new Set(earlier.map(({ key }) => key));
  const twins = groupBy(listed, contentOf);
  for (const each of listed.filter(({ key }) => !key)) {
    const [name, content] = [nameOf(each), contentOf(each)];
    const needsDate = usedKeys.has(content) || twins.get(content)?.length !== 1;
    const hasName = !usedNames.has(name) && holderOf(namesakes.get(name) ?? []) === each;
    each.key = hasName ? name : needsDate ? digest(`${content}${each.date}`) : content;
  }

  const gone = [...unmatched].slice(0, GONE_REMEMBERED).map((seen) => ({ ...seen, gone: true }));
  return {
    items: listed.map((each) => {
      const { item, key } = each;
      const name = item.guid || (isOwnLink(item, feed.home) ? item.link : item.enclosure);
      return { item, key, id: key === nameOf(each) ? name : key };
    }),
    sightings: [...listed.map(({ item: _, ...seen }) => seen).reverse(), ...gone],
  };
}

/** Of a pair, the older has probably been read alone, under the name. More than two show that it names nothing. */
function holderOf<T extends { item: FeedItem }>([first, second, third]: T[]): T | undefined {
  if (!first || !second) return first;
  return !third && Date.parse(first.item.published ?? "") < Date.parse(second.item.published ?? "") ? first : undefined;
}

function sight(item: FeedItem, home: string): Sighting {
  return {
    key: "",
    guid: digest(item.guid.replace(/^https?:/, "")),
    link: digest(plainAddress(isOwnLink(item, home) ? item.link : item.enclosure)),
    title: digest(item.title),
    text: digest(item.text || item.content),
    date: digest(item.published ?? ""),
    gone: false,
  };
}

/** A link to the site itself says nothing of the item. */
function isOwnLink({ link }: FeedItem, home: string): boolean {
  return link !== "" && plainAddress(link) !== plainAddress(home);
}

/** A site that moves to https, or starts a new campaign, has no new items. */
function plainAddress(address: string): string {
  const url = URL.parse(address);
  if (!url) return "";
  const query = [...url.searchParams].filter(([name]) => !name.startsWith("utm_"));
  return `//${url.host}${url.pathname}?${new URLSearchParams(query)}${url.hash}`;
}

/** With no guid, the same words at another time are another item, as in a log. */
function withoutRepeats<T extends Sighting>(all: T[]): T[] {
  return [...new Map(all.map((seen) => [`${contentOf(seen)}${seen.guid ? "" : seen.date}`, seen])).values()];
}

function nameOf({ guid, link }: Sighting): string {
  return guid || link;
}

function contentOf({ guid, link, title, text }: Sighting): string {
  return digest([guid, link, title, text].join());
}

function digest(text: string): string {
  return text && hash("sha256", text, "base64url").slice(0, 16);
}

/** What has no name is in no group. */
function groupBy<T>(all: T[], name: (each: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const each of all) {
    const group = name(each);
    const members = groups.get(group);
    if (members) members.push(each);
    else if (group) groups.set(group, [each]);
  }
  return groups;
}
