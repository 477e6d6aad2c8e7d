import { z } from "zod";
import { OPENAI_BASE_URL } from "../../../shared/models/provider.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import {
  type ImageSetting,
  imageSettingSchema,
  SEARCH_ENGINE_NAMES,
  type SearchSetting,
  searchSettingSchema,
} from "../../../shared/skills/built-in-settings.ts";
import type { AuditDetail } from "../../../shared/team/audit.ts";
import { withinBudget } from "../../kernel/index.ts";
import { type Database, type Db, newId } from "../../platform/db/index.ts";
import { adminRoute, invalidAt, Refusal, router } from "../../platform/rpc/index.ts";
import { type KeyedSearch, type ModelProviders, searchTool } from "../../tools/index.ts";
import { audited } from "../audit/index.ts";
import { personBudget } from "../budgets/index.ts";
import { findOwnPrice, loadProviders, type ModelServices } from "../models/index.ts";
import { outsideRuns } from "./change-skills.ts";

interface BuiltInSettings {
  search?: KeyedSearch;
  image?: ImageSetting;
}

/** Where an admin has chosen nothing, a provider that is OpenAI itself serves both. */
export async function loadBuiltInSettings(services: ModelServices): Promise<BuiltInSettings> {
  const rows = await services.db.selectFrom("skill_settings").selectAll().execute();
  const provider = (await loadProviders(services)).find(({ baseUrl }) => baseUrl === OPENAI_BASE_URL)?.id;
  const settings: BuiltInSettings = provider
    ? { search: { setting: { engine: "openai", provider }, key: null }, image: { provider } }
    : {};
  for (const { skill_id, setting, sealed_key } of rows) {
    const key = sealed_key && services.secrets.decrypt(sealed_key);
    if (skill_id === "image") settings.image = imageSettingSchema.parse(setting);
    else settings.search = { setting: searchSettingSchema.parse(setting), key };
  }
  return settings;
}

export function modelProviders(services: ModelServices): ModelProviders {
  return {
    find: async (id) => (await loadProviders(services)).find((provider) => provider.id === id),
    ownPrice: (model) => findOwnPrice(services.db, model),
  };
}

/** A saved key is only ever sent to the service and address that it was entered for. */
async function withSearchKey(
  services: ModelServices,
  setting: SearchSetting,
  entered: string | undefined,
): Promise<KeyedSearch> {
  if (setting.engine === "openai") await requireProvider(services, setting.provider);
  if (setting.engine === "openai" || setting.engine === "searxng") return { setting, key: null };
  if (entered) return { setting, key: entered };
  const { search: saved } = await loadBuiltInSettings(services);
  if (saved?.key && saved.setting.engine === setting.engine && saved.setting.base_url === setting.base_url)
    return { setting, key: saved.key };
  throw invalidAt("api_key", `Enter your key for ${SEARCH_ENGINE_NAMES[setting.engine]}.`);
}

async function requireProvider(services: ModelServices, id: string): Promise<void> {
  if ((await loadProviders(services)).some((provider) => provider.id === id)) return;
  throw invalidAt("setting.provider", "There is no such provider. Add it in Settings → Models first.");
}

/** With no setting, the skill goes back to how it came. */
async function storeSetting(
  { db, secrets }: ModelServices,
  skill_id: Database["skill_settings"]["skill_id"],
  chosen: { setting: SearchSetting | ImageSetting; key: string | null } | null,
): Promise<void> {
  if (!chosen) return void (await db.deleteFrom("skill_settings").where("skill_id", "=", skill_id).execute());
  const row = { setting: JSON.stringify(chosen.setting), sealed_key: chosen.key && secrets.encrypt(chosen.key) };
  await db
    .insertInto("skill_settings")
    .values({ skill_id, ...row })
    .onConflict((conflict) => conflict.column("skill_id").doUpdateSet(row))
    .execute();
}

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
  get: adminRoute("GET", PATH, "See which services search the web and make images")
    .output(z.object({ search: searchSettingSchema.nullable(), image: imageSettingSchema.nullable() }))
    .query(async ({ ctx }) => {
      const { search, image = null } = await loadBuiltInSettings(ctx);
      return { search: search?.setting ?? null, image };
    }),

  setSearch: adminRoute("PUT", `${PATH}/search`, "Choose the search service, or null for none")
    .input(z.object({ setting: searchSettingSchema.nullable(), api_key }))
    .output(z.void())
    .mutation(async ({ ctx, input: { setting, api_key } }) => {
      const chosen = setting && (await withSearchKey(ctx, setting, api_key));
      const detail = { skill: "web-search", service: setting?.engine ?? null };
      const settings = async (db: Db): Promise<AuditDetail> => ({
        service: (await loadBuiltInSettings({ ...ctx, db })).search?.setting.engine,
      });
      await audited(ctx.db, { actor: ctx.actor, action: "skill.set_up", detail, settings }, (db) =>
        storeSetting({ ...ctx, db }, "web-search", chosen),
      );
      await ctx.skills.changed();
    }),

  testSearch: adminRoute("POST", `${PATH}/search/test`, "Make one search with a setting")
    .input(z.object({ setting: searchSettingSchema, api_key }))
    .output(foundSchema)
    .mutation(async ({ ctx, input }) => {
      const chosen = await withSearchKey(ctx, input.setting, input.api_key);
      const { actor, http } = ctx;
      const budget = personBudget(ctx, { kind: "person", user_id: actor.id }, http.signal);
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

  setImage: adminRoute("PUT", `${PATH}/image`, "Choose the image provider, or null for none")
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
