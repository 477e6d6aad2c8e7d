import { hash, timingSafeEqual } from "node:crypto";
import { hashPassword } from "better-auth/crypto";
import { sql } from "kysely";
import { z } from "zod";
import { isLoopback } from "../../platform/config/index.ts";
import type { Db } from "../../platform/db/index.ts";
import {
  adminRoute,
  memberProcedure,
  memberRoute,
  publicProcedure,
  publicRoute,
  Refusal,
  router,
  type Services,
} from "../../platform/rpc/index.ts";
import { recordAudit } from "../audit/index.ts";
import { tokenLimitsSchema } from "./tokens.ts";
import {
  addPassword,
  addUser,
  emailSchema,
  hasPassword,
  listUsers,
  memberSchema,
  nameSchema,
  passwordSchema,
  renameUser,
  requireUser,
} from "./users.ts";

const sessionSchema = z.object({
  actor: memberSchema.extend({ token: tokenLimitsSchema.optional() }).nullable(),
  needs_setup: z.boolean().describe("There is no admin yet"),
  needs_setup_link: z.boolean(),
});

export const accountsRouter = router({
  session: publicRoute("GET", "/api/session", "See who you are, and what your token may do", { token: ["read", "any"] })
    .output(sessionSchema)
    .query(async ({ ctx }) => {
      const needs_setup = !ctx.actor && (await needsSetup(ctx.db));
      return { actor: ctx.actor, needs_setup, needs_setup_link: needs_setup && setupToken(ctx) !== undefined };
    }),

  setUp: publicProcedure
    .input(z.object({ name: nameSchema, email: emailSchema, password: passwordSchema, token: z.string().optional() }))
    .mutation(async ({ ctx, input }) => {
      await createFirstAdmin(ctx.db, input, setupToken(ctx));
      ctx.http.setCookies(await ctx.sessions.signIn(input.email, input.password, ctx.http));
    }),

  signIn: publicProcedure
    .input(z.object({ email: emailSchema, password: z.string() }))
    .mutation(async ({ ctx, input }) =>
      ctx.http.setCookies(await ctx.sessions.signIn(input.email, input.password, ctx.http)),
    ),

  signOut: publicProcedure.mutation(async ({ ctx }) =>
    ctx.http.setCookies(await ctx.sessions.signOut(ctx.http.headers)),
  ),

  readPasswordLink: publicProcedure
    .input(z.object({ token: z.string() }))
    .query(({ ctx, input }) => ctx.sessions.readPasswordLink(input.token)),

  setPassword: publicProcedure
    .input(z.object({ token: z.string(), password: passwordSchema }))
    .mutation(async ({ ctx, input }) =>
      ctx.http.setCookies(await ctx.sessions.setPassword(input.token, input.password)),
    ),

  hasPassword: memberProcedure.query(({ ctx }) => hasPassword(ctx.db, ctx.actor.id)),

  changePassword: memberProcedure
    .input(z.object({ current: z.string(), password: passwordSchema }))
    .mutation(async ({ ctx, input }) => {
      ctx.http.setCookies(await ctx.sessions.changePassword(ctx.http.headers, input.current, input.password));
    }),

  rename: memberRoute("PUT", "/api/account", "Change your name")
    .input(z.object({ name: nameSchema }))
    .output(z.void())
    .mutation(({ ctx, input }) => renameUser(ctx.db, ctx.actor, input.name)),

  members: memberRoute("GET", "/api/members", "List the members", { token: ["read"] })
    .output(z.array(memberSchema))
    .query(({ ctx }) => listUsers(ctx.db)),

  resetPassword: adminRoute("POST", "/api/password-links", "Make a link that sets a member's password", { status: 201 })
    .input(z.object({ email: emailSchema }))
    .output(z.object({ user: memberSchema, link: z.string() }))
    .mutation(async ({ ctx, input }) => {
      const user = await requireUser(ctx.db, input.email);
      await recordAudit(ctx.db, { actor: ctx.actor, action: "sign_in.password_link_made", detail: input });
      return { user, link: await ctx.sessions.passwordLink(user.id, ctx.http.origin, ctx.actor.token?.id) };
    }),
});

interface FirstAdmin {
  name: string;
  email: string;
  password: string;
  token?: string;
}

export async function needsSetup(db: Db): Promise<boolean> {
  return !(await db.selectFrom("users").select("id").where("role", "=", "admin").limit(1).executeTakeFirst());
}

/**
 * What the set-up link must carry when strangers could reach the server first. It is derived from the secret, so
 * that every process agrees on it, and it opens nothing once there is an admin.
 */
export function setupToken({ settings, secrets }: Pick<Services, "settings" | "secrets">): string | undefined {
  return settings.publicUrl || !isLoopback(settings.host) ? secrets.derive("first admin") : undefined;
}

async function createFirstAdmin(db: Db, admin: FirstAdmin, requiredToken: string | undefined): Promise<void> {
  await refuseIfSetUp(db);
  if (
    requiredToken &&
    !timingSafeEqual(hash("sha256", admin.token ?? "", "buffer"), hash("sha256", requiredToken, "buffer"))
  ) {
    throw new Refusal(
      "forbidden",
      "To create the first admin, open the set-up link that the server printed when it started.",
    );
  }
  const password = await hashPassword(admin.password);
  await db.transaction().execute(async (trx) => {
    await sql`lock table users in share row exclusive mode`.execute(trx);
    await refuseIfSetUp(trx);
    const actor = await addUser(trx, { name: admin.name, email: admin.email, role: "admin" });
    await addPassword(trx, actor.id, password);
    await recordAudit(trx, { actor, action: "team.joined", detail: { email: actor.email, role: actor.role } });
  });
}

async function refuseIfSetUp(db: Db): Promise<void> {
  if (await needsSetup(db)) return;
  throw new Refusal("forbidden", "This workspace already has an admin. Sign in, or ask them for an invitation.");
}
