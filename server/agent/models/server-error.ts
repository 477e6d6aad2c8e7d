import type { APIError } from "openai";
import { isRecord, parseJsonText, stringifyJson } from "../../../shared/json.ts";
import { retryAfterMs } from "../../../shared/retry-after.ts";

/** What a model server's error holds, wherever that server puts it. */
export interface ServerError {
  /** For an error in the middle of a stream, the status that it would have had before the stream began. */
  status: number;
  message: string;
  /** The message with the error's code, type and parameter, to be searched. */
  words: string;
  /** How long the server asks to be left alone. */
  waitMs: number | undefined;
  isDailyQuota: boolean;
}

const RATE_LIMITED = /rate_limit|too_many_requests|resource_exhausted/i;
/** "Try again in 1m3.5s", "retry after 8 seconds", and the field of Google's RetryInfo. */
const DELAY = /(?:(?:try again|retry) (?:in|after) |retryDelay\W+)((?:\d+(?:\.\d+)? ?[a-z]+ ?)+)/gi;
const UNITS: [RegExp, number][] = [
  [/^(ms|milliseconds?)$/i, 1],
  [/^(s|secs?|seconds?)$/i, 1000],
  [/^(m|mins?|minutes?)$/i, 60_000],
  [/^(h|hours?)$/i, 3_600_000],
  [/^(d|days?)$/i, 86_400_000],
];
const SEARCHED_CHARACTERS = 20_000;

export function readServerError(error: APIError): ServerError {
  const body = isRecord(error.error) ? error.error : {};
  const cause = upstreamError(body);
  const message = typeof cause?.message === "string" ? `${error.message}: ${cause.message}` : error.message;
  const labels = [body, cause ?? {}].flatMap(({ param, code, type, status }) => [param, code, type, status]);
  const label = labels.filter((value) => typeof value === "string").join(" ");
  const whole = stringifyJson(body).slice(0, SEARCHED_CHARACTERS);
  return {
    status: error.status ?? streamedStatus(body, label),
    message,
    words: `${label} ${message}`,
    // A wait of nothing is left to the usual back-off.
    waitMs: retryAfterMs(Object.fromEntries(error.headers ?? [])) || longestDelayIn(whole) || undefined,
    isDailyQuota: /quotaId\W+\w*PerDay/.test(whole),
  };
}

/** OpenRouter says only "Provider returned error", and puts that provider's own answer in `metadata.raw`. */
function upstreamError({ metadata }: Record<string, unknown>): Record<string, unknown> | undefined {
  if (!isRecord(metadata) || !metadata.raw) return undefined;
  const raw = typeof metadata.raw === "string" ? jsonOrText(metadata.raw) : metadata.raw;
  const first: unknown = Array.isArray(raw) ? raw[0] : raw;
  const inner = isRecord(first) ? (first.error ?? first) : first;
  if (isRecord(inner) && typeof inner.message === "string") return inner;
  return { message: typeof inner === "string" ? inner : stringifyJson(raw) };
}

function jsonOrText(text: string): unknown {
  try {
    return parseJsonText(text);
  } catch {
    return text;
  }
}

function streamedStatus(body: Record<string, unknown>, label: string): number {
  // Some servers' codes are numbers of their own.
  const stated = [body.status_code, body.code].map(Number).find((status) => status >= 400 && status < 600);
  if (stated) return stated;
  if (RATE_LIMITED.test(label)) return 429;
  return label.includes("invalid_request_error") ? 400 : 500;
}

/** Google gives a delay twice, and rounds one of them down. */
function longestDelayIn(text: string): number {
  return Math.max(0, ...[...text.matchAll(DELAY)].map(([, duration = ""]) => millisecondsIn(duration)));
}

function millisecondsIn(duration: string): number {
  let total = 0;
  for (const [, amount, unit = ""] of duration.matchAll(/([\d.]+) ?([a-z]+)/gi)) {
    total += Number(amount) * (UNITS.find(([pattern]) => pattern.test(unit))?.[1] ?? 0);
  }
  return Math.ceil(total);
}
