import { z } from "zod";
import { adminProcedure, memberProcedure, publicProcedure, router } from "../../platform/rpc/index.ts";
import { recordAudit } from "../audit/index.ts";
import { createFirstAdmin, needsSetup, setupToken } from "./first-admin.ts";
import { tokenLimitsSchema } from "./tokens.ts";
import {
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
  session: publicProcedure
    .meta({
      token: ["read", "any"],
      rest: { method: "GET", path: "/api/session", summary: "See who you are, and what your token may do" },
    })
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

  rename: memberProcedure
    .meta({ rest: { method: "PUT", path: "/api/account", summary: "Change your name" } })
    .input(z.object({ name: nameSchema }))
    .output(z.void())
    .mutation(({ ctx, input }) => renameUser(ctx.db, ctx.actor.id, input.name)),

  members: memberProcedure
    .meta({ token: ["read"], rest: { method: "GET", path: "/api/members", summary: "List the members" } })
    .output(z.array(memberSchema))
    .query(({ ctx }) => listUsers(ctx.db)),

  resetPassword: adminProcedure
    .meta({
      rest: {
        method: "POST",
        path: "/api/password-links",
        status: 201,
        summary: "Make a link that sets a member's password",
      },
    })
    .input(z.object({ email: emailSchema }))
    .output(z.object({ user: memberSchema, link: z.string() }))
    .mutation(async ({ ctx, input }) => {
      const user = await requireUser(ctx.db, input.email);
      await recordAudit(ctx.db, { actor: ctx.actor, action: "sign_in.password_link_made", detail: input });
      return { user, link: await ctx.sessions.passwordLink(user.id, ctx.http.origin, ctx.actor.token?.id) };
    }),
});
