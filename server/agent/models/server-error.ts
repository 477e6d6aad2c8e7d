import type { APIError } from "openai";
import { isRecord, parseJsonText, stringifyJson } from "../../../shared/json.ts";
import { retryAfterMs } from "../../../shared/service-reply.ts";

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

/** How servers say that a model takes no tools at all, as against one tool's schema or too many of them. */
const NO_TOOLS = [
  // Ollama
  /does not support (tools|tool (use|calling)|function calling)(?! with| and| when|\[)/i,
  // OpenRouter
  /no endpoints found that support tool use/i,
  // vLLM
  /tool choice requires --enable-auto-tool-choice/i,
  // llama.cpp
  /tools param requires --jinja/i,
  // OpenAI, Groq and Gemini
  /(?<!(with|and|for|parallel) \W?)\b(tools|tool (use|calling)|function calling)\W? (is|are) not (supported|enabled)/i,
  // Azure
  /unrecognized request arguments? supplied: (\w+, )*tools\b/i,
];

/** Refusals that do not use the name under which the request knows the parameter. */
const WORDED: [RegExp, string][] = [
  [/response_format|text\.format|json mode/i, "response_format"],
  [/encrypted content is not supported/i, "include"],
  [/tool call id was .* but must be/i, "tool_call_id"],
  [/unexpected role 'user' after role 'tool'|assistant message must have either content/i, "message_order"],
];

const REMEDIES = new Map([
  ["max_tokens", "This model does not accept “max_tokens”, so that was sent as “max_completion_tokens”."],
  [
    "reasoning_effort",
    "Over Chat Completions this model takes tools only without reasoning, so “reasoning_effort” was set to “none”. With the provider's protocol set to Responses, it does both.",
  ],
  ["tool_call_id", "This model accepts only tool call ids of nine letters and digits, so the ids were rewritten."],
  ["message_order", "This model needs a reply of its own before each message of the user's, so a short one was added."],
]);

export function takesNoTools(words: string): boolean {
  return NO_TOOLS.some((pattern) => pattern.test(words));
}

/** The parameter among `expendable` that an error is about. Naming “tools” does not refuse them: see `takesNoTools`. */
export function namedParameter(words: string, expendable: string[]): string | undefined {
  const worded = WORDED.filter(([pattern]) => pattern.test(words)).map(([, name]) => name);
  return [...worded, ...words.split(/\W+/)].find((word) => word !== "tools" && expendable.includes(word));
}

/** For the trace: what the next request does about a refused parameter. */
export function describeRefusal(parameter: string): string {
  return REMEDIES.get(parameter) ?? `This model does not accept “${parameter}”, so that was left out.`;
}
