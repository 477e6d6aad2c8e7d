import rateLimit from "@fastify/rate-limit";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { bearerToken, identify, knownTo } from "../../features/accounts/index.ts";
import type { Secrets } from "../../platform/config/index.ts";
import { notSignedIn, RateLimited, type Services, tokenRefusal } from "../../platform/rpc/index.ts";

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

async function limitRate(api: FastifyInstance, { settings, secrets }: Services): Promise<void> {
  const max = settings.rateLimit;
  await api.register(rateLimit, {
    global: false,
    max,
    timeWindow: 60_000,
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
