import { z } from "zod";
import type { Usage } from "../run/usage.ts";
import { modelNameSchema } from "./provider.ts";

const NOT_A_PRICE = "Enter a price of 0 or more.";
const dollarsSchema = z.number(NOT_A_PRICE).min(0, NOT_A_PRICE).max(1_000_000);

/** What an admin enters, in US dollars for a million tokens. It holds for the name, whichever provider serves it. */
export const ownPriceSchema = z.object({
  model: modelNameSchema,
  input_usd: dollarsSchema,
  cached_input_usd: dollarsSchema.optional().describe("Left out, cached input costs as much as any other"),
  output_usd: dollarsSchema,
});
export type OwnPrice = z.output<typeof ownPriceSchema>;

const ratesSchema = ownPriceSchema.omit({ model: true }).extend({
  cache_write_usd: z.number().optional().describe("For input that the provider adds to its cache"),
  request_usd: z.number().optional().describe("For each request, whatever its tokens"),
});
export type Rates = z.output<typeof ratesSchema>;

const tieredRatesSchema = ratesSchema.extend({
  tiers: z
    .array(ratesSchema.extend({ above: z.number() }))
    .optional()
    .describe("In rising order. All of a request is charged at the last tier whose `above` its input tokens exceed"),
});
export type TieredRates = z.output<typeof tieredRatesSchema>;

const periodSchema = tieredRatesSchema.extend({
  when: z.union([
    z.object({ since: z.iso.date() }),
    z.object({ from: z.iso.time(), until: z.iso.time() }).describe("Every day, in UTC"),
  ]),
});
export type Period = z.output<typeof periodSchema>;

/** All that decides what a call costs. Rates are in US dollars for a million tokens. */
export const priceSchema = tieredRatesSchema.extend({
  periods: z.array(periodSchema).optional().describe("The last one that holds replaces the other rates"),
});
export type Price = z.output<typeof priceSchema>;

/** The parts of a call's input that have rates of their own. */
export interface CacheCounts {
  cachedInput?: number;
  cacheWrite?: number;
}

const DAY_MS = 86_400_000;

/** The rates for a request with so many input tokens, at that time. */
export function ratesAt(price: Price, input: number, at: Date): Rates {
  const rates = price.periods?.findLast(({ when }) => holds(when, at)) ?? price;
  return rates.tiers?.findLast(({ above }) => input > above) ?? rates;
}

/** The highest of each rate that a request with up to so many input tokens can meet, if it ends within a day. */
export function dearestRates(price: Price, mostInput: number, at: Date): Rates {
  const tomorrow = new Date(at.getTime() + DAY_MS);
  const periods = price.periods?.filter(({ when }) => "from" in when || holds(when, tomorrow)) ?? [];
  const all = [price, ...periods].flatMap((rates): Rates[] => [
    rates,
    ...(rates.tiers?.filter(({ above }) => mostInput > above) ?? []),
  ]);
  const highest = (...keys: (keyof Rates)[]): number =>
    Math.max(...all.flatMap((rates) => keys.map((key) => rates[key] ?? 0)));
  return {
    input_usd: highest("input_usd", "cached_input_usd", "cache_write_usd"),
    output_usd: highest("output_usd"),
    request_usd: highest("request_usd"),
  };
}

export function costAt(rates: Rates, input: number, output: number, cache?: CacheCounts | null): number {
  const { input_usd, cached_input_usd = input_usd, cache_write_usd = input_usd, output_usd, request_usd = 0 } = rates;
  // These counts are a server's word, and must not make a cost negative.
  const read = Math.max(0, Math.min(cache?.cachedInput ?? 0, input));
  const written = Math.max(0, Math.min(cache?.cacheWrite ?? 0, input - read));
  const forInput = (input - read - written) * input_usd + read * cached_input_usd + written * cache_write_usd;
  return request_usd + (forInput + output * output_usd) / 1_000_000;
}

function holds(when: Period["when"], at: Date): boolean {
  if ("since" in when) return at >= new Date(when.since);
  const time = at.toISOString().slice(11, 19);
  return when.from <= when.until ? time >= when.from && time < when.until : time >= when.from || time < when.until;
}

/** What a paid call can cost, worked out before it is made. */
export interface Quote {
  /** What has no price, and where one is entered. Such a call is not made under a budget. */
  unpriced?: { name: string; remedy: string };
  price: Price | null;
  /** `most` is never passed. `likely` is charged when the service does not say. */
  input: { likely: number; most: number };
  fees: { likely: number; most: number };
  /** With room for fewer tokens than `least`, the call is not made. */
  output: { least: number; most: number };
}

export function unpricedModel(model: string): NonNullable<Quote["unpriced"]> {
  return {
    name: `the model “${model}”`,
    remedy: "An admin can enter one in Settings → Models; 0 suits a local model.",
  };
}

/** What a call that ends now is charged. */
export function tokenCost(price: Price | null, input: number, output: number, cache?: CacheCounts | null): number {
  return price ? costAt(ratesAt(price, input, new Date()), input, output, cache) : 0;
}

export function mostCost({ price, input, fees }: Quote, outputTokens: number): number {
  return fees.most + (price ? costAt(dearestRates(price, input.most, new Date()), input.most, outputTokens) : 0);
}

export function mostCostOfOutputToken({ price, input }: Quote): number {
  return price ? dearestRates(price, input.most, new Date()).output_usd / 1_000_000 : 0;
}

/** For a call that was sent and never reported what it used. */
export function estimatedUsage({ price, input, fees, unpriced }: Quote, output_tokens: number): Usage {
  const cost_usd =
    unpriced && !price && !fees.likely ? null : fees.likely + tokenCost(price, input.likely, output_tokens);
  return { input_tokens: input.likely, output_tokens, cost_usd, estimated: true };
}
