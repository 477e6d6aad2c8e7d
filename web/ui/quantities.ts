import { totalTokens, type Usage } from "../../shared/run/usage.ts";

const LOCALE = "en";

/** "1 row", "1,204 rows". */
export function formatCount(count: number, one: string, many: string = `${one}s`): string {
  return `${count.toLocaleString(LOCALE)} ${count === 1 ? one : many}`;
}

/** "40 ms", "0.8 s", "21 s", "1 min 12 s", "2 h 5 min". */
export function formatDuration(ms: number): string {
  if (ms < 100) return `${Math.round(ms)} ms`;
  if (ms < 9950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return twoUnits(seconds, "min", "s");
  return twoUnits(Math.round(seconds / 60), "h", "min");
}

/** A time that an author has set, which may be whole days: "1 min 30 s", "2 days". */
export function formatWait(ms: number): string {
  const days = ms / 86_400_000;
  return Number.isInteger(days) ? formatCount(days, "day") : formatDuration(ms);
}

function twoUnits(amount: number, large: string, small: string): string {
  const whole = `${Math.floor(amount / 60)} ${large}`;
  return amount % 60 === 0 ? whole : `${whole} ${amount % 60} ${small}`;
}

/** "812 B", "4.1 kB", "20 MB". */
export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  const [amount, unit] = bytes < 999_950 ? [bytes / 1e3, "kB"] : [bytes / 1e6, "MB"];
  return `${amount.toLocaleString(LOCALE, { maximumFractionDigits: 1 })} ${unit}`;
}

/** "$0.11". A cost under a cent keeps two figures, so that it never reads as free. */
export function formatCost(usd: number): string {
  const digits = usd > 0 && usd < 0.01 ? { maximumSignificantDigits: 2 } : {};
  return usd.toLocaleString(LOCALE, { style: "currency", currency: "USD", ...digits });
}

function formatTokens(tokens: number): string {
  return `${tokens.toLocaleString(LOCALE, { notation: "compact" }).replace("K", "k")} ${tokens === 1 ? "token" : "tokens"}`;
}

/** "48k tokens · $0.11", leaving out what is not known. */
export function formatUsage(usage: Usage): string {
  const tokens = totalTokens(usage);
  const figures = joinFacts(tokens > 0 && formatTokens(tokens), usage.cost_usd !== null && formatCost(usage.cost_usd));
  return figures && usage.estimated ? `${figures} (estimated)` : figures;
}

export function joinFacts(...facts: (string | false | null | undefined)[]): string {
  return facts.filter(Boolean).join(" · ");
}
