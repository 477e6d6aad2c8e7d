import { sql } from "kysely";
import { z } from "zod";
import { type ModelChoice, providerCalled } from "../../../shared/app/model-choice.ts";
import { modelCallOf } from "../../../shared/kinds/registry.ts";
import { ownPriceSchema, priceSchema } from "../../../shared/models/price.ts";
import { findKnownModel } from "../../agent/models/known-models.ts";
import type { Db } from "../../platform/db/index.ts";
import { openStored } from "../apps/index.ts";
import { modelChoices } from "./model-choices.ts";
import { listPrices } from "./prices.ts";
import { loadProviders, type ModelServices } from "./providers.ts";

export const priceInUseSchema = z.object({
  model: z.string(),
  provider: z.string().nullable().describe("Its name. Null for a model that only has an admin's price"),
  own: ownPriceSchema.nullable().describe("An admin's price, which wins"),
  known: z.object({ seller: z.string(), price: priceSchema }).nullable().describe("The list price at that provider"),
});
type PriceInUse = z.output<typeof priceInUseSchema>;

/** Each provider's own model, those that Apps name, and any other that an admin has priced. */
export async function pricesInUse(services: ModelServices): Promise<PriceInUse[]> {
  const [providers, offers, named, prices] = await Promise.all([
    loadProviders(services),
    modelChoices(services),
    choicesOfApps(services.db),
    listPrices(services.db),
  ]);
  const defaults = offers.providers.map(({ id, model }) => ({ provider: id, model }));
  const rows = new Map<string, PriceInUse>();
  for (const choice of [...defaults, ...named]) {
    const provider = providerCalled(providers, choice.provider);
    const model = choice.model?.trim();
    if (!provider || !model) continue;
    const { seller, price } = (await findKnownModel(provider.baseUrl, model)) ?? {};
    rows.set(JSON.stringify([provider.id, model]), {
      model,
      provider: provider.name,
      own: prices.find((own) => own.model === model) ?? null,
      known: seller && price ? { seller, price } : null,
    });
  }
  const used = [...rows.values()];
  const others = prices.filter((own) => !used.some(({ model }) => model === own.model));
  return [...used, ...others.map((own) => ({ model: own.model, provider: null, own, known: null }))];
}

async function choicesOfApps(db: Db): Promise<ModelChoice[]> {
  const rows = await db
    .selectFrom("apps")
    .innerJoin("app_versions", (join) => join.onRef("app_id", "=", "apps.id").onRef("version", "=", "current_version"))
    .select("definition")
    .where("archived_at", "is", null)
    // As text, since Postgres cannot look into JSON that holds a NUL.
    .where(sql<string>`definition::text`, "like", '%"model":%')
    .execute();
  return rows
    .flatMap(({ definition }) => openStored(definition).stages)
    .flatMap((stage) => modelCallOf(stage) ?? [])
    .flatMap((stage): ModelChoice[] => [stage, stage.fallback ?? {}])
    .sort((a, b) => (a.model ?? "").localeCompare(b.model ?? ""));
}
