import { APIConnectionError, APIError } from "openai";
import { isRecord, parseJsonText, stringifyJson } from "../../../shared/json.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { retryAfterMs, withoutErrorPage } from "../../../shared/service-reply.ts";
import { redact } from "../../platform/outbound/index.ts";
import type { Endpoint } from "./client.ts";

type FaultKind =
  /** The same request may succeed later. */
  | { kind: "passing"; rateLimited?: boolean; waitMs?: number }
  | { kind: "parameter"; name: string }
  | { kind: "too_long" }
  /** The limit on output tokens is more than the model can write. */
  | { kind: "output_limit" }
  | { kind: "not_found" }
  | { kind: "lasting" };

/** Why a request to a model server failed. It keeps no `cause`, because a server may echo the key in its error. */
export class ModelFault extends StageFailure {
  readonly fault: FaultKind;
  readonly reason: string;
  readonly advice: string;
  /** The server may have begun the work before it failed. */
  mayBeBilled = false;

  constructor(fault: FaultKind, reason: string, advice: string) {
    super("model_error", `${reason} ${advice}`);
    this.fault = fault;
    this.reason = reason;
    this.advice = advice;
  }
}

interface Attempt {
  endpoint: Endpoint;
  model?: string;
  /** The parameters of the request that it could do without. */
  expendable?: string[];
}

const PASSING: FaultKind = { kind: "passing" };
const LASTING: FaultKind = { kind: "lasting" };
const SETTINGS = "in Settings → Models";
const LATER = "Try again in a moment.";
/** What to do about a fault in a stage, and in a chat, which has no stage to change. */
export const ADVICE = {
  rateLimited: { stage: "Wait a little, or run fewer items at once.", chat: "Wait a little, then try again." },
  overRate: {
    stage: "Send less at a time, lower Reply tokens under the stage's Limits, or have the account's limit raised.",
    chat: "Start a new chat, or have the account's limit raised.",
  },
  tooLong: {
    stage: "Shorten it, run the stage once for each row, or choose a model with a larger context.",
    chat: `Start a new chat, or choose a default model with a larger context ${SETTINGS}.`,
  },
  outputLimit: {
    stage: "Lower Reply tokens under the stage's Limits.",
    chat: `Choose another default model ${SETTINGS}.`,
  },
  otherModel: {
    stage: `Choose another model in the stage, or ${SETTINGS}.`,
    chat: `Choose another default model ${SETTINGS}.`,
  },
  refused: {
    stage: `Check the stage's model settings, and the provider ${SETTINGS}.`,
    chat: `Check the default model and its provider ${SETTINGS}.`,
  },
};
const QUOTE_LENGTH = 400;
const DAY_MS = 24 * 60 * 60 * 1000;
/** Gemini answers a wrong key with 400. */
const WRONG_KEY = /pass a valid API key/i;
/** One request is more than a whole minute's quota, so no wait helps. */
const OVER_RATE = /request too large for .* per min/i;
/** Groq checks a model's call itself, and answers a malformed one with an error. */
const MALFORMED_REPLY = /tool_use_failed|output_parse_failed/;
const NO_SUCH_MODEL = /\b(model_not_found|invalid_model)\b/;
const OUT_OF_CREDIT = /insufficient_quota|billing_hard_limit|credit balance|insufficient (balance|credits)/i;
const TOO_LONG = /context[ _](length|size|window)|(prompt|input) is too long|maximum number of (input )?tokens/i;
const OUTPUT_LIMIT = /max_?(completion|output|new)?_?tokens/i;
const TOO_HIGH = /too (large|big|high)|exceed|at most|less than|maximum|range|above|<=|≤/i;
const NEVER_CONNECTED = /\b(connect|getaddrinfo)\b|certificate|\b(SSL|TLS)\b/i;

export function describeFault(error: unknown, attempt: Attempt): ModelFault {
  const fault = classify(error, attempt);
  fault.mayBeBilled = mayBeBilled(error, fault);
  return fault;
}

/** A failure's message ends with its advice, however it was reworded on its way up. */
export function withAdviceForChat(message: string): string {
  const advice = Object.values(ADVICE).find(({ stage }) => message.endsWith(stage));
  return advice ? message.slice(0, -advice.stage.length) + advice.chat : message;
}

/** An error status is free, and so is a request that never arrived. A stream that fails has been worked on. */
function mayBeBilled(error: unknown, { fault }: ModelFault): boolean {
  if (error instanceof APIConnectionError) return !NEVER_CONNECTED.test(innermostMessage(error));
  if (error instanceof APIError && error.status !== undefined && error.headers !== undefined) return false;
  return fault.kind === "passing" && !fault.rateLimited;
}

function classify(error: unknown, attempt: Attempt): ModelFault {
  const { name, baseUrl } = attempt.endpoint;
  const quote = quoted(innermostMessage(error), attempt.endpoint);
  if (error instanceof APIConnectionError) {
    const reason = `${name} could not be reached at ${new URL(baseUrl).host} (${quote}).`;
    return new ModelFault(PASSING, reason, `Check that it is running, and its address ${SETTINGS}.`);
  }
  if (!(error instanceof APIError)) return new ModelFault(PASSING, `${name} broke off its reply (${quote}).`, LATER);
  const said = readServerError(error);
  const answer = { ...attempt, ...said, quote: quoted(said.message, attempt.endpoint) };
  return (
    accountFault(answer) ?? sizeFault(answer) ?? parameterFault(answer) ?? modelFault(answer) ?? serverFault(answer)
  );
}

function quoted(message: string, { apiKey }: Endpoint): string {
  return redact(withoutErrorPage(message), apiKey ? [apiKey] : [])
    .slice(0, QUOTE_LENGTH)
    .replace(/[.\s]+$/, "");
}

interface Answer extends Attempt, ServerError {
  /** What the server said, fit to be shown. */
  quote: string;
}

function accountFault({ endpoint, status, quote, words, waitMs, isDailyQuota }: Answer): ModelFault | undefined {
  const { name, apiKey } = endpoint;
  if (status === 401 || WRONG_KEY.test(words)) {
    const reason = `${name} ${apiKey ? "refused the API key" : "needs an API key"}.`;
    return new ModelFault(LASTING, reason, `An admin can enter a valid one ${SETTINGS}.`);
  }
  if (status === 402 || OUT_OF_CREDIT.test(words)) {
    const reason = `${name} says that the account is out of credit or over its quota.`;
    return new ModelFault(LASTING, reason, "Check its plan and billing, then run again.");
  }
  if (OVER_RATE.test(words)) {
    const reason = `The request is larger than ${name} allows this account in a minute (${quote}).`;
    return new ModelFault(LASTING, reason, ADVICE.overRate.stage);
  }
  if (status !== 429) return undefined;
  if (isDailyQuota) {
    // Gemini asks for a wait of under a minute even then.
    const fault: FaultKind = { kind: "passing", rateLimited: true, waitMs: DAY_MS };
    const reason = `${name} says that the account's quota for the day is used up.`;
    return new ModelFault(fault, reason, "Check its plan and billing, or try again tomorrow.");
  }
  return new ModelFault(
    { kind: "passing", rateLimited: true, waitMs },
    `${name} is limiting how often it may be asked (${quote}).`,
    ADVICE.rateLimited.stage,
  );
}

function sizeFault({ model, status, quote, words }: Answer): ModelFault | undefined {
  if (status === 413 || TOO_LONG.test(words)) {
    const advice = ADVICE.tooLong.stage;
    return new ModelFault({ kind: "too_long" }, `The input is too long for ${model} (${quote}).`, advice);
  }
  if (status < 500 && OUTPUT_LIMIT.test(words) && TOO_HIGH.test(words)) {
    const reason = `${model} cannot write as many tokens as were asked for (${quote}).`;
    return new ModelFault({ kind: "output_limit" }, reason, ADVICE.outputLimit.stage);
  }
  return undefined;
}

function parameterFault(answer: Answer): ModelFault | undefined {
  const { endpoint, model, expendable = [], quote, words } = answer;
  if (MALFORMED_REPLY.test(words)) {
    return new ModelFault(PASSING, `${model} wrote a reply that ${endpoint.name} could not read (${quote}).`, LATER);
  }
  if (takesNoTools(words)) {
    if (expendable.includes("tools")) return refusal("tools", answer);
    return new ModelFault(LASTING, `${endpoint.name} refused “tools” (${quote}).`, ADVICE.otherModel.stage);
  }
  const name = blamesRequest(answer) ? namedParameter(words, expendable) : undefined;
  return name ? refusal(name, answer) : undefined;
}

function modelFault({ endpoint: { name }, model, status, quote, words }: Answer): ModelFault | undefined {
  if (!model) return undefined;
  if (words.includes("DeploymentNotFound")) {
    const reason = `${name} has no deployment called “${model}”. On Azure, a model goes by its deployment's name.`;
    return new ModelFault(LASTING, reason, ADVICE.otherModel.stage);
  }
  if (NO_SUCH_MODEL.test(words) || (status === 404 && /model/i.test(words))) {
    return new ModelFault(LASTING, `${name} has no model called “${model}” (${quote}).`, ADVICE.otherModel.stage);
  }
  return undefined;
}

function serverFault(answer: Answer): ModelFault {
  const { endpoint, expendable = [], status, quote, words, waitMs } = answer;
  const { name } = endpoint;
  // A server words its refusal of a schema in too many ways to tell, so that is blamed for any other.
  if (blamesRequest(answer) && expendable.includes("response_format")) return refusal("response_format", answer);
  // OpenRouter answers 404 when none of a model's hosts can serve the request, as with a picture.
  if ((status === 404 || status === 405) && !/no endpoints found/i.test(words)) {
    const reason = `${name} found nothing at that address (error ${status}).`;
    return new ModelFault({ kind: "not_found" }, reason, `Check the address ${SETTINGS}. It usually ends in /v1.`);
  }
  if (status >= 500 || status === 408) {
    return new ModelFault({ kind: "passing", waitMs }, `${name} had a problem of its own (${quote}).`, LATER);
  }
  return new ModelFault(LASTING, `${name} refused the request (${quote}).`, ADVICE.refused.stage);
}

/** Some local servers answer a request that they cannot serve with 500. */
function blamesRequest({ status, words }: Answer): boolean {
  return status < 500 ? status !== 408 : /support|require/i.test(words);
}

function refusal(name: string, { endpoint, quote }: Answer): ModelFault {
  const reason = `${endpoint.name} refused “${name}” (${quote}).`;
  return new ModelFault({ kind: "parameter", name }, reason, ADVICE.otherModel.stage);
}

/** "fetch failed" says nothing; its cause says "connect ECONNREFUSED". */
function innermostMessage(error: unknown): string {
  if (error instanceof AggregateError) return innermostMessage(error.errors[0]);
  if (!(error instanceof Error)) return String(error);
  return error.cause instanceof Error ? innermostMessage(error.cause) : error.message;
}

/** What a model server's error holds, wherever that server puts it. */
interface ServerError {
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

function readServerError(error: APIError): ServerError {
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

function takesNoTools(words: string): boolean {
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
