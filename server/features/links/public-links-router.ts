import { z } from "zod";
import { memberProcedure, router } from "../../platform/rpc/index.ts";
import { limitLink, linkLimitsSchema, linkSettingsSchema, readLink, replaceLink } from "./link-settings.ts";

const LINK = "/api/apps/:id/public-link";
const byApp = z.object({ id: z.string() });

/** The owner's side. `apps.setAccess` makes the link and revokes it. */
export const publicLinksRouter = router({
  get: memberProcedure
    .meta({ rest: { method: "GET", path: LINK, summary: "Read an App's public link, its limits and today's use" } })
    .input(byApp)
    .output(linkSettingsSchema)
    .query(({ ctx, input }) => readLink(ctx, input.id)),

  setLimits: memberProcedure
    .meta({ rest: { method: "PUT", path: LINK, summary: "Set a public link's rate limit and daily budget" } })
    .input(linkLimitsSchema.partial().extend(byApp.shape))
    .output(linkSettingsSchema)
    .mutation(async ({ ctx, input: { id, ...limits } }) => {
      await limitLink(ctx.db, ctx.actor, id, limits);
      return readLink(ctx, id);
    }),

  replace: memberProcedure
    .meta({ rest: { method: "POST", path: `${LINK}/replace`, summary: "Revoke a public link and make a new one" } })
    .input(byApp)
    .output(linkSettingsSchema)
    .mutation(async ({ ctx, input }) => {
      await replaceLink(ctx.db, ctx.actor, input.id);
      return readLink(ctx, input.id);
    }),
});
