import { calcPrice, waitForUpdate } from "@pydantic/genai-prices";
import { afterEach, describe, expect, it, vi } from "vitest";
import {
  costAt,
  dearestRates,
  mostCost,
  type Price,
  priceSchema,
  type Quote,
  ratesAt,
  tokenCost,
} from "../../../shared/models/price.ts";
import { affordableOutput } from "../../features/budgets/budgets.ts";
import { findKnownModel } from "./known-models.ts";

// These addresses are only looked up in the package's data. Nothing is sent to them.
const ADDRESSES = {
  anthropic: "https://api.anthropic.com/v1",
  cerebras: "https://api.cerebras.ai/v1",
  deepseek: "https://api.deepseek.com",
  fireworks: "https://api.fireworks.ai/inference/v1",
  google: "https://generativelanguage.googleapis.com/v1beta/openai",
  groq: "https://api.groq.com/openai/v1",
  mistral: "https://api.mistral.ai/v1",
  openai: "https://api.openai.com/v1",
  openrouter: "https://openrouter.ai/api/v1",
  perplexity: "https://api.perplexity.ai",
  together: "https://api.together.xyz/v1",
  "x-ai": "https://api.x.ai/v1",
};
const { openai, google, groq, openrouter, deepseek, perplexity, cerebras } = ADDRESSES;

afterEach(() => vi.useRealTimers());

async function priceOf(address: string, model: string): Promise<Price | null> {
  return (await findKnownModel(address, model))?.price ?? null;
}

async function quoteOf(address: string, model: string, most: number): Promise<Quote> {
  const price = await priceOf(address, model);
  return { price, input: { likely: 0, most }, fees: { likely: 0, most: 0 }, output: { least: 16, most: 1_000_000 } };
}

describe("a list price", () => {
  it.each([
    [openai, "gpt-5.4-mini", { input_usd: 0.75, cached_input_usd: 0.075, output_usd: 4.5 }],
    [google, "models/gemini-2.5-flash", { input_usd: 0.3, output_usd: 2.5 }],
    [groq, "openai/gpt-oss-120b", { input_usd: 0.15 }],
    [openrouter, "anthropic/claude-sonnet-4.5", { input_usd: 3, output_usd: 15 }],
    [openrouter, "openai/gpt-oss-20b:free", { input_usd: 0, output_usd: 0 }],
    [perplexity, "sonar", { request_usd: 0.012 }],
  ])("is found at %s for %s", async (address, model, rates) => {
    expect(await priceOf(address, model)).toMatchObject(rates);
  });

  it.each([
    ["a local server", "http://localhost:11434/v1", "openai/gpt-oss-120b"],
    ["a gateway that serves a well-known name", "https://llm.example.com/v1", "gpt-5.4-mini"],
    ["a host that only begins like a seller's", "https://api.openai.com.example.com/v1", "gpt-5.4-mini"],
    ["a seller's host in the path", "https://example.com/generativelanguage.googleapis.com", "gemini-2.5-flash"],
    ["an Azure deployment", "https://mine.openai.azure.com/openai/v1", "gpt-4.1"],
    ["a model that OpenRouter spreads over hosts", openrouter, "openai/gpt-oss-120b"],
    ["another seller's model", groq, "gpt-5.4-mini"],
    ["an entry with no rates", cerebras, "qwen-3-coder-480b"],
    ["a rate for tokens that are not counted apart", google, "gemini-2.5-flash-image"],
    ["a model whose search fee is missing", openai, "gpt-4o-search-preview"],
  ])("is absent for %s", async (_, address, model) => {
    expect(await priceOf(address, model)).toBeNull();
  });

  it.each(Object.entries(ADDRESSES))("charges what the package does, within its reservation: %s", async (id, url) => {
    const models = (await waitForUpdate())?.find((provider) => provider.id === id)?.models ?? [];
    const moments = ["2026-07-29T23:59:59Z", "2026-09-09T00:30:00Z", "2027-01-01T03:00:00Z", "2027-01-01T16:30:00Z"];
    let compared = 0;
    for (const model of models) {
      const name = "equals" in model.match ? model.match.equals : model.id;
      for (const found of moments.map((moment) => new Date(moment))) {
        const price = (await findKnownModel(url, name, found))?.price;
        if (!price) continue;
        priceSchema.parse(price);
        for (const timestamp of [found, new Date(found.getTime() + 86_000_000)]) {
          for (const input of [1000, 200_000, 200_001, 900_000]) {
            const usage = { input_tokens: input, cache_read_tokens: 300, cache_write_tokens: 600, output_tokens: 50 };
            const cost = costAt(ratesAt(price, input, timestamp), input, 50, { cachedInput: 300, cacheWrite: 600 });
            const theirs = calcPrice(usage, name, { providerApiUrl: url, timestamp });
            expect(cost, name).toBeCloseTo(theirs?.total_price ?? Number.NaN, 10);
            expect(cost, name).toBeLessThanOrEqual(costAt(dearestRates(price, input, found), input, 50) + 1e-12);
            compared++;
          }
        }
      }
    }
    expect(compared).toBeGreaterThan(0);
  });
});

describe("a reservation", () => {
  it("takes the rate for long input only if the input can be that long", async () => {
    expect(mostCost(await quoteOf(openai, "gpt-5.4", 272_000), 1000)).toBeCloseTo(0.272 * 2.5 + 0.015);
    const long = await quoteOf(openai, "gpt-5.4", 300_000);
    expect(mostCost(long, 1000)).toBeCloseTo(0.3 * 5 + 0.0225);
    expect(tokenCost(long.price, 100_000, 1000)).toBeCloseTo(0.1 * 2.5 + 0.015);
    const allowance = { account: "run", holder: "This run", remedy: "", limit: 1.5 + 0.0225, spent: 0 };
    expect(affordableOutput([allowance], long)).toBe(1000);
  });

  it("takes the dear hours' rate in the cheap hours, and the charge follows the clock", async () => {
    vi.useFakeTimers({ toFake: ["Date"], now: new Date("2027-01-01T00:29:00Z") });
    const quote = await quoteOf(deepseek, "deepseek-chat", 1_000_000);
    expect(mostCost(quote, 0)).toBe(0.27);
    expect(tokenCost(quote.price, 1_000_000, 0)).toBe(0.135);
    vi.setSystemTime(new Date("2027-01-01T00:31:00Z"));
    expect(tokenCost(quote.price, 1_000_000, 0)).toBe(0.27);
  });

  it("counts a fee for the request once", async () => {
    const allowance = { account: "run", holder: "This run", remedy: "", limit: 0.014, spent: 0 };
    expect(affordableOutput([allowance], await quoteOf(perplexity, "sonar", 1000))).toBe(1000);
  });
});

it("takes no more input as cached than there was", () => {
  const price = { input_usd: 10, cached_input_usd: 1, output_usd: 0 };
  expect(tokenCost(price, 1_000_000, 0, { cachedInput: 5_000_000, cacheWrite: 7 })).toBe(1);
  expect(tokenCost(price, 1_000_000, 0, { cachedInput: -5 })).toBe(10);
});

it("knows a context window only at the seller's own address", async () => {
  expect((await findKnownModel(openai, "gpt-5.4-mini"))?.contextWindow).toBe(400_000);
  expect(await findKnownModel("http://localhost:8080/v1", "gpt-5.4-mini")).toBeUndefined();
});
