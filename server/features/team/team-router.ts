import { z } from "zod";
import { adminRoute, byId, memberRoute, router, timestampSchema } from "../../platform/rpc/index.ts";
import { memberSchema, roleSchema, setRole } from "../accounts/index.ts";
import { appReplySchema, changeAccess, getApp, handOverApp } from "../apps/index.ts";
import { auditEntrySchema, auditedPeople, auditFilterSchema, readAuditLog } from "./audit-log.ts";
import { handoverSchema, readHandover } from "./handovers.ts";
import { handOverLeftApps, leaverSchema, listLeavers } from "./left-apps.ts";
import { holdingsSchema, previewRemoval, removeMember } from "./remove-member.ts";

const removalSchema = byId.extend({
  heir_id: z
    .string()
    .optional()
    .describe(
      "The member who takes over. To remove someone with shared Apps or tables it is required, and else it is you",
    ),
});

export const teamRouter = router({
  setRole: adminRoute("PUT", "/api/members/:id/role", "Make someone an admin or a member")
    .input(byId.extend({ role: roleSchema }))
    .output(memberSchema)
    .mutation(({ ctx, input }) => setRole(ctx.db, ctx.actor, input.id, input.role)),

  holdings: adminRoute(
    "GET",
    "/api/members/:id/holdings",
    "List what depends on someone, and what removing them would do",
  )
    .input(removalSchema)
    .output(holdingsSchema)
    .query(({ ctx, input }) => previewRemoval(ctx, input.id, input.heir_id)),

  remove: adminRoute("DELETE", "/api/members/:id", "Remove someone from the workspace")
    .input(removalSchema)
    .output(holdingsSchema)
    .mutation(({ ctx, input }) => removeMember(ctx, input.id, input.heir_id)),

  handover: memberRoute("GET", "/api/members/:id/handover", "List what you took over from a removed member")
    .input(byId)
    .output(handoverSchema)
    .query(({ ctx, input }) => readHandover(ctx.db, ctx.actor, input.id)),

  leavers: adminRoute("GET", "/api/members/left-apps", "List the removed members whose Apps have no heir")
    .output(z.array(leaverSchema))
    .query(({ ctx }) => listLeavers(ctx.db)),

  handOverLeftApps: adminRoute("POST", "/api/members/:id/left-apps", "Give a removed member's Apps to an heir")
    .input(byId.extend({ heir_id: z.string() }))
    .output(z.object({ apps: z.int() }))
    .mutation(({ ctx, input }) => handOverLeftApps(ctx.db, ctx.actor, input.id, input.heir_id)),

  handOver: memberRoute("PUT", "/api/apps/:id/owner", "Hand an App to another member")
    .input(byId.extend({ owner_id: z.string() }))
    .output(appReplySchema)
    .mutation(async ({ ctx, input }) => {
      await changeAccess(ctx, input.id, ({ db, actor }) => handOverApp(db, actor, input.id, input.owner_id));
      return getApp(ctx, input.id);
    }),

  auditLog: adminRoute("GET", "/api/audit-log", "Read the audit log, newest first", { token: ["read"], paged: true })
    .input(auditFilterSchema.prefault({}))
    .output(z.object({ items: z.array(auditEntrySchema), next_cursor: z.string().nullable() }))
    .query(({ ctx, input }) => readAuditLog(ctx.db, ctx.actor, input)),

  auditedPeople: adminRoute("GET", "/api/audit-log/people", "List the people whom the audit log names")
    .output(z.array(byId.extend({ name: z.string(), email: z.string(), removed_at: timestampSchema.nullable() })))
    .query(({ ctx }) => auditedPeople(ctx.db)),
});
