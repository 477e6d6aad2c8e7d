import { z } from "zod";
import { resolutionsSchema } from "../../../shared/change/clash.ts";
import { aboutApp, memberProcedure, pageInput, pageOf, router } from "../../platform/rpc/index.ts";
import { forkApp, pullUpstream } from "../forks/forks.ts";
import { appReplySchema, getApp } from "./app-reply.ts";
import { archiveApp, archivedSchema, restoreApp } from "./archive.ts";
import { checkImport, importCheckSchema } from "./check-import.ts";
import { createApp, importApp } from "./create-app.ts";
import { appSummarySchema, listApps } from "./list-apps.ts";
import { writtenDefinitionSchema as definition } from "./reply-schemas.ts";
import { shareApp, sharingSchema } from "./sharing.ts";
import { updateApp } from "./update-app.ts";

const byId = z.object({ id: z.string() });

export const appsRouter = router({
  list: memberProcedure
    .meta({
      // It leaves out the other Apps itself.
      token: ["read", "any"],
      rest: { method: "GET", path: "/api/apps", paged: true, summary: "List the Apps that you can see" },
    })
    .input(z.object({ archived: z.boolean().default(false), ...pageInput }).prefault({}))
    .output(pageOf(appSummarySchema))
    .query(({ ctx, input }) => listApps(ctx.db, ctx.actor, input)),

  create: memberProcedure
    .meta({ rest: { method: "POST", path: "/api/apps", status: 201, body: "definition", summary: "Create an App" } })
    .input(z.object({ definition }))
    .output(appReplySchema)
    .mutation(({ ctx, input }) => createApp(ctx, input.definition)),

  import: memberProcedure
    .meta({
      rest: {
        method: "POST",
        path: "/api/apps/import",
        status: 201,
        body: "definition",
        summary: "Import an exported App",
      },
    })
    .input(z.object({ definition }))
    .output(appReplySchema)
    .mutation(({ ctx, input }) => importApp(ctx, input.definition)),

  check: memberProcedure
    .meta({
      token: ["read", "any"],
      rest: { method: "POST", path: "/api/apps/check", body: "definition", summary: "Try an import, creating nothing" },
    })
    .input(z.object({ definition }))
    .output(importCheckSchema)
    .mutation(({ ctx, input }) => checkImport(ctx, input.definition)),

  get: memberProcedure
    .meta({
      token: ["read", aboutApp("id")],
      rest: { method: "GET", path: "/api/apps/:id", summary: "Read an App's current version" },
    })
    .input(byId)
    .output(appReplySchema)
    .query(({ ctx, input }) => getApp(ctx, input.id)),

  update: memberProcedure
    .meta({
      token: ["write", aboutApp("id")],
      rest: { method: "PUT", path: "/api/apps/:id", body: "definition", summary: "Save a version" },
    })
    .input(byId.extend({ definition }))
    .output(appReplySchema)
    .mutation(({ ctx, input }) => updateApp(ctx, input.id, input.definition)),

  archive: memberProcedure
    .meta({ rest: { method: "DELETE", path: "/api/apps/:id", summary: "Archive an App for 30 days" } })
    .input(byId)
    .output(archivedSchema)
    .mutation(({ ctx, input }) => archiveApp(ctx.db, ctx.actor, input.id)),

  restore: memberProcedure
    .meta({ rest: { method: "POST", path: "/api/apps/:id/restore", summary: "Bring back an archived App" } })
    .input(byId)
    .output(appReplySchema)
    .mutation(async ({ ctx, input }) => {
      await restoreApp(ctx.db, ctx.actor, input.id);
      return getApp(ctx, input.id);
    }),

  setAccess: memberProcedure
    .meta({ rest: { method: "PUT", path: "/api/apps/:id/access", summary: "Say who may see, run and edit an App" } })
    .input(sharingSchema)
    .output(appReplySchema)
    .mutation(async ({ ctx, input }) => {
      await shareApp(ctx.db, ctx.actor, input);
      return getApp(ctx, input.id);
    }),

  fork: memberProcedure
    .meta({
      rest: { method: "POST", path: "/api/apps/:id/fork", status: 201, summary: "Make your own copy of an App" },
    })
    .input(byId)
    .output(appReplySchema)
    .mutation(({ ctx, input }) => forkApp(ctx, input.id)),

  pull: memberProcedure
    .meta({ rest: { method: "POST", path: "/api/apps/:id/pull", summary: "Merge the upstream App into this fork" } })
    .input(byId.extend({ upstream_version: z.number().int().optional(), resolutions: resolutionsSchema.optional() }))
    .output(appReplySchema)
    .mutation(({ ctx, input }) => pullUpstream(ctx, input)),
});
