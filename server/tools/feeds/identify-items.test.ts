import { ok } from "node:assert";
import { expect, test } from "vitest";
import { identifyItems } from "./identify-items.ts";
import { parseFeed } from "./parse-feed.ts";
import { type RssItem, rss } from "./testing/rss.ts";

const day = (number: number) => ({ pubDate: `2027-03-${10 + number}` });
const LINK = "https://post.example/status";
/** Its text and its day follow from its title's first letter. */
const item = (title: string, keys: RssItem = {}): RssItem => ({
  title,
  description: `About ${title[0]}`,
  ...day(title.charCodeAt(0) - 64),
  ...keys,
});

/** The titles that are new at each reading. */
function news(readings: RssItem[][], remembers = true): string[] {
  const seen = new Set<string>();
  let memory: Parameters<typeof identifyItems>[1];
  return readings.map((items) => {
    const feed = parseFeed({ text: rss(items), url: LINK });
    ok(feed.ok);
    const identified = identifyItems(feed.value, remembers ? memory : undefined);
    memory = identified.sightings;
    const fresh = identified.items.filter(({ key }) => !seen.has(key) && seen.add(key));
    return fresh.map(({ item }) => item.title).join(" ");
  });
}

const SHAPES: [string, (letter: string) => RssItem][] = [
  ["its own guid", (letter) => ({ guid: letter })],
  ["its own link", (letter) => ({ link: `${LINK}/${letter}` })],
  ["one link for all", () => ({ link: LINK })],
  ["the site's link", () => ({ link: "https://post.example" })],
  ["one guid for all", (letter) => ({ guid: "1", link: `${LINK}/${letter}` })],
  ["one guid and one link for all", () => ({ guid: "1", link: LINK })],
  ["no guid and no link", () => ({})],
];

test.each(SHAPES)("an item with %s is new once, whatever the feed does", (_, shape) => {
  const at = (title: string, keys: RssItem = {}) => item(title, { ...shape(title[0] ?? ""), ...keys });
  const [a, b, c, d] = [at("A"), at("B"), at("C"), at("D")];
  const readings: [RssItem[], string][] = [
    [[a], "A"],
    [[b, a], "B"],
    [[a, c, b, c], "C"],
    [[at("A retitled"), b, c], ""],
    [[at("A retitled"), at("B", { description: "Corrected" }), c], ""],
    [[at("C", day(9)), at("A retitled", day(9)), at("B", { description: "Corrected", ...day(9) })], ""],
    [[c], ""],
    [[], ""],
    [[d], "D"],
    [[d, c], ""],
  ];
  expect(news(readings.map(([items]) => items))).toEqual(readings.map(([, expected]) => expected));
});

test.each(SHAPES)("with no memory, an item with %s is still new once", (_, shape) => {
  const [a, b] = ["A", "B"].map((letter) => item(letter, shape(letter)));
  ok(a && b);
  expect(news([[a], [b, a], [a, b], [{ ...b, ...day(9) }, a]], false)).toEqual(["A", "B", "", ""]);
});

test("the same words on another day are another item, as old ones drop out", () => {
  const done = (number: number) => ({ title: "Backup done", link: LINK, ...day(number) });
  const readings = [
    [done(2), done(1)],
    [done(3), done(2)],
    [done(2), done(3)],
  ];
  expect(news(readings)).toEqual(["Backup done Backup done", "Backup done", ""]);
});

test("a link that moves to https, gains tracking or is corrected is no new item", () => {
  const links = ["http://post.example/a", "https://post.example/a?utm_source=rss", "https://post.example/2027/a"];
  expect(news(links.map((link) => [item("A", { link })]))).toEqual(["A", "", ""]);
});
