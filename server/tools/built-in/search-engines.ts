import { z } from "zod";
import type { Quote } from "../../../shared/models/price.ts";
import type { OutboundRequest } from "../../platform/outbound/index.ts";

export interface SearchQuery {
  query: string;
  count: number;
  within?: "day" | "week" | "month" | "year";
}

export type SearchHit = { title: string; url: string; snippet: string; published: string | null };

interface SearchEngine {
  baseUrl?: string;
  request(query: SearchQuery, baseUrl: string, key: string): Omit<OutboundRequest, "signal">;
  /** Fails on a body that is not this engine's. */
  hits: z.ZodType<SearchHit[]>;
  /** What to do about an error status. */
  advice: Record<number, string>;
}

/** For a service that charges by the search. */
export function quoteFee(service: string, fee: number | undefined): Quote {
  const remedy = "An admin can enter its fee in Settings → Skills; 0 suits a free plan.";
  return {
    unpriced: fee === undefined ? { name: `a web search by ${service}`, remedy } : undefined,
    price: null,
    input: { likely: 0, most: 0 },
    fees: { likely: fee ?? 0, most: fee ?? 0 },
    output: { least: 0, most: 0 },
  };
}

const text = z.string().nullish();
const CHECK_KEY = "Check the key in Settings → Skills.";

function withQuery(address: string, values: Record<string, string | undefined>): URL {
  const url = new URL(address);
  for (const [name, value] of Object.entries(values)) if (value !== undefined) url.searchParams.set(name, value);
  return url;
}

function hit(url: string, title?: string | null, snippet?: string | null, published?: string | null): SearchHit {
  return { title: title || url, url, snippet: snippet ?? "", published: published ?? null };
}

const searxng: SearchEngine = {
  request: ({ query, within }, baseUrl) => ({
    method: "GET",
    url: withQuery(`${baseUrl.replace(/\/search$/, "")}/search`, { q: query, format: "json", time_range: within }),
    headers: {},
  }),
  hits: z
    .object({ results: z.array(z.object({ url: text, title: text, content: text, publishedDate: text })) })
    .transform(({ results }) =>
      results.flatMap(({ url, title, content, publishedDate }) => (url ? hit(url, title, content, publishedDate) : [])),
    ),
  advice: {
    403: "Add json to search.formats in its settings.yml.",
    429: "Its limiter takes Stagecraft for a bot. Let this server's address through, or turn the limiter off.",
  },
};

const brave: SearchEngine = {
  baseUrl: "https://api.search.brave.com",
  request: ({ query, count, within }, baseUrl, key) => ({
    method: "GET",
    url: withQuery(`${baseUrl}/res/v1/web/search`, {
      q: query,
      count: String(count),
      freshness: within && `p${within.charAt(0)}`,
      text_decorations: "false",
    }),
    headers: { "x-subscription-token": key },
  }),
  // A search that finds nothing has no `web`.
  hits: z
    .object({
      type: z.literal("search"),
      web: z
        .object({ results: z.array(z.object({ url: z.string(), title: text, description: text, page_age: text })) })
        .nullish(),
    })
    .transform(({ web }) => (web?.results ?? []).map((one) => hit(one.url, one.title, one.description, one.page_age))),
  advice: { 422: CHECK_KEY, 429: "The plan's limit is reached. Run fewer items at once, or raise it." },
};

const tavily: SearchEngine = {
  baseUrl: "https://api.tavily.com",
  request: ({ query, count, within }, baseUrl, key) => ({
    method: "POST",
    url: new URL(`${baseUrl}/search`),
    headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
    body: JSON.stringify({ query, max_results: count, time_range: within }),
  }),
  hits: z
    .object({ results: z.array(z.object({ url: z.string(), title: text, content: text, published_date: text })) })
    .transform(({ results }) => results.map((one) => hit(one.url, one.title, one.content, one.published_date))),
  advice: { 432: "The plan's credits are used up.", 433: "The spending limit is reached." },
};

export const SEARCH_ENGINES = { searxng, brave, tavily };
