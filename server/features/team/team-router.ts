import { z } from "zod";
import { adminProcedure, memberProcedure, router, timestampSchema } from "../../platform/rpc/index.ts";
import { memberSchema, roleSchema, setRole } from "../accounts/index.ts";
import { appReplySchema, getApp, handOverApp } from "../apps/index.ts";
import { auditEntrySchema, auditedPeople, auditFilterSchema, readAuditLog } from "./audit-log.ts";
import { holdingsOf, holdingsSchema, removeMember } from "./remove-member.ts";

const byId = z.object({ id: z.string() });

export const teamRouter = router({
  setRole: adminProcedure
    .meta({ rest: { method: "PUT", path: "/api/members/:id/role", summary: "Make someone an admin or a member" } })
    .input(byId.extend({ role: roleSchema }))
    .output(memberSchema)
    .mutation(({ ctx, input }) => setRole(ctx.db, ctx.actor, input.id, input.role)),

  holdings: adminProcedure
    .meta({
      rest: { method: "GET", path: "/api/members/:id/holdings", summary: "Count what removing someone would affect" },
    })
    .input(byId)
    .output(holdingsSchema)
    .query(({ ctx, input }) => holdingsOf(ctx.db, input.id)),

  remove: adminProcedure
    .meta({ rest: { method: "DELETE", path: "/api/members/:id", summary: "Remove someone from the workspace" } })
    .input(byId.extend({ heir_id: z.string().optional().describe("The member who takes over their shared Apps") }))
    .output(holdingsSchema)
    .mutation(({ ctx, input }) => removeMember(ctx, input.id, input.heir_id)),

  handOver: memberProcedure
    .meta({ rest: { method: "PUT", path: "/api/apps/:id/owner", summary: "Hand an App to another member" } })
    .input(byId.extend({ owner_id: z.string() }))
    .output(appReplySchema)
    .mutation(async ({ ctx, input }) => {
      await handOverApp(ctx.db, ctx.actor, input.id, input.owner_id);
      return getApp(ctx, input.id);
    }),

  auditLog: adminProcedure
    .meta({
      token: ["read"],
      rest: { method: "GET", path: "/api/audit-log", paged: true, summary: "Read the audit log, newest first" },
    })
    .input(auditFilterSchema.prefault({}))
    .output(z.object({ items: z.array(auditEntrySchema), next_cursor: z.string().nullable() }))
    .query(({ ctx, input }) => readAuditLog(ctx.db, ctx.actor, input)),

  auditedPeople: adminProcedure
    .meta({
      rest: { method: "GET", path: "/api/audit-log/people", summary: "List the people whom the audit log names" },
    })
    .output(z.array(byId.extend({ name: z.string(), removed_at: timestampSchema.nullable() })))
    .query(({ ctx }) => auditedPeople(ctx.db)),
});
