import { OPENAI_BASE_URL } from "../../../shared/models/provider.ts";
import {
  type ImageSetting,
  imageSettingSchema,
  SEARCH_ENGINE_NAMES,
  type SearchSetting,
  searchSettingSchema,
} from "../../../shared/skills/built-in-settings.ts";
import type { Database } from "../../platform/db/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import type { ModelProviders } from "../../tools/built-in/ask-provider.ts";
import type { KeyedSearch } from "../../tools/built-in/web-search.ts";
import { findOwnPrice } from "../models/prices.ts";
import { loadProviders, type ModelServices } from "../models/providers.ts";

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
export async function withSearchKey(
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
  const message = `Enter your key for ${SEARCH_ENGINE_NAMES[setting.engine]}.`;
  throw new Refusal("invalid", message, [{ path: "api_key", message }]);
}

export async function requireProvider(services: ModelServices, id: string): Promise<void> {
  if ((await loadProviders(services)).some((provider) => provider.id === id)) return;
  const message = "There is no such provider. Add it in Settings → Models first.";
  throw new Refusal("invalid", message, [{ path: "setting.provider", message }]);
}

/** With no setting, the skill goes back to how it came. */
export async function storeSetting(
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
