/** `Retry-After` holds seconds or a date. A date is by the server's clock, which its `Date` header shows. */
export function retryAfterMs(headers: Record<string, string>): number | undefined {
  const value = headers["retry-after"]?.trim();
  if (!value) return undefined;
  const now = Date.parse(headers.date ?? "") || Date.now();
  const ms = Number.isNaN(Number(value)) ? Date.parse(value) - now : Number(value) * 1000;
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}
