import { decodeHTMLStrict } from "entities";
import {
  type AtomFeed,
  detectJsonFeed,
  ParseError,
  parseAtomFeed,
  parseJsonFeed,
  parseRdfFeed,
  parseRssFeed,
  type RssFeed,
} from "feedsmith";
import { isRecord, jsonIn } from "../../../shared/json.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import { withoutErrorPage } from "../../../shared/service-reply.ts";
import { advertisedFeeds, hasMarkup, textOfHtml, webAddress, withFullLinks } from "./feed-html.ts";

export interface Feed {
  title: string;
  /** The site's address. */
  home: string;
  /** Oldest first. */
  items: FeedItem[];
}

/** What a feed leaves out is empty. Only `content` may be HTML. */
export interface FeedItem {
  guid: string;
  title: string;
  link: string;
  published: string | null;
  summary: string;
  content: string;
  /** The content with no markup. */
  text: string;
  author: string;
  categories: string[];
  /** The address of its audio, video or other file. */
  enclosure: string;
}

interface Text {
  value?: string;
  /** Atom's word for it. With none, the text is HTML if it looks so. */
  type?: string;
}

/** An item of any format, as it is written. */
interface Entry {
  guid?: string;
  title?: Text;
  link?: string;
  dates: (string | undefined)[];
  summary?: Text;
  content?: Text;
  authors?: (string | undefined)[];
  categories?: (string | undefined)[];
  enclosure?: string;
  /** What its relative addresses start from. */
  base: string;
}

interface Channel {
  title?: Text;
  home?: string;
  entries: Entry[];
}

const MOST_ITEMS = 20_000;
const EXCERPT_CHARACTERS = 500;
const FEEDS_NAMED = 5;

/** A fault's message goes on from the feed's address, as in "… is empty." */
export function parseFeed({ text, url }: { text: string; url: string }): Result<Feed> {
  const channel = readChannel(text.replaceAll("\0", "").trim(), url);
  if (typeof channel === "string") return refused({ path: "url", message: channel });
  if (channel.entries.length > MOST_ITEMS)
    return refused({ path: "url", message: `has more than ${MOST_ITEMS.toLocaleString("en-US")} items.` });
  // A feed with no dates is taken to list the newest first, as nearly all do.
  const items = channel.entries.map(toItem).filter(isSomething).reverse();
  if (items.every(({ published }) => published))
    items.sort((a, b) => Date.parse(a.published ?? "") - Date.parse(b.published ?? ""));
  return ok({ title: oneLine(plain(channel.title)), home: webAddress(channel.home, url) ?? "", items });
}

/** The root decides the format. feedsmith's own test is misled by a feed or a page that quotes another's tags. */
function readChannel(text: string, url: string): Channel | string {
  if (!text) return "is empty.";
  if (/^[{[]/.test(text)) return readJson(text, url);
  const root = rootOf(text);
  const read = root && XML_FORMATS.get(root.name.replace(/^.*:/, "").toLowerCase());
  if (!root || !read) return notAFeed(text, url, root?.name);
  // The parser would take the part that is there, and its last item would come again once it is whole.
  if (text.lastIndexOf(`</${root.name}`) < root.start) return "breaks off before its end.";
  try {
    return read(text.slice(root.start), url);
  } catch (error) {
    // feedsmith refuses a feed in which it finds nothing at all.
    if (error instanceof ParseError && !/<(?:\w+:)?(?:item|entry)\b/i.test(text)) return { entries: [] };
    const cause =
      error instanceof Error && error.cause instanceof Error ? `: ${error.cause.message.slice(0, 200)}` : "";
    return `is a feed that is not well formed${cause.replace(/\.$/, "")}.`;
  }
}

function rootOf(text: string): { name: string; start: number } | undefined {
  const marks = /<!--|<([a-z][\w.:-]*)/gi;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    if (mark[1]) return { name: mark[1], start: mark.index };
    const end = text.indexOf("-->", mark.index);
    if (end < 0) break;
    marks.lastIndex = end;
  }
  return undefined;
}

function notAFeed(text: string, url: string, root: string | undefined): string {
  const said = withoutErrorPage(text);
  const page = said === text ? undefined : said.slice(said.indexOf("a web page"));
  if (!page) return `is not an RSS, Atom or JSON feed. ${root ? `It opens with <${root}>.` : "It is plain text."}`;
  const feeds = advertisedFeeds(text, url).slice(0, FEEDS_NAMED);
  const advice =
    feeds.length > 0
      ? `Use ${feeds.length > 1 ? "one of the feeds" : "the feed"} that it names: ${feeds.join(" or ")}`
      : "It names no feed. Look on the site for a link called RSS, Atom or Feed.";
  return `is not a feed, but ${page}. ${advice}`;
}

function readJson(text: string, url: string): Channel | string {
  const json = jsonIn(text);
  if (json === undefined) return "is not valid JSON.";
  // The round trip makes a long numeric id text, with all its digits.
  const document: unknown = JSON.parse(JSON.stringify(json));
  if (!isRecord(document) || !detectJsonFeed(document))
    return "is JSON, but not a JSON Feed. A Poll trigger can watch any list in JSON.";
  const feed = parseJsonFeed({ title: "Feed", ...document });
  const asText = (value: string | undefined): Text => ({ value, type: "text" });
  const entries = (feed.items ?? []).map(
    (item): Entry => ({
      guid: item.id,
      title: asText(item.title),
      link: item.url ?? item.external_url,
      dates: [item.date_published, item.date_modified],
      summary: asText(item.summary),
      content: item.content_html ? { value: item.content_html, type: "html" } : asText(item.content_text),
      authors: (item.authors ?? feed.authors)?.map(({ name }) => name),
      categories: item.tags,
      enclosure: item.attachments?.[0]?.url,
      base: url,
    }),
  );
  return { title: asText("title" in document ? feed.title : ""), home: feed.home_page_url, entries };
}

const XML_FORMATS = new Map<string, (xml: string, url: string) => Channel>([
  ["rss", readRss],
  ["rdf", readRdf],
  ["feed", readAtom],
]);

function readRss(xml: string, url: string): Channel {
  const feed = parseRssFeed(xml);
  const entries = (feed.items ?? []).map((item) => rssEntry(item, baseOf(url, feed, item)));
  return { title: { value: feed.title }, home: feed.link, entries };
}

function readRdf(xml: string, url: string): Channel {
  const feed = parseRdfFeed(xml);
  const entries = (feed.items ?? []).map((item) => ({
    ...rssEntry(item, baseOf(url, feed, item)),
    guid: item.rdf?.about,
  }));
  return { title: { value: feed.title }, home: feed.link, entries };
}

function rssEntry(item: RssFeed.Item<string>, base: string): Entry {
  const { guid, dc, atom } = item;
  return {
    guid: guid?.value ?? atom?.id,
    title: { value: item.title ?? dc?.titles?.[0] },
    link: item.link ?? pageLink(atom?.links) ?? (guid?.isPermaLink === false ? undefined : webAddress(guid?.value)),
    dates: [item.pubDate, dc?.dates?.[0], atom?.published, atom?.updated],
    summary: { value: item.description ?? item.itunes?.summary ?? dc?.descriptions?.[0] },
    content: { value: item.content?.encoded },
    authors: dc?.creators ?? item.authors?.map(({ name, email }) => name ?? email) ?? [item.itunes?.author],
    categories: item.categories?.map(({ name }) => name) ?? dc?.subjects,
    enclosure: item.enclosures?.[0]?.url,
    base,
  };
}

function readAtom(xml: string, url: string): Channel {
  const feed = parseAtomFeed(xml);
  const entries = (feed.entries ?? []).map(
    (entry): Entry => ({
      guid: entry.id,
      title: entry.title,
      link: pageLink(entry.links),
      dates: [entry.published, entry.updated, entry.dc?.dates?.[0]],
      // YouTube describes a video only there.
      summary: entry.summary ?? { value: entry.media?.groups?.[0]?.description?.value },
      content: entry.content,
      authors: (entry.authors ?? feed.authors)?.map(({ name, email }) => name ?? email),
      categories: entry.categories?.map(({ label, term }) => label ?? term),
      enclosure: entry.links?.find(({ rel }) => rel === "enclosure")?.href,
      base: baseOf(url, feed, entry),
    }),
  );
  return { title: feed.title, home: pageLink(feed.links), entries };
}

function pageLink(links: AtomFeed.Link<string>[] = []): string | undefined {
  const pages = links.filter(({ rel = "alternate" }) => rel === "alternate");
  return (pages.find(({ type = "html" }) => type.includes("html")) ?? pages[0])?.href;
}

function baseOf(url: string, ...elements: { xml?: { base?: string } }[]): string {
  return elements.reduce((base, { xml }) => webAddress(xml?.base, base) ?? base, url);
}

function toItem(entry: Entry): FeedItem {
  const { base } = entry;
  const body = entry.content?.value ? entry.content : entry.summary;
  const text = plain(body);
  const names = (all: Entry["authors"] = []): string[] => [
    ...new Set(all.flatMap((value) => oneLine(plain({ value })) || [])),
  ];
  return {
    guid: entry.guid ?? "",
    title: oneLine(plain(entry.title)),
    link: webAddress(entry.link, base) ?? "",
    published: entry.dates.map(isoTime).find(Boolean) ?? null,
    summary: body === entry.summary && text ? text : plain(entry.summary) || excerpt(text),
    content: body?.value && isHtml(body) ? withFullLinks(body.value, base) : text,
    text,
    author: names(entry.authors).join(", "),
    categories: names(entry.categories),
    enclosure: webAddress(entry.enclosure, base) ?? "",
  };
}

function isSomething({ guid, title, link, content, enclosure }: FeedItem): boolean {
  return Boolean(guid || title || link || content || enclosure);
}

function isHtml({ value = "", type }: Text): boolean {
  return type ? type.includes("html") : hasMarkup(value);
}

/** Many feeds escape their entities twice, or put them in CDATA. */
function plain(text: Text | undefined): string {
  if (!text?.value) return "";
  if (isHtml(text)) return textOfHtml(text.value);
  return (text.type ? text.value : decodeHTMLStrict(text.value)).replaceAll("\0", "");
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

function excerpt(text: string): string {
  return text.length > EXCERPT_CHARACTERS ? `${text.slice(0, EXCERPT_CHARACTERS).replace(/\p{Cs}$/u, "")}…` : text;
}

/** Those that feeds use, and that `Date.parse` does not know. */
const ZONES = new Map(
  Object.entries({
    ...{ WET: "+0000", WEST: "+0100", BST: "+0100", CET: "+0100", CEST: "+0200", MEZ: "+0100", MESZ: "+0200" },
    ...{ EET: "+0200", EEST: "+0300", MSK: "+0300", HKT: "+0800", SGT: "+0800", JST: "+0900", KST: "+0900" },
    ...{ AEST: "+1000", AEDT: "+1100", NZST: "+1200", NZDT: "+1300" },
  }),
);

/** A time with no zone is UTC, so that every server reads it alike. 01/02/2027 could be either of two days, so it is none. */
function isoTime(written: string | undefined): string | undefined {
  if (!written || written.length > 100) return undefined;
  const isIso = /^\d{4}-\d\d-\d\d/.test(written);
  if (!isIso && !/jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec/i.test(written)) return undefined;
  const text = written.replace(/(?<= )[A-Z]{3,4}$/, (zone) => ZONES.get(zone) ?? zone);
  const hasZone = /:\d\d(?:\.\d+)?\s*(?:[ap]m\s*)?(?:Z|UTC?|GMT|[ECMP][SD]T|[+-]\d\d)/i.test(text);
  const zone = hasZone || (isIso && text.length === 10) ? "" : isIso ? "Z" : " UTC";
  const time = new Date(`${text}${zone}`);
  return time.getUTCFullYear() <= 9999 ? time.toISOString() : undefined;
}
