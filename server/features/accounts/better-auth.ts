import { type Auth, type BetterAuthOptions, betterAuth } from "better-auth";
import { createAuthEndpoint } from "better-auth/api";
import { setSessionCookie } from "better-auth/cookies";
import { z } from "zod";
import { publicOrigin } from "../../platform/config/index.ts";
import type { Services } from "../../platform/rpc/index.ts";
import { announceSignOut } from "./sign-outs.ts";

export type AuthServices = Pick<Services, "db" | "secrets" | "settings" | "log">;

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
export function createBetterAuth({ db, secrets, settings, log }: AuthServices): Auth<Options> {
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
