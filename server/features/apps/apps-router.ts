import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { exportText } from "../../../shared/app/export-text.ts";
import {
  aboutApp,
  memberProcedure,
  pageInput,
  pageOf,
  Refusal,
  requestActor,
  router,
  type Services,
} from "../../platform/rpc/index.ts";
import { requireApp } from "./access.ts";
import {
  appReplySchema,
  appSummarySchema,
  writtenDefinitionSchema as definition,
  getApp,
  listApps,
  storedDefinitionSchema,
} from "./app-reply.ts";
import { archiveApp, archivedSchema, restoreApp } from "./archive.ts";
import { checkImport, createApp, importApp, importCheckSchema } from "./create-app.ts";
import { updateApp } from "./edit-app.ts";
import { shareApp, sharingSchema } from "./sharing.ts";
import { loadDefinition } from "./versions/load-definition.ts";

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
      await shareApp(ctx, input);
      return getApp(ctx, input.id);
    }),
});

/** A plain route, because its bytes are the contract. */
export function registerExportRoutes(fastify: FastifyInstance, { db }: Services): void {
  fastify.get<{ Params: { id: string }; Querystring: { version?: string } }>(
    "/api/apps/:id/export",
    {
      config: {
        token: ["read", aboutApp("id")],
        summary: "Export an App as a file that diffs well",
        query: z.object({ version: z.int32().min(1).optional().describe("The current one when left out") }),
        reply: [{ status: 200, description: "The definition", schema: storedDefinitionSchema }],
      },
    },
    async (request, reply) => {
      const app = await requireApp(db, requestActor(request), request.params.id, "read");
      const version = Number(request.query.version || app.current_version);
      if (!Number.isInteger(version)) throw new Refusal("bad_request", "`version` must be a whole number.");
      return reply.type("application/json").send(exportText(await loadDefinition(db, app.id, version)));
    },
  );
}
