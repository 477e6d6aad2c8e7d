import { z } from "zod";
import { OIDC_CALLBACK_PATH } from "../../../../shared/team/oidc-paths.ts";
import { adminProcedure, publicProcedure, router } from "../../../platform/rpc/index.ts";
import { providerSchema, removeProvider, saveProvider } from "./provider.ts";

const SSO = "/api/single-sign-on";

const setupSchema = z.object({
  redirect_uri: z.string(),
  provider: z
    .object({ name: z.string(), issuer: z.string(), client_id: z.string(), domains: z.array(z.string()) })
    .nullable(),
});

export const oidcRouter = router({
  /** What the sign-in page offers. */
  offer: publicProcedure.query(
    async ({ ctx }) => (await ctx.db.selectFrom("oidc_provider").select("name").executeTakeFirst()) ?? null,
  ),

  get: adminProcedure
    .meta({ rest: { method: "GET", path: SSO, summary: "See how single sign-on is set up" } })
    .output(setupSchema)
    .query(async ({ ctx }) => {
      const provider = await ctx.db
        .selectFrom("oidc_provider")
        .select(["name", "issuer", "client_id", "domains"])
        .executeTakeFirst();
      return { redirect_uri: ctx.http.origin + OIDC_CALLBACK_PATH, provider: provider ?? null };
    }),

  save: adminProcedure
    .meta({ rest: { method: "PUT", path: SSO, summary: "Set up single sign-on" } })
    .input(providerSchema)
    .output(z.void())
    .mutation(({ ctx, input }) => saveProvider(ctx, ctx.actor, input)),

  remove: adminProcedure
    .meta({ rest: { method: "DELETE", path: SSO, summary: "Turn single sign-on off" } })
    .output(z.void())
    .mutation(({ ctx }) => removeProvider(ctx.db, ctx.actor)),
});
