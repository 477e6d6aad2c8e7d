import { z } from "zod";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { imageSettingSchema, searchSettingSchema } from "../../../shared/skills/built-in-settings.ts";
import { withinBudget } from "../../kernel/budget.ts";
import { newId } from "../../platform/db/index.ts";
import { adminProcedure, Refusal, router } from "../../platform/rpc/index.ts";
import { searchTool } from "../../tools/built-in/web-search.ts";
import { audited } from "../audit/index.ts";
import { personBudget } from "../budgets/reservations.ts";
import {
  loadBuiltInSettings,
  modelProviders,
  requireProvider,
  storeSetting,
  withSearchKey,
} from "./built-in-settings.ts";
import { outsideRuns } from "./change-skills.ts";

const PATH = "/api/skill-settings";
const api_key = z
  .string()
  .trim()
  .min(1)
  .max(500)
  .regex(/^[!-~]*$/, "A key has no spaces or special characters.")
  .optional();
const foundSchema = z.object({ results: z.array(z.object({ title: z.string(), url: z.string() })) });

export const skillSettingsRouter = router({
  get: adminProcedure
    .meta({ rest: { method: "GET", path: PATH, summary: "See which services search the web and make images" } })
    .output(z.object({ search: searchSettingSchema.nullable(), image: imageSettingSchema.nullable() }))
    .query(async ({ ctx }) => {
      const { search, image = null } = await loadBuiltInSettings(ctx);
      return { search: search?.setting ?? null, image };
    }),

  setSearch: adminProcedure
    .meta({ rest: { method: "PUT", path: `${PATH}/search`, summary: "Choose the search service, or null for none" } })
    .input(z.object({ setting: searchSettingSchema.nullable(), api_key }))
    .output(z.void())
    .mutation(async ({ ctx, input: { setting, api_key } }) => {
      const chosen = setting && (await withSearchKey(ctx, setting, api_key));
      const detail = { skill: "web-search", service: setting?.engine ?? null };
      await audited(ctx.db, { actor: ctx.actor, action: "skill.set_up", detail }, (db) =>
        storeSetting({ ...ctx, db }, "web-search", chosen),
      );
      await ctx.skills.changed();
    }),

  testSearch: adminProcedure
    .meta({ rest: { method: "POST", path: `${PATH}/search/test`, summary: "Make one search with a setting" } })
    .input(z.object({ setting: searchSettingSchema, api_key }))
    .output(foundSchema)
    .mutation(async ({ ctx, input }) => {
      const chosen = await withSearchKey(ctx, input.setting, input.api_key);
      const { db, actor, http } = ctx;
      const budget = personBudget(db, { kind: "person", user_id: actor.id }, http.signal);
      const call = { key: newId("try"), signal: http.signal, principal: outsideRuns(actor), ports: () => ({}) };
      const outcome = await withinBudget(searchTool(modelProviders(ctx), chosen), budget)
        .call({ ...call, arguments: { query: "weather", count: 3 } })
        .catch((error: unknown) => {
          throw error instanceof StageFailure ? new Refusal("invalid", error.message) : error;
        });
      if (outcome.status !== "ok") throw new Refusal("invalid", outcome.message);
      if (outcome.usage) await budget.charge(outcome.usage);
      return foundSchema.parse(outcome.value);
    }),

  setImage: adminProcedure
    .meta({ rest: { method: "PUT", path: `${PATH}/image`, summary: "Choose the image provider, or null for none" } })
    .input(z.object({ setting: imageSettingSchema.nullable() }))
    .output(z.void())
    .mutation(async ({ ctx, input: { setting } }) => {
      if (setting) await requireProvider(ctx, setting.provider);
      const detail = { skill: "image", service: setting?.provider ?? null };
      await audited(ctx.db, { actor: ctx.actor, action: "skill.set_up", detail }, (db) =>
        storeSetting({ ...ctx, db }, "image", setting && { setting, key: null }),
      );
      await ctx.skills.changed();
    }),
});
