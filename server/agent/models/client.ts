import { setMaxListeners } from "node:events";
import { createParser } from "eventsource-parser";
import OpenAI, { APIConnectionError, APIError } from "openai";
import { Agent, type Dispatcher, fetch, interceptors } from "undici";
import { isRecord, stringifyJson } from "../../../shared/json.ts";
import { OPENAI_BASE_URL, type Protocol } from "../../../shared/models/provider.ts";
import { LOST } from "../../platform/config/index.ts";

const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** As many as `fetch` follows. Like it, undici leaves the key behind when one leads to another origin. */
const MOST_REDIRECTS = 20;
/** How long a server gets to end a stream that is no longer read, so that its connection can be used again. */
const DRAIN_MS = 1000;

/** Where a provider is reached. It holds the key in the clear, so it is never stored, logged or returned. */
export interface Endpoint {
  name: string;
  baseUrl: string;
  protocol: Protocol;
  apiKey: string | null;
}

/** Why nothing may be sent to it, if its key was lost. */
export function lostKeyOf({ name, apiKey }: Endpoint): string | undefined {
  if (apiKey !== LOST) return undefined;
  return `The key of ${name} was not restored from the backup. An admin can enter it again in Settings → Models.`;
}

/** A local model may read a prompt for longer than the 300 s that Node allows. Only the caller's signal sets a limit. */
export function createPatientDispatcher(): Dispatcher {
  return new Agent({ headersTimeout: 0, bodyTimeout: 0 });
}

/** The global dispatcher may be that of Node's own, older undici, which cannot be composed with this one's interceptors. */
const SHARED_DISPATCHER = new Agent();

/** OpenAI's client, for any server that speaks its protocols. */
export class ModelClient extends OpenAI {
  readonly #dispatcher: Dispatcher;
  #headers: Record<string, string> | undefined;

  constructor({ baseUrl, apiKey }: Endpoint, dispatcher: Dispatcher = SHARED_DISPATCHER) {
    super({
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
      fetch: fetch as typeof globalThis.fetch & typeof fetch,
      fetchOptions: { dispatcher },
      logLevel: "off",
    });
    this.#dispatcher = dispatcher.compose(interceptors.redirect({ maxRedirections: MOST_REDIRECTS }));
  }

  /**
   * Posts `body` and reads the server-sent events of the answer, with the SDK's headers and errors. The SDK's own way
   * goes through `fetch` and web streams, which doubles the cost of a request and adds to that of each token.
   */
  async *events<Event>(path: string, body: object, signal: AbortSignal): AsyncGenerator<Event> {
    const response = await this.#post(path, stringifyJson(body), signal);
    if (response.statusCode >= 300) throw await this.#refusal(response);
    const arrived: string[] = [];
    const parser = createParser({ onEvent: ({ data }) => arrived.push(data) });
    const decoder = new TextDecoder();
    try {
      for await (const chunk of response.body.iterator({ destroyOnReturn: false })) {
        parser.feed(decoder.decode(chunk, { stream: true }));
        for (const data of arrived.splice(0)) {
          if (data.startsWith("[DONE]")) return;
          const event: Awaited<Event> & { error?: object } = JSON.parse(data);
          if (event?.error) throw new APIError(undefined, event.error, undefined, headersOf(response));
          yield event;
        }
      }
    } finally {
      drain(response.body);
    }
  }

  /** The SDK keeps only an error body's `error`. Other servers put the reason at the top, or in a list. */
  protected override makeStatusError(
    status: number,
    body: unknown,
    message: string | undefined,
    headers: Headers,
  ): APIError {
    const first: unknown = Array.isArray(body) ? body[0] : body;
    const error = isRecord(first) ? (first.error ?? first) : undefined;
    return super.makeStatusError(status, { error }, message, headers);
  }

  async #post(path: string, body: string, signal: AbortSignal): Promise<Dispatcher.ResponseData> {
    this.#headers ??= Object.fromEntries((await this.buildRequest({ method: "post", path, body: {} })).req.headers);
    // Without it, a server may answer in any encoding.
    const headers = { ...this.#headers, "accept-encoding": "identity" };
    const { origin, pathname, search } = new URL(this.buildURL(path, null));
    const request = { origin, path: pathname + search, method: "POST", headers, body, signal };
    signal.throwIfAborted();
    // The requests of one stage share its signal.
    setMaxListeners(0, signal);
    return new Promise((resolve, reject) => {
      // undici does not heed a request's signal while it is still connecting.
      const stop = (): void => reject(signal.reason);
      signal.addEventListener("abort", stop);
      this.#dispatcher
        .request(request)
        .then(resolve, (cause: Error) => reject(new APIConnectionError({ cause })))
        .finally(() => signal.removeEventListener("abort", stop));
    });
  }

  async #refusal(response: Dispatcher.ResponseData): Promise<APIError> {
    const text = await response.body.text().catch((error: Error) => error.message);
    const json = jsonOrNothing(text);
    return this.makeStatusError(response.statusCode, json, json ? undefined : text, headersOf(response));
  }
}

function headersOf({ headers }: Dispatcher.ResponseData): Headers {
  return new Headers(Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]));
}

function drain(body: Dispatcher.ResponseData["body"]): void {
  if (body.destroyed) return;
  const impatience = setTimeout(() => body.destroy(), DRAIN_MS).unref();
  body.on("error", () => {}).on("close", () => clearTimeout(impatience));
  body.resume();
}

function jsonOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
