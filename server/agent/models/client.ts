import OpenAI, { type APIError } from "openai";
import { Agent, type Dispatcher, fetch } from "undici";
import { isRecord, markValue, unmarkText } from "../../../shared/json.ts";
import { OPENAI_BASE_URL, type Protocol } from "../../../shared/models/provider.ts";
import { LOST } from "../../platform/config/index.ts";
import type { ModelRequest } from "./conversation.ts";

/** Where a provider is reached. It holds the key in the clear, so it is never stored, logged or returned. */
export interface Endpoint {
  name: string;
  baseUrl: string;
  protocol: Protocol;
  apiKey: string | null;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A local model may read a prompt for longer than the 300 s that Node allows. Only the caller's signal sets a limit. */
export function createPatientDispatcher(): Dispatcher {
  return new Agent({ headersTimeout: 0, bodyTimeout: 0 });
}

/** The SDK keeps only an error body's `error`. Other servers put the reason at the top, or in a list. */
class CompatibleClient extends OpenAI {
  protected override makeStatusError(
    status: number,
    body: object,
    message: string | undefined,
    headers: Headers,
  ): APIError {
    const first: unknown = Array.isArray(body) ? body[0] : body;
    const error = isRecord(first) ? (first.error ?? first) : undefined;
    return super.makeStatusError(status, { error }, message, headers);
  }
}

/** The SDK writes a request's JSON itself. This and `fetchUnmarked` carry the exact numbers of its schemas past it. */
export function withMarks(request: ModelRequest): ModelRequest {
  const { tools, replySchema } = request;
  return { ...request, tools: markValue(tools), replySchema: replySchema && markValue(replySchema) };
}

const fetchUnmarked: typeof fetch = (url, init) =>
  fetch(url, typeof init?.body === "string" ? { ...init, body: unmarkText(init.body) } : init);

export function createClient({ baseUrl, apiKey }: Endpoint, dispatcher?: Dispatcher): OpenAI {
  return new CompatibleClient({
    baseURL: baseUrl,
    // The SDK insists on a key, but lets its header be removed.
    apiKey: apiKey ?? "none",
    defaultHeaders: apiKey ? {} : { Authorization: null },
    // It would otherwise read these from the environment and send them to every provider.
    adminAPIKey: null,
    ...(baseUrl === OPENAI_BASE_URL ? {} : { organization: null, project: null }),
    // The agent retries, where the trace can show it.
    maxRetries: 0,
    timeout: LONGEST_TIMER_MS,
    // The fetch built into Node 20 never ends a read that is aborted after the whole body has arrived. undici's own
    // does, and differs in type only where the DOM's and Node's declarations of a stream disagree.
    fetch: fetchUnmarked as typeof globalThis.fetch & typeof fetch,
    fetchOptions: { dispatcher },
    logLevel: "off",
  });
}

/** Why nothing may be sent to it, if its key was lost. */
export function lostKeyOf({ name, apiKey }: Endpoint): string | undefined {
  if (apiKey !== LOST) return undefined;
  return `The key of ${name} was not restored from the backup. An admin can enter it again in Settings → Models.`;
}
