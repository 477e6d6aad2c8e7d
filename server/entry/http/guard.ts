import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import rateLimit from "@fastify/rate-limit";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { bearerToken, identify, knownTo } from "../../features/accounts/index.ts";
import { isLoopback, type Secrets, type Settings } from "../../platform/config/index.ts";
import { notSignedIn, RateLimited, Refusal, type Services, tokenRefusal } from "../../platform/rpc/index.ts";

type Address = Pick<Settings, "host" | "publicUrl">;

const CONTENT_SECURITY_POLICY = [
  "default-src 'self'",
  // Radix, sonner and CodeMirror add style elements.
  "style-src 'self' 'unsafe-inline'",
  // An artifact's outside images load only when the reader asks for them.
  "img-src 'self' data: blob: https:",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'self'",
].join("; ");

/** Sent with every reply. A download replaces the policy with a stricter one. */
export const SECURITY_HEADERS = {
  "content-security-policy": CONTENT_SECURITY_POLICY,
  "cross-origin-opener-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

/** Identifies and counts the callers of every route in `api`, and refuses the anonymous unless a route is public. */
export async function guardApi(api: FastifyInstance, services: Services): Promise<void> {
  api.decorateRequest("actor", null);
  api.addHook("onRequest", async (request, reply) => {
    const { actor, cookies } = await identify(services, request.headers);
    request.actor = actor;
    reply.header("cache-control", "no-store");
    if (cookies.length > 0) reply.header("set-cookie", cookies);
  });
  if (services.settings.rateLimit > 0) await limitRate(api, services);
  api.addHook("onRequest", async (request) => {
    if (!request.actor && !request.routeOptions.config.public) throw notSignedIn();
  });
}

/** Holds a token to its scope on the plain routes of `scope`. On a public one, a token that falls short counts as none. */
export function guardPlainRoutes(scope: FastifyInstance, { db }: Services): void {
  scope.addHook("onRequest", async (request) => {
    const { actor, params, routeOptions } = request;
    const refusal = actor && (await tokenRefusal(db, actor, routeOptions.config.token, params));
    if (!refusal) return;
    if (!routeOptions.config.public) throw refusal;
    request.actor = null;
  });
}

/** Why a request seems to come from another site's page, directly (Origin) or by DNS rebinding (Host). */
export function foreignRefusal({ host = "", origin }: IncomingHttpHeaders, settings: Address): Refusal | undefined {
  const target = URL.parse(`http://${host}`);
  if (!target || !isOurName(target.hostname, settings)) {
    return new Refusal(
      "forbidden",
      `This server does not answer to the name ${host}. To use that name, set STAGECRAFT_URL.`,
    );
  }
  if (origin === undefined || origin === settings.publicUrl || origin === target.origin) return undefined;
  return new Refusal(
    "forbidden",
    `A page at ${origin} may not use this server. If that is its address, set STAGECRAFT_URL.`,
  );
}

async function limitRate(api: FastifyInstance, { settings, secrets }: Services): Promise<void> {
  const max = settings.rateLimit;
  await api.register(rateLimit, {
    global: false,
    max,
    timeWindow: 60_000,
    allowList: (request) => request.routeOptions.config.limitsItself === true,
    keyGenerator: (request) => callerKey(request, secrets),
    errorResponseBuilder: (_request, { after, ttl }) =>
      new RateLimited(`The limit is ${max} requests a minute. Try again in ${after}.`, ttl),
  });
  api.addHook("onRequest", api.rateLimit());
}

/** A member's browser can still sign in while a stranger at the same address, such as a proxy's, is over the limit. */
function callerKey({ actor, headers, ip }: FastifyRequest, secrets: Secrets): string {
  return actor ? (bearerToken(headers.authorization) ?? actor.id) : (knownTo(secrets, headers.cookie)[0] ?? ip);
}

/** Ports are not compared, since tunnels and containers change them. An IP address cannot be rebound. */
function isOurName(name: string, { host, publicUrl }: Address): boolean {
  if (isLoopback(name) || (publicUrl && name === new URL(publicUrl).hostname)) return true;
  if (isLoopback(host)) return false;
  return name.startsWith("[") || isIP(name) > 0 || [host, hostname()].some((own) => own.toLowerCase() === name);
}
