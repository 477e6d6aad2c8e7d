import type { Usage } from "../run/usage.ts";
import type { Price } from "./price.ts";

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

export function tokenCost(price: Price | null, input: number, output: number): number {
  return price ? (input * price.input_usd + output * price.output_usd) / 1_000_000 : 0;
}

export function mostCost({ price, input, fees }: Quote, outputTokens: number): number {
  return fees.most + tokenCost(price, input.most, outputTokens);
}

/** For a call that was sent and never reported what it used. */
export function estimatedUsage({ price, input, fees, unpriced }: Quote, output_tokens: number): Usage {
  const cost_usd =
    unpriced && !price && !fees.likely ? null : fees.likely + tokenCost(price, input.likely, output_tokens);
  return { input_tokens: input.likely, output_tokens, cost_usd, estimated: true };
}
