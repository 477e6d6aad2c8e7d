import type { FastifyContextConfig, FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { HOOK_METHODS } from "../../../../shared/triggers/webhook.ts";
import { findRun } from "../../../kernel/index.ts";
import { storableText } from "../../../platform/db/index.ts";
import {
  type CreateContext,
  invalidAt,
  limitedChunks,
  queryOf,
  RateLimited,
  Refusal,
  type Services,
} from "../../../platform/rpc/index.ts";
import { Batches } from "../batches.ts";
import type { WebhookTrigger } from "../tables.ts";
import { HOOK_PATH } from "../triggers.ts";
import {
  acknowledge,
  acknowledgementSchema,
  calledSchema,
  isSignedReply,
  pendingSchema,
  sendExecution,
  sendReply,
} from "./hook-replies.ts";
import { RateWindow } from "./rate-window.ts";
import type { HookRequest } from "./read-request.ts";
import { findHook, type Hook, methodsOf, noSuchAddress, openHook, receiveHook } from "./receive-hook.ts";

interface Call {
  Params: { token: string; run_id?: string };
}

/** So that a flood of bad calls cannot fill the log. */
const LOGGED_A_MINUTE = { refusals: 100, rateLimits: 1 };

const MEDIA_TYPE = /^[^\s/,;]+\/[^\s/,;]+\s*(?:;|$)/;

const querySchema = z.object({
  wait: z.coerce.number().min(0).max(3600).optional().describe("Seconds to wait for the run, or for its reply"),
});

const OWN_GUARDS: FastifyContextConfig = { public: true, limitsItself: true, query: querySchema };

const CALL: FastifyContextConfig = {
  ...OWN_GUARDS,
  takesForms: true,
  summary: "Call a webhook trigger, with JSON, a form, files, XML or text",
  headers: z.object({ "Idempotency-Key": z.string().optional() }),
  reply: [
    { status: 200, type: "*/*", description: "`{ outcome, event_id, execution_id }`, or the artifact of `reply`" },
    { status: 201, description: "From a plain webhook", schema: calledSchema },
    {
      status: 202,
      description: "The reply is not ready, or the event is kept",
      schema: z.union([pendingSchema, acknowledgementSchema]),
    },
  ],
};

const COLLECT: FastifyContextConfig = {
  ...OWN_GUARDS,
  summary: "Fetch the reply that a webhook answered 202 for",
  reply: [
    { status: 200, type: "*/*", description: "The artifact" },
    { status: 202, description: "It is not ready", schema: pendingSchema },
  ],
};

/** The address is a credential, and a signature may be a second. Neither goes by a cookie. */
export function registerHookRoutes(scope: FastifyInstance, services: Services, contextFor: CreateContext): void {
  const { db, settings } = services;
  const lookups = Batches.sharing<Hook | undefined>();
  const events = new RateWindow(settings.webhookRateLimit);
  const strangers = new RateWindow(settings.rateLimit);
  const logged = {
    refusals: new RateWindow(LOGGED_A_MINUTE.refusals),
    rateLimits: new RateWindow(LOGGED_A_MINUTE.rateLimits),
  };
  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser("*", (_request, _payload, done) => done(null));
  // Fastify would refuse a Content-Type that it cannot parse. `hookRequest` reads the raw one.
  scope.addHook("preParsing", (request, _reply, _payload, done) => {
    request.headers = { "content-type": undefined };
    done();
  });

  async function requireHook({ params: { token }, ip }: FastifyRequest<Call>): Promise<Hook> {
    const hook = await lookups.add(token, async () => {
      const trigger = await findHook(db, token);
      return trigger && openHook(services, trigger);
    });
    if (hook) return hook;
    count(strangers, ip, "requests");
    throw noSuchAddress();
  }

  async function answerCall(request: FastifyRequest<Call>, reply: FastifyReply): Promise<FastifyReply> {
    const ctx = { ...contextFor(reply), actor: null };
    const hook = await requireHook(request);
    const { trigger, target } = hook;
    if (!methodsOf(trigger).includes(request.method)) reply.header("allow", methodsOf(trigger).join(", "));
    const wait = trigger.is_plain ? waitIn(request) : undefined;
    const signal = trigger.is_plain ? ctx.http.signal : despiteHangUp(request, ctx.http.signal);
    const receipt = await receiveHook(services, hook, hookRequest(request, signal), {
      // Calls with a wrong signature do not use up the sender's rate.
      onTrusted: () => count(events, trigger.id, "events"),
      mayLog: ({ code }) => logged[code === "rate_limited" ? "rateLimits" : "refusals"].count(trigger.id) === undefined,
    });
    if ("challenge" in receipt) return reply.send(receipt);
    const call = { ctx, reply, trigger, token: request.params.token };
    if (receipt.run_id === null || target instanceof Refusal) return acknowledge(call, receipt);
    // Whoever has taken a webhook over knows its address, and could guess the key of an earlier owner's event.
    const mayBeGuessed = receipt.outcome === "repeated" && !receipt.isSameRequest;
    if (mayBeGuessed && (await isOfFormerOwner(trigger, receipt.run_id))) return acknowledge(call, receipt);
    if (trigger.is_plain) return sendExecution(call, receipt.run_id, wait);
    // Another sender's query may have a `wait` of its own.
    const seconds = querySchema.safeParse(request.query).data?.wait;
    return trigger.config.reply ? sendReply(call, receipt.run_id, seconds) : acknowledge(call, receipt);
  }

  async function isOfFormerOwner({ owner_id }: WebhookTrigger, runId: string): Promise<boolean> {
    return ((await findRun(db, runId))?.runner_id ?? owner_id) !== owner_id;
  }

  const url = `${HOOK_PATH}:token`;
  for (const method of HOOK_METHODS) {
    const config = { ...CALL, body: method === "GET" || method === "DELETE" ? undefined : z.unknown() };
    scope.route<Call>({ method, url, config, exposeHeadRoute: false, handler: answerCall });
  }
  // Some senders, and every link preview, try an address this way first.
  scope.head<Call>(url, { config: OWN_GUARDS }, async (request, reply) => {
    await requireHook(request);
    return reply.send();
  });

  scope.get<Call>(`${url}/runs/:run_id`, { config: COLLECT }, async (request, reply) => {
    const { trigger, target } = await requireHook(request);
    count(strangers, request.ip, "requests");
    const { token } = request.params;
    const [run_id = "", signature = ""] = request.params.run_id?.split(".") ?? [];
    const event = await db
      .selectFrom("trigger_events")
      .select("id")
      .where((eb) => eb.and({ trigger_id: trigger.id, run_id: storableText(run_id) }))
      .executeTakeFirst();
    const isOpen = event && (isSignedReply(services, run_id, signature) || !(await isOfFormerOwner(trigger, run_id)));
    if (!isOpen || !trigger.config.reply || target instanceof Refusal)
      throw new Refusal("not_found", "There is no such reply.");
    return sendReply(
      { ctx: { ...contextFor(reply), actor: null }, reply, trigger, token },
      run_id,
      waitIn(request) ?? 0,
    );
  });
}

function count(window: RateWindow, key: string, what: string): void {
  const waitMs = window.count(key);
  if (waitMs === undefined) return;
  const limit = window.limit.toLocaleString("en");
  throw new RateLimited(
    `The limit is ${limit} ${what} a minute. Try again in ${Math.ceil(waitMs / 1000)} seconds.`,
    waitMs,
  );
}

function waitIn({ query }: FastifyRequest): number | undefined {
  const parsed = querySchema.safeParse(query);
  if (parsed.success) return parsed.data.wait;
  throw invalidAt("wait", "`wait` is a number of seconds, up to 3,600.");
}

/** Few senders try again, so an event that has come whole is taken in though nobody waits. The server's stop still ends it. */
function despiteHangUp({ raw: { socket } }: FastifyRequest, signal: AbortSignal): AbortSignal {
  const intake = new AbortController();
  signal.addEventListener("abort", () => socket.destroyed || intake.abort(signal.reason));
  return intake.signal;
}

async function* chunksOf(request: FastifyRequest, limit: number): AsyncGenerator<Buffer> {
  const { raw } = request;
  try {
    yield* limitedChunks(request, raw, limit, "Send a link to large data instead.");
  } catch (error) {
    if (error instanceof Refusal || !raw.destroyed) throw error;
    if (!raw.complete) throw new Refusal("bad_request", "The sender hung up before the end of the body.");
    // Node ends the stream with its connection, but still holds what had come.
    for (let rest = raw.read(); rest !== null; rest = raw.read()) yield rest;
  }
}

function hookRequest(request: FastifyRequest, signal: AbortSignal): HookRequest {
  const headers = Object.fromEntries(Object.entries(request.raw.headers).map(([name, value]) => [name, String(value)]));
  const type = headers["content-type"] ?? "";
  return {
    method: request.method,
    headers,
    query: queryOf(request),
    type: MEDIA_TYPE.test(type) ? type : "",
    chunks: (limit) => chunksOf(request, limit),
    signal,
  };
}
