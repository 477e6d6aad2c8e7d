import { hash } from "node:crypto";
import { z } from "zod";
import { FEED_READ, type FeedRow } from "../../../shared/kinds/tool/feed-read.ts";
import type { Skill, ToolOutcome } from "../../kernel/index.ts";
import type { OutboundRules } from "../../platform/outbound/index.ts";
import { defineTool, succeeded } from "../define-tool.ts";
import { inFives } from "../integration.ts";
import { identifyItems } from "./identify-items.ts";
import type { Feed } from "./parse-feed.ts";
import { readFeed } from "./read-feed.ts";

const MOST_FEEDS = 50;
const SUMMARY_CHARACTERS = 1000;
const DAY_MS = 86_400_000;

const parameters = z.strictObject({
  url: z
    .union([z.string(), z.array(z.string())])
    .describe(`The feed's address. For up to ${MOST_FEEDS} feeds, one on each line, or a list.`),
  days_back: z.number().positive().optional().describe("Only items from this many days, and those with no date."),
  limit: z.int().min(1).optional().describe("Only the newest so many items of each feed."),
  full_text: z.boolean().optional().describe("Fills in the column text with the whole of each item."),
});
type Arguments = z.output<typeof parameters>;

export function feedSkill({ allowHosts }: Pick<OutboundRules, "allowHosts">): Skill {
  const tool = defineTool({
    name: FEED_READ.name,
    description: `Reads RSS, Atom or JSON feeds. The body has a row for each item, newest first: ${FEED_READ.produces.columns.map(({ name }) => name).join(", ")}.`,
    urlArguments: ["url"],
    effect: "read",
    parameters,
    async call(args, call): Promise<ToolOutcome> {
      const urls = addressesIn(args.url);
      if (typeof urls === "string") return { status: "failed", message: urls };
      const readings = await inFives(urls, async (url) => {
        const reading = await readFeed(url, { ...call, allowHosts });
        return { ...reading, rows: reading.status === "read" ? rowsOf(reading.feed, url, args) : [] };
      });
      // A table that lacked one feed's items would look complete.
      const failures = readings.filter((reading) => reading.status === "failed");
      const message = failures.map((failure) => failure.message).join("\n");
      if (failures.length === 0) return succeeded({ body: merged(readings.flatMap(({ rows }) => rows)) });
      if (failures.every(({ isPassing }) => isPassing)) return { status: "unknown", message };
      const limits = failures.map(({ rateLimit }) => rateLimit).sort((a, b) => (b?.waitMs ?? 0) - (a?.waitMs ?? 0));
      return { status: "failed", message, rateLimit: limits.every(Boolean) ? limits[0] : undefined };
    },
  });
  return { id: "feeds", description: "Read RSS, Atom and JSON feeds.", tools: [tool] };
}

/** The addresses, or what is wrong with them. */
function addressesIn(given: Arguments["url"]): URL[] | string {
  const lines = [given].flat().flatMap((text) => text.split(/[\r\n]|[\s,;](?=https?:\/\/)/i));
  const written = new Set(lines.flatMap((line) => line.trim().replace(/[,;]$/, "") || []));
  if (written.size === 0) return "Give the address of a feed.";
  if (written.size > MOST_FEEDS) return `That is ${written.size} feeds, and one call reads ${MOST_FEEDS} at most.`;
  const urls: URL[] = [];
  for (const address of written) {
    const url = URL.parse(address.includes("://") ? address : `https://${address}`);
    if (!url || !/^https?:$/.test(url.protocol)) return `“${address.slice(0, 200)}” is not a web address.`;
    urls.push(url);
  }
  return urls;
}

/** Newest first. */
function rowsOf(feed: Feed, url: URL, { days_back = Infinity, limit, full_text }: Arguments): FeedRow[] {
  const since = Date.now() - days_back * DAY_MS;
  const recent = identifyItems(feed).items.filter(({ item }) => !item.published || Date.parse(item.published) >= since);
  return recent
    .reverse()
    .slice(0, limit)
    .map(({ item, id, key }) => {
      // An address is the same article in any feed. Another id, such as 17, means something only in its own.
      const scope = /^https?:\/\//.test(id) ? "" : `${url.host}${url.pathname}${url.search}`;
      const { title, link, published, summary, author } = item;
      return {
        id: hash("sha256", `${scope} ${key}`).slice(0, 20),
        feed: feed.title || url.host,
        title,
        link,
        published,
        summary:
          summary.length > SUMMARY_CHARACTERS
            ? `${summary.slice(0, SUMMARY_CHARACTERS).replace(/\p{Cs}$/u, "")}…`
            : summary,
        author,
        categories: item.categories.join(", "),
        text: full_text ? item.text : "",
      };
    });
}

function merged(rows: FeedRow[]): FeedRow[] {
  const time = ({ published }: FeedRow): number => (published ? Date.parse(published) : 0);
  const ids = new Set<string>();
  return rows.filter(({ id }) => !ids.has(id) && ids.add(id)).sort((a, b) => time(b) - time(a));
}
