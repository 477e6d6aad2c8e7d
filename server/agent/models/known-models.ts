import type { ConditionalPrice, ModelPrice, PriceCalculation } from "@pydantic/genai-prices";
import type { Period, Price, Rates, TieredRates } from "../../../shared/models/price.ts";

// What @pydantic/genai-prices says of a model, from the data that it ships with. A price is right or absent.

export interface KnownModel {
  /** Whose list it is on. */
  seller: string;
  price: Price | null;
  /** For each search by the provider's own search tool. */
  searchFee: number | undefined;
  contextWindow: number | undefined;
}

/**
 * Where a model's name decides its price. The package's own patterns take in more: any address that merely begins like
 * one of these, servers that people deploy themselves (Modal), and clouds that charge by region or plan. On Azure, a
 * name is also the deployment's, which may hold any model.
 */
const SELLERS: ReadonlyMap<string, string> = new Map([
  ["https://api.anthropic.com", "anthropic"],
  ["https://api.cerebras.ai", "cerebras"],
  ["https://api.deepseek.com", "deepseek"],
  ["https://api.fireworks.ai", "fireworks"],
  ["https://api.groq.com", "groq"],
  ["https://api.mistral.ai", "mistral"],
  ["https://api.openai.com", "openai"],
  ["https://api.perplexity.ai", "perplexity"],
  ["https://api.together.xyz", "together"],
  ["https://api.x.ai", "x-ai"],
  ["https://generativelanguage.googleapis.com", "google"],
  ["https://openrouter.ai", "openrouter"],
]);

/** OpenRouter spreads the requests for an open model over many hosts, each with a price and a context of its own. */
const MAKER_SETS_PRICE = /^(?:anthropic\/|google\/gemini|openai\/(?!gpt-oss)|x-ai\/)|:free$/i;

/** These search at every request, for a fee that the package does not always hold. */
const SEARCHES_BY_ITSELF = /search|sonar/i;

const COUNTED = ["input_mtok", "cache_read_mtok", "cache_write_mtok", "output_mtok", "requests_kcount"];
/** For what no reply is asked to do. Only models that make pictures have a rate for reading one, and they get text. */
const NEVER_INCURRED = [
  "cache_audio_read_mtok",
  "cache_image_read_mtok",
  "cache_write_1h_mtok",
  "input_audio_mtok",
  "input_image_mtok",
  "input_video_mtok",
  "storage_searches_kcount",
  "web_searches_kcount",
];

export async function findKnownModel(baseUrl: string, name: string, at = new Date()): Promise<KnownModel | undefined> {
  const providerId = SELLERS.get(new URL(baseUrl).origin);
  if (!providerId || (providerId === "openrouter" && !MAKER_SETS_PRICE.test(name))) return undefined;
  // A megabyte of data, which a server with only local models never needs.
  const { calcPrice } = await import("@pydantic/genai-prices");
  // Gemini lists its models with this prefix, and takes them with or without it.
  const bare = providerId === "google" ? name.replace(/^models\//, "") : name;
  const found = calcPrice({}, bare, { providerId, timestamp: at });
  if (!found) return undefined;
  return {
    seller: found.provider.name,
    price: priceOf(found, name, at),
    searchFee: feeOf(found.model_price.web_searches_kcount),
    contextWindow: found.model.context_window,
  };
}

function priceOf({ model }: PriceCalculation, name: string, at: Date): Price | null {
  const all: ConditionalPrice[] = Array.isArray(model.prices) ? model.prices : [{ prices: model.prices }];
  // The last entry that holds wins, so those before one that holds for good are over.
  const begun = all.findLastIndex(
    ({ constraint }) => !constraint || (constraint.type === "start_date" && new Date(constraint.start_date) <= at),
  );
  const [usual, ...later] = all.slice(Math.max(0, begun));
  if (!usual || ![usual, ...later].every(({ prices }) => isWhole(prices, name))) return null;
  const periods = later.flatMap(({ constraint, prices }) =>
    constraint ? { ...tieredRatesOf(prices), when: whenOf(constraint) } : [],
  );
  return { ...tieredRatesOf(usual.prices), ...(periods.length > 0 && { periods }) };
}

/** Whether a call's token counts are enough to work out all that it costs. */
function isWhole(prices: ModelPrice, name: string): boolean {
  const keys = Object.keys(prices);
  // An empty entry also stands for a price that was never published, or for a plan's allowance.
  if (keys.length === 0) return name.endsWith(":free");
  if (SEARCHES_BY_ITSELF.test(name) && !keys.includes("requests_kcount")) return false;
  const hasBoth = keys.includes("input_mtok") && keys.includes("output_mtok");
  return hasBoth && keys.every((key) => COUNTED.includes(key) || NEVER_INCURRED.includes(key));
}

/** The package's times of day are all in UTC, which a test holds it to. */
function whenOf(constraint: NonNullable<ConditionalPrice["constraint"]>): Period["when"] {
  if (constraint.type === "start_date") return { since: constraint.start_date };
  return { from: constraint.start_time.replace(/Z$/, ""), until: constraint.end_time.replace(/Z$/, "") };
}

function tieredRatesOf(prices: ModelPrice): TieredRates {
  const starts = COUNTED.flatMap((key) => {
    const rate = prices[key];
    return typeof rate === "object" ? rate.tiers.map(({ start }) => start) : [];
  });
  const tiers = [...new Set(starts)].sort((a, b) => a - b).map((above) => ({ ...ratesOf(prices, above + 1), above }));
  return { ...ratesOf(prices, 0), ...(tiers.length > 0 && { tiers }) };
}

function ratesOf(prices: ModelPrice, input: number): Rates {
  function rateOf(key: string): number | undefined {
    const rate = prices[key];
    if (typeof rate !== "object") return rate;
    return rate.tiers.toSorted((a, b) => a.start - b.start).findLast(({ start }) => input > start)?.price ?? rate.base;
  }
  return {
    input_usd: rateOf("input_mtok") ?? 0,
    cached_input_usd: rateOf("cache_read_mtok"),
    cache_write_usd: rateOf("cache_write_mtok"),
    output_usd: rateOf("output_mtok") ?? 0,
    request_usd: feeOf(rateOf("requests_kcount")),
  };
}

function feeOf(forThousand: ModelPrice[string]): number | undefined {
  return typeof forThousand === "number" ? forThousand / 1000 : undefined;
}
