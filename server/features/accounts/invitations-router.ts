import { z } from "zod";
import { adminProcedure, publicProcedure, router } from "../../platform/rpc/index.ts";
import {
  createInvitation,
  invitationSchema,
  openInvitationSchema,
  openInvitations,
  requireInvitation,
  revokeInvitation,
} from "./invitations.ts";
import { joinWithPassword } from "./join.ts";
import { emailSchema, nameSchema, passwordSchema } from "./users.ts";

const byToken = z.object({ token: z.string() });

export const invitationsRouter = router({
  list: adminProcedure
    .meta({ rest: { method: "GET", path: "/api/invitations", summary: "List the open invitations" } })
    .output(z.array(openInvitationSchema))
    .query(({ ctx }) => openInvitations(ctx.db)),

  create: adminProcedure
    .meta({ rest: { method: "POST", path: "/api/invitations", status: 201, summary: "Make an invitation link" } })
    .input(invitationSchema)
    .output(openInvitationSchema.pick({ id: true, expires_at: true }).extend({ link: z.string() }))
    .mutation(({ ctx, input }) => createInvitation(ctx.db, ctx.actor, input, ctx.http.origin)),

  revoke: adminProcedure
    .meta({ rest: { method: "DELETE", path: "/api/invitations/:id", summary: "Revoke an invitation" } })
    .input(z.object({ id: z.string() }))
    .output(z.void())
    .mutation(({ ctx, input }) => revokeInvitation(ctx.db, ctx.actor, input.id)),

  read: publicProcedure.input(byToken).query(async ({ ctx, input }) => {
    const { role, email, inviter_name } = await requireInvitation(ctx.db, input.token);
    return { role, email, inviter_name };
  }),

  accept: publicProcedure
    .input(byToken.extend({ name: nameSchema, email: emailSchema, password: passwordSchema }))
    .mutation(async ({ ctx, input }) => {
      const user = await joinWithPassword(ctx.db, input);
      ctx.http.setCookies(await ctx.sessions.start(user.id, "invitation"));
    }),
});
