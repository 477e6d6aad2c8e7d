import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { type Auth, type BetterAuthOptions, betterAuth } from "better-auth";
import { createAuthEndpoint, isAPIError } from "better-auth/api";
import { setSessionCookie } from "better-auth/cookies";
import ipaddr from "ipaddr.js";
import { z } from "zod";
import { publicOrigin, type Secrets, type Settings } from "../../platform/config/index.ts";
import { type Actor, invalidAt, notSignedIn, Refusal, type Services } from "../../platform/rpc/index.ts";
import { recordAudit } from "../audit/index.ts";
import { announceSignOut } from "./identify.ts";
import { findUser } from "./users.ts";

/** `Set-Cookie` values for the reply. */
type Cookies = string[];

/** Passwords and browser sessions. Each method throws a `Refusal` for what it will not do. */
interface Sessions {
  /** The cookies prolong a session that is in use. */
  read(headers: Headers): Promise<{ actor: Actor | null; cookies: Cookies }>;
  /** Wrong passwords are counted by whom they come `from`. */
  signIn(email: string, password: string, from: { address: string; headers: Headers }): Promise<Cookies>;
  /** For someone who has shown who they are in another way, which the audit log names. */
  start(userId: string, method: string): Promise<Cookies>;
  signOut(headers: Headers): Promise<Cookies>;
  /** Ends the user's other sessions. */
  changePassword(headers: Headers, current: string, next: string): Promise<Cookies>;
  /** A one-time link, which replaces the user's earlier ones. It ends with the API token that asked for it. */
  passwordLink(userId: string, origin: string, tokenId?: string): Promise<string>;
  /** Whose password a link sets, if it still works. */
  readPasswordLink(token: string): Promise<{ email: string }>;
  /** Spends a link's token, ends the user's sessions and starts a new one. */
  setPassword(token: string, password: string): Promise<Cookies>;
}

declare module "../../platform/rpc/context.ts" {
  interface Services {
    sessions: Sessions;
  }
}

const LINK_LIFETIME_MS = 7 * 24 * 60 * 60 * 1000;

export function createSessions(services: AuthServices): Sessions {
  const { db, secrets } = services;
  const auth = createBetterAuth(services);
  const limitGuesses = createGuessLimit();

  /** better-auth writes outside our transactions, so a session's cookie is withheld until its entry is stored. */
  async function recordSignIn(id: string, method: string, headers: Headers): Promise<string[]> {
    const user = await findUser(db, { id });
    if (user) await recordAudit(db, { actor: user, action: "sign_in.succeeded", detail: { method } });
    return [...headers.getSetCookie(), ...(user ? [deviceCookie(services, user.email)] : [])];
  }

  function guesserOf(email: string, { address, headers }: Parameters<Sessions["signIn"]>[2]): Guesser {
    if (isKnownDevice(secrets, headers.get("cookie"), email)) return "known device";
    return { address, forwardedFor: headers.get("x-forwarded-for") };
  }

  async function startSession(email: string, password: string): Promise<string[]> {
    const reply = await auth.api
      .signInEmail({ body: { email, password }, returnHeaders: true })
      .catch(refuseAs(new Refusal("unauthorized", "That email and password do not match an account.")));
    return recordSignIn(reply.response.user.id, "password", reply.headers);
  }

  async function userOfLink(token: string): Promise<Actor> {
    const link = await (await auth.$context).internalAdapter.findVerificationValue(resetIdentifier(token));
    const user = link && link.expiresAt > new Date() && (await findUser(db, { id: link.value }));
    if (!user) throw spentLink();
    return user;
  }

  return {
    async read(headers): ReturnType<Sessions["read"]> {
      const reply = await auth.api.getSession({ headers, returnHeaders: true });
      const actor = reply.response && (await findUser(db, { id: reply.response.user.id }));
      const cookies = reply.headers.getSetCookie();
      // A session that is in use can outlast the cookie that came with it.
      if (actor && !isKnownDevice(secrets, headers.get("cookie"), actor.email)) {
        cookies.push(deviceCookie(services, actor.email));
      }
      return { actor: actor ?? null, cookies };
    },

    signIn: (email, password, from) =>
      limitGuesses(email, guesserOf(email, from), () =>
        startSession(email, password).catch(async (error: unknown) => {
          const user = error instanceof Refusal && (await findUser(db, { email }));
          if (user) await recordAudit(db, { actor: user, action: "sign_in.failed" });
          throw error;
        }),
      ),

    async start(userId, method): Promise<string[]> {
      const reply = await auth.api.signInVouched({ body: { userId }, returnHeaders: true });
      return recordSignIn(userId, method, reply.headers);
    },

    signOut: async (headers) => (await auth.api.signOut({ headers, returnHeaders: true })).headers.getSetCookie(),

    async changePassword(headers, currentPassword, newPassword): Promise<string[]> {
      const session = await auth.api.getSession({ headers });
      if (!session) throw notSignedIn();
      const body = { currentPassword, newPassword, revokeOtherSessions: true };
      const message = "That is not your current password.";
      const reply = await limitGuesses(session.user.email, "known device", () =>
        auth.api.changePassword({ headers, body, returnHeaders: true }),
      ).catch(refuseAs(invalidAt("current", message)));
      await recordAudit(db, { actor: session.user, action: "sign_in.password_changed" });
      return reply.headers.getSetCookie();
    },

    async passwordLink(userId, origin, token_id): Promise<string> {
      const token = randomBytes(24).toString("base64url");
      await db.deleteFrom("verifications").where("value", "=", userId).execute();
      await (await auth.$context).internalAdapter.createVerificationValue({
        identifier: resetIdentifier(token),
        value: userId,
        expiresAt: new Date(Date.now() + LINK_LIFETIME_MS),
      });
      if (token_id) await db.updateTable("verifications").set({ token_id }).where("value", "=", userId).execute();
      return `${origin}/set-password?token=${token}`;
    },

    readPasswordLink: async (token) => ({ email: (await userOfLink(token)).email }),

    async setPassword(token, newPassword): Promise<string[]> {
      const user = await userOfLink(token);
      await auth.api.resetPassword({ body: { token, newPassword } }).catch(refuseAs(spentLink()));
      await recordAudit(db, { actor: user, action: "sign_in.password_changed" });
      return startSession(user.email, newPassword);
    },
  };
}

function spentLink(): Refusal {
  return new Refusal("not_found", "This link was already used, or has expired. Ask an admin for a new one.");
}

/** The name under which better-auth's `resetPassword` looks a token up. */
function resetIdentifier(token: string): string {
  return `reset-password:${token}`;
}

function refuseAs(refusal: Refusal): (error: unknown) => never {
  return (error) => {
    throw isAPIError(error) && error.statusCode < 500 ? refusal : error;
  };
}

type AuthServices = Pick<Services, "db" | "secrets" | "settings" | "log">;

const TIMESTAMPS = { createdAt: "created_at", updatedAt: "updated_at" };

/** Starts a session for someone whom our own code has identified. */
const VOUCHING = {
  id: "vouching",
  endpoints: {
    signInVouched: createAuthEndpoint.serverOnly(
      { method: "POST", body: z.object({ userId: z.string() }) },
      async (ctx) => {
        const { internalAdapter } = ctx.context;
        const user = await internalAdapter.findUserById(ctx.body.userId);
        if (!user) throw ctx.error("UNAUTHORIZED");
        await setSessionCookie(ctx, { user, session: await internalAdapter.createSession(user.id) });
      },
    ),
  },
} as const;

type Options = Omit<BetterAuthOptions, "plugins"> & { plugins: [typeof VOUCHING] };

/** Its HTTP handler is never mounted: our procedures call it, so there is no sign-up and no second door to guard. */
function createBetterAuth({ db, secrets, settings, log }: AuthServices): Auth<Options> {
  const options: Options = {
    plugins: [VOUCHING],
    database: { db, type: "postgres" },
    baseURL: publicOrigin(settings),
    secret: secrets.derive("sessions"),
    telemetry: { enabled: false },
    logger: { log: (_level, message) => log.debug(message) },
    emailAndPassword: { enabled: true, disableSignUp: true, revokeSessionsOnPasswordReset: true },
    // Cookies ignore ports, so two workspaces on one machine would otherwise sign each other's users out.
    advanced: { cookiePrefix: `stagecraft-${secrets.derive("cookie name").slice(0, 6)}` },
    databaseHooks: { session: { delete: { after: (session) => announceSignOut(db, session.userId) } } },
    user: { modelName: "users", fields: { ...TIMESTAMPS, emailVerified: "email_verified" } },
    session: {
      modelName: "sessions",
      expiresIn: 30 * 24 * 60 * 60,
      fields: {
        ...TIMESTAMPS,
        userId: "user_id",
        expiresAt: "expires_at",
        ipAddress: "ip_address",
        userAgent: "user_agent",
      },
    },
    verification: {
      modelName: "verifications",
      storeIdentifier: "hashed",
      fields: { ...TIMESTAMPS, expiresAt: "expires_at" },
    },
    account: {
      modelName: "credentials",
      fields: {
        ...TIMESTAMPS,
        userId: "user_id",
        providerId: "provider_id",
        accountId: "account_id",
        accessToken: "access_token",
        accessTokenExpiresAt: "access_token_expires_at",
        refreshToken: "refresh_token",
        refreshTokenExpiresAt: "refresh_token_expires_at",
        idToken: "id_token",
      },
    },
  };
  return betterAuth(options);
}

const WINDOW_MS = 60_000;
/** Wrong passwords a minute for one account. Each is above the last, so that no one sender can use up the next. */
const GUESSES = { client: 10, address: 20, account: 50 };

/** Who is guessing: a browser that has been signed in to the account, or else whoever is at an address. */
export type Guesser = "known device" | { address: string; forwardedFor: string | null };

type GuessLimit = <T>(account: string, guesser: Guesser, guess: () => Promise<T>) => Promise<T>;

/**
 * Allows a few wrong passwords a minute, counted so that a stranger's do not lock the member out. A guess counts from
 * its start, so a burst gains nothing, and one that is refused does not count.
 */
export function createGuessLimit(): GuessLimit {
  const counts = new Map<string, { guesses: number }>();

  function countOf(key: string): { guesses: number } {
    const count = counts.get(key) ?? { guesses: 0 };
    if (!counts.has(key)) {
      counts.set(key, count);
      setTimeout(() => counts.delete(key), WINDOW_MS).unref();
    }
    return count;
  }

  return async (account, guesser, guess) => {
    const limits = limitsOf(guesser).map(([sender, most]) => ({ key: `${account} ${sender}`, most }));
    if (limits.some(({ key, most }) => (counts.get(key)?.guesses ?? 0) >= most)) {
      throw new Refusal("rate_limited", "Too many wrong passwords. Try again in a minute.");
    }
    const charged = limits.map(({ key }) => countOf(key));
    for (const count of charged) count.guesses++;
    const result = await guess();
    for (const count of charged) count.guesses--;
    return result;
  };
}

/**
 * Behind a proxy that the server was not told of, everyone has the proxy's address, and only the last hop that it
 * forwards tells them apart. That header can be forged, so it only divides what the address is allowed.
 */
function limitsOf(guesser: Guesser): [sender: string, most: number][] {
  if (guesser === "known device") return [[guesser, GUESSES.client]];
  const network = networkOf(guesser.address);
  const lastHop = networkOf(guesser.forwardedFor?.split(",").at(-1)?.trim() ?? "");
  return [
    [`${network} for ${lastHop}`, GUESSES.client],
    [network, GUESSES.address],
    ["anyone", GUESSES.account],
  ];
}

/** One IPv6 household has a whole /64 to choose from. */
function networkOf(address: string): string {
  return ipaddr.isValid(address) ? ipaddr.process(address).toByteArray().slice(0, 8).join(".") : "unknown";
}

// A browser that has been signed in to an account keeps a cookie that says so, after signing out too. It opens
// nothing. It only has the browser's requests counted apart from strangers', who may share its address.

const PREFIX = "stagecraft-device-";
const COOKIES = new RegExp(`${PREFIX}([\\w-]{16})=([\\w-]{43})`, "g");
/** Browsers keep none for longer. */
const LIFETIME_SECONDS = 400 * 24 * 60 * 60;

/** The `Set-Cookie` value that makes a browser known to this account. */
function deviceCookie({ secrets, settings }: { secrets: Secrets; settings: Settings }, email: string): string {
  const tag = tagOf(secrets, email);
  const secure = publicOrigin(settings).startsWith("https:") ? "; Secure" : "";
  return `${PREFIX}${tag}=${sign(secrets, `proof ${tag}`)}; Max-Age=${LIFETIME_SECONDS}; Path=/; HttpOnly; SameSite=Lax${secure}`;
}

function isKnownDevice(secrets: Secrets, cookies: string | null, email: string): boolean {
  return knownTo(secrets, cookies).includes(tagOf(secrets, email));
}

/** A tag for each account that knows the browser which sent this `Cookie` header. */
export function knownTo(secrets: Secrets, cookies: string | null | undefined): string[] {
  return [...(cookies ?? "").matchAll(COOKIES)].flatMap(([, tag = "", proof = ""]) =>
    timingSafeEqual(Buffer.from(proof), Buffer.from(sign(secrets, `proof ${tag}`))) ? [tag] : [],
  );
}

function tagOf(secrets: Secrets, email: string): string {
  return sign(secrets, `account ${email}`).slice(0, 16);
}

function sign(secrets: Secrets, text: string): string {
  return createHmac("sha256", secrets.derive("devices")).update(text).digest("base64url");
}
