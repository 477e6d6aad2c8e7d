import { z } from "zod";

export const usageSchema = z.object({
  input_tokens: z.number(),
  output_tokens: z.number(),
  /** Null when no model was used, or when a model that was used has no price. */
  cost_usd: z.number().nullable(),
  /** Some of it is for a call that ended before the service said what it had used. */
  estimated: z.literal(true).optional(),
});
export type Usage = z.output<typeof usageSchema>;

export const NO_USAGE: Usage = { input_tokens: 0, output_tokens: 0, cost_usd: null };

export function totalTokens(usage: Usage): number {
  return usage.input_tokens + usage.output_tokens;
}

/** A sum with an unpriced part is unknown, never too low. */
export function addUsage(a: Usage, b: Usage): Usage {
  const parts = [a, b].filter((part) => totalTokens(part) > 0 || part.cost_usd !== null);
  const priced = parts.length > 0 && parts.every((part) => part.cost_usd !== null);
  return {
    input_tokens: a.input_tokens + b.input_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
    cost_usd: priced ? (a.cost_usd ?? 0) + (b.cost_usd ?? 0) : null,
    ...((a.estimated || b.estimated) && { estimated: true }),
  };
}

/** What has been used since `earlier`, which is a part of `now`. */
export function usageBeyond(now: Usage, earlier: Usage): Usage {
  return {
    ...now,
    input_tokens: now.input_tokens - earlier.input_tokens,
    output_tokens: now.output_tokens - earlier.output_tokens,
    cost_usd: now.cost_usd === null ? null : now.cost_usd - (earlier.cost_usd ?? 0),
  };
}
