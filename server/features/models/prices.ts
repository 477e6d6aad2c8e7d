import { z } from "zod";
import { type ModelChoice, providerCalled } from "../../../shared/app/model-choice.ts";
import { modelCallOf } from "../../../shared/kinds/registry.ts";
import { type OwnPrice, ownPriceSchema, priceSchema } from "../../../shared/models/price.ts";
import { findKnownModel } from "../../agent/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { definitionsMentioning } from "../apps/index.ts";
import { modelChoices } from "./models.ts";
import { loadProviders, type ModelServices, priceIn } from "./providers.ts";

export async function findOwnPrice(db: Db, model: string): Promise<OwnPrice | undefined> {
  const row = await db.selectFrom("model_prices").selectAll().where("model", "=", model).executeTakeFirst();
  return row && priceIn(row);
}

export async function listPrices(db: Db): Promise<OwnPrice[]> {
  return (await db.selectFrom("model_prices").selectAll().orderBy("model").execute()).map(priceIn);
}

export async function setPrice(db: Db, price: OwnPrice): Promise<OwnPrice> {
  const row = { ...price, cached_input_usd: price.cached_input_usd ?? null };
  await db
    .insertInto("model_prices")
    .values(row)
    .onConflict((conflict) => conflict.column("model").doUpdateSet(row))
    .execute();
  return price;
}

export async function removePrice(db: Db, model: string): Promise<void> {
  await db.deleteFrom("model_prices").where("model", "=", model).execute();
}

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
  return (await definitionsMentioning(db, '"model":'))
    .flatMap(({ stages }) => stages)
    .flatMap((stage) => modelCallOf(stage) ?? [])
    .flatMap((stage): ModelChoice[] => [stage, stage.fallback ?? {}])
    .sort((a, b) => (a.model ?? "").localeCompare(b.model ?? ""));
}
