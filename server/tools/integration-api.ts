import { setTimeout as sleep } from "node:timers/promises";
import type { z } from "zod";
import { stringifyJson } from "../../shared/json.ts";
import { retryAfterMs } from "../../shared/service-reply.ts";
import type { OutboundRequest, OutboundRules } from "../platform/outbound/index.ts";
import type { Integration, Reply } from "./integration.ts";
import { sendRedacted } from "./redaction.ts";
import { responseBody } from "./response-body.ts";

interface Traits {
  /** Asking again might work. */
  passing?: boolean;
  /** A change may have been made at the service. */
  mayHaveHappened?: boolean;
  /** Only the person can mend it, by authorizing again. */
  unauthorized?: boolean;
  /** The service wants the call later. */
  rateLimit?: { waitMs?: number };
  status?: number;
}

/** Why a use of a connect did not succeed. Its message holds no secret. */
export class ConnectFault extends Error {
  readonly traits: Traits;

  constructor(message: string, traits: Traits = {}) {
    super(message);
    this.traits = traits;
  }
}

type Fields = Record<string, string | number | boolean | string[] | undefined>;

export interface ApiRequest {
  method?: "GET" | "POST" | "DELETE";
  /** The name of one of the service's endpoints, or an address that it gave out, which gets no token. */
  to: string | URL;
  path?: string;
  query?: Fields;
  json?: unknown;
  form?: Fields;
  bytes?: { type: string; body: Buffer };
  /** In place of the bearer token. */
  authorization?: string;
  /** Although it is not a GET, it changes nothing that anyone sees. */
  prepares?: boolean;
}

export interface Bearer {
  token(): Promise<string>;
  /** A token in place of one that was refused. Throws when there is none to be had. */
  replace(refused: string, why: string): Promise<string>;
  /** Every secret that has passed through so far. */
  readonly secrets: readonly string[];
}

/** Gmail's largest message, in base64. */
const MAX_BODY_MB = 50;
/** A short wait is taken here, so that a tool of many requests need not start again. The kernel takes the others. */
const LONGEST_WAIT_MS = 10_000;
const MOST_WAITS = 2;

/** An admin chose the service's endpoints, so they may be private, as a model server's may. */
export function endpointRules({ endpoints }: Integration, timeoutMs: number): OutboundRules {
  const urls = Object.values(endpoints).map((address) => new URL(address));
  const allowHosts = urls.map((url) => `${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}`);
  return { allowHosts, maxBodyMb: MAX_BODY_MB, timeoutMs };
}

/** One person's requests to one service. A request is sent again only after the service has turned it away. */
export class IntegrationApi {
  readonly #integration: Integration;
  readonly #bearer: Bearer;
  readonly #signal: AbortSignal;

  constructor(integration: Integration, bearer: Bearer, signal: AbortSignal) {
    this.#integration = integration;
    this.#bearer = bearer;
    this.#signal = signal;
  }

  async ask<T>(request: ApiRequest, schema: z.ZodType<T>): Promise<T> {
    return (await this.askWithHeaders(request, schema)).value;
  }

  async askWithHeaders<T>(request: ApiRequest, schema: z.ZodType<T>): Promise<{ value: T; headers: Reply["headers"] }> {
    const { body, headers } = await this.#succeed(request);
    const parsed = schema.safeParse(body);
    if (parsed.success) return { value: parsed.data, headers };
    throw new ConnectFault(`${this.#integration.name} answered in a form that Stagecraft does not know.`, {
      mayHaveHappened: changesSomething(request),
    });
  }

  async #succeed(request: ApiRequest): Promise<Reply> {
    let token = await this.#bearer.token();
    for (let waits = 0; ; ) {
      const reply = await this.#send(request, token);
      const trouble = this.#integration.trouble(reply);
      if (!trouble) return reply;
      const waitMs = retryAfterMs(reply.headers);
      // A 503 that names no time may be a proxy's word for a server that broke off.
      const kind = trouble.kind === "busy" && reply.status === 503 && waitMs === undefined ? "broken" : trouble.kind;
      const message = trouble.message.slice(0, 500) || `It gave the status ${reply.status}.`;
      if (kind === "token" && typeof request.to === "string") {
        token = await this.#bearer.replace(token, message);
      } else if (kind === "busy" && waitMs !== undefined && waitMs <= LONGEST_WAIT_MS && waits++ < MOST_WAITS) {
        await sleep(waitMs, undefined, { signal: this.#signal }).catch(() => {});
      } else {
        const lead = { refused: "refused", token: "refused", busy: "is busy", broken: "had a fault" }[kind];
        throw new ConnectFault(`${this.#integration.name} ${lead}: ${message}`, {
          status: reply.status,
          passing: kind === "broken",
          rateLimit: kind === "busy" ? { waitMs } : undefined,
          mayHaveHappened: kind === "broken" && changesSomething(request),
        });
      }
    }
  }

  async #send(request: ApiRequest, token: string): Promise<Reply> {
    const { name } = this.#integration;
    const outbound = this.#outbound(request, token);
    const result = await sendRedacted(outbound, endpointRules(this.#integration, 120_000), this.#bearer.secrets);
    if (result.kind === "answered") {
      const { body } = await responseBody(result.body, result.head.headers["content-type"]);
      return { ...result.head, body };
    }
    if (result.kind === "unsent")
      throw new ConnectFault(`${name} could not be reached: ${result.reason}.`, { passing: true });
    throw new ConnectFault(`${name} gave no whole answer: ${result.reason}.`, {
      passing: result.kind === "unanswered" || result.passing,
      mayHaveHappened: changesSomething(request),
    });
  }

  #outbound(
    { method = "GET", to, path = "", query, authorization, ...content }: ApiRequest,
    token: string,
  ): OutboundRequest {
    const headers: Record<string, string> = {
      "user-agent": "Stagecraft",
      accept: "application/json",
      ...this.#integration.headers,
    };
    const url = new URL(typeof to === "string" ? `${this.#integration.endpoints[to]}${path}` : to);
    if (typeof to === "string") headers.authorization = authorization ?? `Bearer ${token}`;
    for (const [name, value] of encodeFields(query ?? {})) url.searchParams.append(name, value);
    const { type, body } = encodeContent(content) ?? {};
    if (type) headers["content-type"] = type;
    return { method, url, headers, body, signal: this.#signal };
  }
}

function changesSomething({ method = "GET", prepares }: ApiRequest): boolean {
  return method !== "GET" && !prepares;
}

function encodeContent({
  json,
  form,
  bytes,
}: Omit<ApiRequest, "to">): { type: string; body: string | Buffer } | undefined {
  if (json !== undefined) return { type: "application/json; charset=utf-8", body: stringifyJson(json) };
  return form ? { type: "application/x-www-form-urlencoded", body: encodeFields(form).toString() } : bytes;
}

function encodeFields(fields: Fields): URLSearchParams {
  const encoded = new URLSearchParams();
  for (const [name, value] of Object.entries(fields)) {
    for (const each of [value ?? []].flat()) encoded.append(name, String(each));
  }
  return encoded;
}
