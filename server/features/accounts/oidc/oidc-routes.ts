import { parseCookies } from "better-auth/cookies";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { LOCAL_PATH, OIDC_CALLBACK_PATH, OIDC_START_PATH } from "../../../../shared/team/sign-in.ts";
import { requestOrigin } from "../../../platform/config/index.ts";
import type { Services } from "../../../platform/rpc/index.ts";
import { admit } from "./admit.ts";
import { beginSignIn, challengeSchema, finishSignIn, SignInError } from "./protocol.ts";
import { loadProvider, type OidcProvider } from "./provider.ts";

const COOKIE = "stagecraft-oidc";
const LIFETIME_SECONDS = 600;

const wishSchema = z.object({
  next: z.string().max(1000).regex(LOCAL_PATH).optional().catch(undefined),
  invitation: z.string().max(100).optional().catch(undefined),
});

/** A sign-in under way. The browser holds it, encrypted, so starting one stores nothing and any process can finish it. */
const attemptSchema = wishSchema.extend({ challenge: challengeSchema, expires: z.number() });
type Attempt = z.output<typeof attemptSchema>;

const REDIRECT = [{ status: 302, description: "A redirect" }];

export function registerOidcRoutes(fastify: FastifyInstance, services: Services): void {
  const { db, secrets, sessions, settings } = services;

  fastify.get(
    OIDC_START_PATH,
    { config: { public: true, summary: "Begin single sign-on, in a browser", reply: REDIRECT } },
    (request, reply) => {
      const wish = wishSchema.parse(request.query);
      return redirecting(reply, services, wish.next, async (provider) => {
        const origin = requestOrigin(settings, request.host);
        const { url, challenge } = await beginSignIn(provider, origin + OIDC_CALLBACK_PATH);
        const attempt: Attempt = { ...wish, challenge, expires: Date.now() + LIFETIME_SECONDS * 1000 };
        reply.header("set-cookie", attemptCookie(secrets.encrypt(JSON.stringify(attempt)), LIFETIME_SECONDS, origin));
        return url.href;
      });
    },
  );

  fastify.get(
    OIDC_CALLBACK_PATH,
    { config: { public: true, summary: "Where single sign-on returns to", reply: REDIRECT } },
    (request, reply) => {
      const attempt = readAttempt(request, services);
      const origin = requestOrigin(settings, request.host);
      reply.header("set-cookie", attemptCookie("", 0, origin));
      return redirecting(reply, services, attempt?.next, async (provider) => {
        if (!attempt) throw new SignInError("stale");
        const identity = await finishSignIn(provider, new URL(request.url, origin), attempt.challenge);
        const arrival = { identity, domains: provider.domains, invitation: attempt.invitation, present: request.actor };
        reply.header("set-cookie", await sessions.start(await admit(db, arrival), "single sign-on"));
        return new URL(attempt.next ?? "/", origin).href;
      });
    },
  );
}

/** Sends the browser where `step` says, or back to the sign-in page with the reason why not. */
async function redirecting(
  reply: FastifyReply,
  services: Services,
  next: string | undefined,
  step: (provider: OidcProvider) => Promise<string>,
): Promise<FastifyReply> {
  try {
    const provider = await loadProvider(services);
    if (!provider) throw new SignInError("not_set_up");
    return reply.redirect(await step(provider));
  } catch (error) {
    if (!(error instanceof SignInError)) throw error;
    const { failure, message: reason } = error;
    if (reason) services.log.warn({ failure, reason }, "Single sign-on failed");
    return reply.redirect(`/sign-in?${new URLSearchParams({ failure, ...(next && { next }) })}`);
  }
}

function attemptCookie(value: string, seconds: number, origin: string): string {
  const secure = origin.startsWith("https:") ? "; Secure" : "";
  return `${COOKIE}=${value}; Path=${OIDC_CALLBACK_PATH}; Max-Age=${seconds}; HttpOnly; SameSite=Lax${secure}`;
}

function readAttempt({ headers }: FastifyRequest, { secrets }: Services): Attempt | undefined {
  try {
    const sealed = parseCookies(headers.cookie ?? "").get(COOKIE) ?? "";
    const attempt = attemptSchema.parse(JSON.parse(secrets.decrypt(sealed)));
    return attempt.expires > Date.now() ? attempt : undefined;
  } catch {
    return undefined;
  }
}
