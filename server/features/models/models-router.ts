import { z } from "zod";
import { ownPriceSchema } from "../../../shared/models/price.ts";
import { connectionSchema, providerInputSchema, providerSchema } from "../../../shared/models/provider.ts";
import { adminProcedure, memberProcedure, router } from "../../platform/rpc/index.ts";
import { audited } from "../audit/index.ts";
import { testConnection, testResultSchema } from "./connection-test.ts";
import { modelChoices, modelChoicesSchema } from "./models.ts";
import { listPrices, priceInUseSchema, pricesInUse, removePrice, setPrice } from "./prices.ts";
import { chooseDefault, listProviders, loadProviders, removeProvider, saveProvider } from "./providers.ts";

const byId = z.object({ id: z.string() });

export const modelsRouter = router({
  status: memberProcedure
    .meta({
      token: ["read", "any"],
      rest: { method: "GET", path: "/api/models/status", summary: "See whether a model is set up" },
    })
    .output(z.object({ configured: z.boolean() }))
    .query(async ({ ctx }) => ({ configured: (await loadProviders(ctx)).length > 0 })),

  choices: memberProcedure
    .meta({
      token: ["read", "any"],
      rest: { method: "GET", path: "/api/models", summary: "List the providers and models that a stage may name" },
    })
    .output(modelChoicesSchema)
    .query(({ ctx }) => modelChoices(ctx)),

  providers: adminProcedure
    .meta({ rest: { method: "GET", path: "/api/models/providers", summary: "List the providers" } })
    .output(z.array(providerSchema))
    .query(({ ctx }) => listProviders(ctx)),

  saveProvider: adminProcedure
    .meta({
      rest: { method: "POST", path: "/api/models/providers", summary: "Add a provider, or change the one with `id`" },
    })
    .input(providerInputSchema)
    .output(byId)
    .mutation(async ({ ctx, input }) => {
      // Only the host, since some gateways take a key in the path.
      const detail = { name: input.name, host: new URL(input.base_url).host, model: input.model };
      const saved = await audited(ctx.db, { actor: ctx.actor, action: "settings.provider_saved", detail }, (db) =>
        saveProvider({ ...ctx, db }, input),
      );
      await ctx.skills.changed();
      return saved;
    }),

  removeProvider: adminProcedure
    .meta({ rest: { method: "DELETE", path: "/api/models/providers/:id", summary: "Remove a provider and its key" } })
    .input(byId)
    .output(z.void())
    .mutation(async ({ ctx: { db, actor, skills }, input }) => {
      await audited(db, { actor, action: "settings.provider_removed", detail: input }, (trx) =>
        removeProvider(trx, input.id),
      );
      await skills.changed();
    }),

  setDefault: adminProcedure
    .meta({
      rest: { method: "POST", path: "/api/models/providers/:id/default", summary: "Make a provider the default" },
    })
    .input(byId)
    .output(z.array(providerSchema))
    .mutation(async ({ ctx, input }) => {
      await audited(ctx.db, { actor: ctx.actor, action: "settings.default_provider_chosen", detail: input }, (trx) =>
        chooseDefault(trx, input.id),
      );
      return listProviders(ctx);
    }),

  test: adminProcedure
    .meta({ rest: { method: "POST", path: "/api/models/test", summary: "Test a connection and list its models" } })
    .input(connectionSchema)
    .output(testResultSchema)
    .mutation(({ ctx, input }) => testConnection(ctx, input, ctx.http.signal)),

  prices: adminProcedure
    .meta({
      rest: {
        method: "GET",
        path: "/api/models/prices",
        summary: "List admins' own prices, in dollars per million tokens",
      },
    })
    .output(z.array(ownPriceSchema))
    .query(({ ctx }) => listPrices(ctx.db)),

  pricesInUse: adminProcedure
    .meta({
      rest: { method: "GET", path: "/api/models/prices/in-use", summary: "List the models in use, with their prices" },
    })
    .output(z.array(priceInUseSchema))
    .query(({ ctx }) => pricesInUse(ctx)),

  setPrice: adminProcedure
    .meta({ rest: { method: "PUT", path: "/api/models/prices", summary: "Set a model's price" } })
    .input(ownPriceSchema)
    .output(ownPriceSchema)
    .mutation(({ ctx: { db, actor }, input }) =>
      audited(db, { actor, action: "settings.price_set", detail: input }, (trx) => setPrice(trx, input)),
    ),

  removePrice: adminProcedure
    .meta({ rest: { method: "DELETE", path: "/api/models/prices", summary: "Remove a model's price" } })
    .input(ownPriceSchema.pick({ model: true }))
    .output(z.void())
    .mutation(({ ctx: { db, actor }, input }) =>
      audited(db, { actor, action: "settings.price_removed", detail: input }, (trx) => removePrice(trx, input.model)),
    ),
});
