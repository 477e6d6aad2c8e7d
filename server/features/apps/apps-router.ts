import { z } from "zod";
import { GAP_CODES } from "../../../shared/app/uses.ts";
import { aboutApp, byId, memberRoute, pageInput, pageOf, router } from "../../platform/rpc/index.ts";
import { requireApp } from "./access.ts";
import { changeAccess, foreseeLosses, lossSchema, plannedChangeSchema } from "./access-changes.ts";
import {
  appReplySchema,
  appSummarySchema,
  writtenDefinitionSchema as definition,
  getApp,
  listApps,
} from "./app-reply.ts";
import { createApp } from "./create-app.ts";
import { findDraft } from "./drafts/draft.ts";
import { updateApp } from "./edit-app.ts";
import { findGaps } from "./gaps.ts";
import { checkImport, importApp, importCheckSchema } from "./import-app.ts";
import { archiveApp, archivedSchema, restoreApp } from "./ownership.ts";
import { shareApp, sharingSchema } from "./sharing.ts";
import { loadDefinition } from "./versions/load-definition.ts";

const gapSchema = z.object({
  use: z.string(),
  code: z.enum(GAP_CODES),
  predicate: z.string().describe("It follows the name of the stage"),
  fix: lossSchema.shape.fix,
});

export const appsRouter = router({
  list: memberRoute("GET", "/api/apps", "List the Apps that you can see", {
    // It leaves out the other Apps itself.
    token: ["read", "any"],
    paged: true,
  })
    .input(z.object({ archived: z.boolean().default(false), ...pageInput }).prefault({}))
    .output(pageOf(appSummarySchema))
    .query(({ ctx, input }) => listApps(ctx.db, ctx.actor, input)),

  create: memberRoute("POST", "/api/apps", "Create an App", { status: 201, body: "definition" })
    .input(z.object({ definition }))
    .output(appReplySchema)
    .mutation(({ ctx, input }) => createApp(ctx, input.definition)),

  import: memberRoute(
    "POST",
    "/api/apps/import",
    "Import an exported App, with any `replacements` and `variables` beside its keys",
    { status: 201, body: "definition" },
  )
    .input(z.object({ definition }))
    .output(appReplySchema)
    .mutation(({ ctx, input }) => importApp(ctx, input.definition)),

  check: memberRoute("POST", "/api/apps/check", "Try an import, creating nothing", {
    token: ["read", "any"],
    body: "definition",
  })
    .input(z.object({ definition }))
    .output(importCheckSchema)
    .mutation(({ ctx, input }) => checkImport(ctx, input.definition)),

  get: memberRoute("GET", "/api/apps/:id", "Read an App", { token: ["read", aboutApp("id")] })
    .input(
      byId.extend({
        version: z
          .union([z.int32().min(1), z.literal("live")])
          .optional()
          .describe("The latest when left out. `live` is the one that a run would use"),
      }),
    )
    .output(appReplySchema)
    .query(({ ctx, input }) => getApp(ctx, input.id, input.version)),

  update: memberRoute("PUT", "/api/apps/:id", "Save a version", {
    token: ["write", aboutApp("id")],
    body: "definition",
  })
    .input(byId.extend({ definition }))
    .output(appReplySchema)
    .mutation(({ ctx, input }) => updateApp(ctx, input.id, input.definition)),

  archive: memberRoute("DELETE", "/api/apps/:id", "Archive an App for 30 days")
    .input(byId)
    .output(archivedSchema)
    .mutation(({ ctx, input }) => changeAccess(ctx, input.id, ({ db, actor }) => archiveApp(db, actor, input.id))),

  restore: memberRoute("POST", "/api/apps/:id/restore", "Bring back an archived App")
    .input(byId)
    .output(appReplySchema)
    .mutation(async ({ ctx, input }) => {
      await changeAccess(ctx, input.id, ({ db, actor }) => restoreApp(db, actor, input.id));
      return getApp(ctx, input.id);
    }),

  setAccess: memberRoute("PUT", "/api/apps/:id/access", "Say who may see, run and edit an App")
    .input(sharingSchema)
    .output(appReplySchema)
    .mutation(async ({ ctx, input }) => {
      await changeAccess(ctx, input.id, (locked) => shareApp(locked, input));
      return getApp(ctx, input.id);
    }),

  checkAccess: memberRoute("POST", "/api/apps/:id/access/check", "Say what a change of access would break")
    .input(plannedChangeSchema)
    .output(z.object({ losses: z.array(lossSchema) }))
    .mutation(async ({ ctx, input }) => ({ losses: await foreseeLosses(ctx, input) })),

  gaps: memberRoute("GET", "/api/apps/:id/draft/gaps", "List what the draft uses that its runners may not")
    .input(byId)
    .output(z.array(gapSchema))
    .query(async ({ ctx: { db, actor }, input }) => {
      const app = await requireApp(db, actor, input.id, "edit");
      const draft = await findDraft(db, app.id);
      return findGaps(db, actor, app, draft?.definition ?? (await loadDefinition(db, app.id, app.current_version)));
    }),
});
