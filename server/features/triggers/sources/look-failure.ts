import { RateLimited, Refusal } from "../../../platform/rpc/index.ts";

/** What a look throws when its source said no. */
export function lookFailure({ message, rateLimit }: { message: string; rateLimit?: { waitMs?: number } }): Refusal {
  const waitMs = rateLimit?.waitMs;
  if (waitMs !== undefined) return new RateLimited(message, waitMs);
  return new Refusal(rateLimit ? "rate_limited" : "unavailable", message);
}
