import { z } from "zod";
import type { TokenCounts } from "../conversation.ts";

const countSchema = z.number().nonnegative().optional().catch(undefined);
const detailsSchema = z
  .object({ cached_tokens: countSchema, cache_write_tokens: countSchema })
  .optional()
  .catch(undefined);

/** Of either protocol. */
const usageSchema = z.object({
  prompt_tokens: countSchema,
  input_tokens: countSchema,
  completion_tokens: countSchema,
  output_tokens: countSchema,
  total_tokens: countSchema,
  prompt_tokens_details: detailsSchema,
  input_tokens_details: detailsSchema,
  // As Moonshot, DeepSeek, Mistral and Databricks name the cached part of the input.
  cached_tokens: countSchema,
  prompt_cache_hit_tokens: countSchema,
  num_cached_tokens: countSchema,
  cache_read_input_tokens: countSchema,
});

/** Null when `reported` holds no counts. */
export function readUsage(reported: unknown): TokenCounts | null {
  const usage = usageSchema.safeParse(reported).data;
  const input = usage?.prompt_tokens ?? usage?.input_tokens;
  if (!usage || !input) return null;
  const written = usage.completion_tokens ?? usage.output_tokens;
  if (written === undefined && usage.total_tokens === undefined) return null;
  // Gemini counts thinking only in the total. Where the output includes it, the two figures are equal.
  const output = Math.max(written ?? 0, (usage.total_tokens ?? 0) - input);
  const details = usage.prompt_tokens_details ?? usage.input_tokens_details;
  const cached =
    details?.cached_tokens ||
    usage.cached_tokens ||
    usage.prompt_cache_hit_tokens ||
    usage.num_cached_tokens ||
    usage.cache_read_input_tokens;
  const counts = cached ? { input, cachedInput: Math.min(cached, input), output } : { input, output };
  return details?.cache_write_tokens ? { ...counts, cacheWrite: details.cache_write_tokens } : counts;
}
