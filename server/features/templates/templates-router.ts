import { z } from "zod";
import { fieldValueSchema } from "../../../shared/app/field.ts";
import { memberProcedure, router } from "../../platform/rpc/index.ts";
import { appReplySchema } from "../apps/app-reply.ts";
import { forkTemplate, sampleInput } from "./from-template.ts";
import { listTemplates, publicationSchema, publishApp, templateSummarySchema, unpublishApp } from "./gallery.ts";

const byId = z.object({ id: z.string() });

export const templatesRouter = router({
  list: memberProcedure
    .meta({
      token: ["read"],
      rest: { method: "GET", path: "/api/templates", summary: "List the templates, built-in and the team's" },
    })
    .output(z.array(templateSummarySchema))
    .query(({ ctx }) => listTemplates(ctx.db, ctx.actor)),

  publish: memberProcedure
    .meta({ rest: { method: "POST", path: "/api/apps/:id/publish", summary: "Put an App in the team's gallery" } })
    .input(byId)
    .output(publicationSchema)
    .mutation(({ ctx, input }) => publishApp(ctx.db, ctx.actor, input.id)),

  unpublish: memberProcedure
    .meta({ rest: { method: "DELETE", path: "/api/apps/:id/publish", summary: "Take an App out of the gallery" } })
    .input(byId)
    .output(publicationSchema)
    .mutation(({ ctx, input }) => unpublishApp(ctx.db, ctx.actor, input.id)),

  fork: memberProcedure
    .meta({
      rest: { method: "POST", path: "/api/templates/:id/fork", status: 201, summary: "Make an App from a template" },
    })
    .input(byId)
    .output(appReplySchema)
    .mutation(({ ctx, input }) => forkTemplate(ctx, input.id)),

  sample: memberProcedure
    .meta({
      token: ["run"],
      rest: { method: "POST", path: "/api/templates/:id/sample", summary: "Get a sample input for a template's form" },
    })
    .input(byId)
    .output(z.record(z.string(), fieldValueSchema))
    .mutation(({ ctx, input }) => sampleInput(ctx, input.id)),
});
