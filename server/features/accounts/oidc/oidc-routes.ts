import { parseCookies } from "better-auth/cookies";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { LOCAL_PATH, OIDC_CALLBACK_PATH, OIDC_START_PATH } from "../../../../shared/team/sign-in.ts";
import { requestOrigin } from "../../../platform/config/index.ts";
import type { Db } from "../../../platform/db/index.ts";
import type { Actor, Services } from "../../../platform/rpc/index.ts";
import { recordAudit } from "../../audit/index.ts";
import { openInvitations, spendInvitation, wasRemovedSince } from "../invitations.ts";
import { addUser } from "../users.ts";
import { beginSignIn, challengeSchema, finishSignIn, type Identity, SignInError } from "./protocol.ts";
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

interface Arrival {
  identity: Identity;
  domains: string[];
  /** The token of the invitation that they came by. */
  invitation?: string;
  /** Who the browser is signed in as already. */
  present: Actor | null;
}

/** The id of the account that the provider's identity stands for, which is made now if the person may join. */
function admit(db: Db, arrival: Arrival): Promise<string> {
  const { issuer, subject, email } = arrival.identity;
  return db.transaction().execute(async (trx) => {
    const known = await trx
      .selectFrom("oidc_identities")
      .innerJoin("users", "users.id", "user_id")
      .select(["user_id", "removed_at"])
      .where((eb) => eb.and({ issuer, subject }))
      .executeTakeFirst();
    if (known && !known.removed_at) return known.user_id;
    if (!email) throw new SignInError(known ? "removed" : "unverified");
    const user_id =
      (await claimAccount(trx, arrival, email)) ??
      (await joinByInvitation(trx, arrival, email)) ??
      (await joinByDomain(trx, arrival, email, known !== undefined));
    await trx
      .insertInto("oidc_identities")
      .values({ issuer, subject, user_id })
      .onConflict((conflict) => conflict.columns(["issuer", "subject"]).doUpdateSet({ user_id }))
      .execute();
    return user_id;
  });
}

async function claimAccount(trx: Db, { identity, present }: Arrival, email: string): Promise<string | undefined> {
  const user = await trx
    .selectFrom("users")
    .leftJoin("oidc_identities", (join) => join.onRef("user_id", "=", "id").on("issuer", "=", identity.issuer))
    .select(["id", "email_unconfirmed", "subject"])
    .where("email", "=", email)
    .executeTakeFirst();
  if (!user) return undefined;
  // An address can pass to another person, and a subject cannot.
  if (user.subject !== null) throw new SignInError("taken");
  // Someone else may have joined under this address, to share the account once its real holder arrives.
  if (user.email_unconfirmed && present?.id !== user.id) throw new SignInError("needs_password");
  await trx.updateTable("users").set({ email_unconfirmed: false }).where("id", "=", user.id).execute();
  return user.id;
}

async function joinByInvitation(
  trx: Db,
  { identity, invitation: token }: Arrival,
  email: string,
): Promise<string | undefined> {
  const [invitation] = await openInvitations(trx, token ? { token } : { email });
  const fits = invitation && (invitation.email ?? email) === email;
  if (fits && (await wasRemovedSince(trx, invitation, email))) throw new SignInError("removed");
  const user = fits ? await spendInvitation(trx, invitation, { name: identity.name, email }) : undefined;
  if (token && !user) throw new SignInError("bad_invitation");
  return user?.id;
}

async function joinByDomain(
  trx: Db,
  { identity, domains }: Arrival,
  email: string,
  wasMember: boolean,
): Promise<string> {
  const former = await trx.selectFrom("users").select("id").where("removed_email", "=", email).executeTakeFirst();
  if (wasMember || former) throw new SignInError("removed");
  const domain = domains.find((allowed) => email.endsWith(`@${allowed}`));
  if (!domain) throw new SignInError("stranger");
  const actor = await addUser(trx, { name: identity.name, email, role: "member" });
  await recordAudit(trx, { actor, action: "team.joined", detail: { email, role: actor.role, domain } });
  return actor.id;
}
