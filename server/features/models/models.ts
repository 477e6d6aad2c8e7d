import { z } from "zod";
import { type ModelChoice, providerCalled } from "../../../shared/app/model-choice.ts";
import { modelCallOf } from "../../../shared/kinds/registry.ts";
import { type OwnPrice, ownPriceSchema, priceSchema } from "../../../shared/models/price.ts";
import { OPENAI_BASE_URL } from "../../../shared/models/provider.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import {
  createPatientDispatcher,
  FALLBACK_MODEL,
  findKnownModel,
  listModels,
  lostKeyOf,
  type Model,
  ModelClient,
  type Models,
  openModel,
  pickModel,
} from "../../agent/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { definitionsMentioning } from "../apps/index.ts";
import { findingsRecord, type KeyedProvider, loadProviders, type ModelServices, priceIn } from "./providers.ts";

export function createModels(services: ModelServices): Models {
  const dispatcher = createPatientDispatcher();
  const clients = new Map<string, Pick<KeyedProvider, "baseUrl" | "apiKey"> & { client: ModelClient }>();

  function clientOf(provider: KeyedProvider): ModelClient {
    const { id, baseUrl, apiKey } = provider;
    const known = clients.get(id);
    if (known?.baseUrl === baseUrl && known.apiKey === apiKey) return known.client;
    const client = new ModelClient(provider, dispatcher);
    clients.set(id, { baseUrl, apiKey, client });
    return client;
  }

  async function resolve(choice: ModelChoice, signal: AbortSignal): Promise<Model> {
    const named = choice.model?.trim() || undefined;
    const provider = findProvider(await loadProviders(services, named), choice.provider?.trim());
    const lost = lostKeyOf(provider);
    if (lost) throw new StageFailure("model_not_configured", lost);
    const client = clientOf(provider);
    const name = named ?? provider.model;
    if (!name) return resolve({ provider: provider.id, model: await unnamedModel(client, provider, signal) }, signal);
    const price = provider.ownPrice ?? (await findKnownModel(provider.baseUrl, name))?.price ?? null;
    return openModel(client, provider, name, price, findingsRecord(services.db, provider, name, provider.findings));
  }

  return { resolve };
}

function findProvider(providers: KeyedProvider[], wanted: string | undefined): KeyedProvider {
  if (providers.length === 0) {
    throw new StageFailure(
      "model_not_configured",
      "No model is set up yet. An admin can add one in Settings → Models.",
    );
  }
  const found = providerCalled(providers, wanted);
  if (found) return found;
  const advice = "Choose another in the stage, or add it in Settings → Models.";
  throw new StageFailure("model_not_configured", `The stage's provider, “${wanted}”, is not set up here. ${advice}`);
}

async function unnamedModel(client: ModelClient, provider: KeyedProvider, signal: AbortSignal): Promise<string> {
  if (provider.baseUrl === OPENAI_BASE_URL) return FALLBACK_MODEL;
  const model = pickModel(await listModels(client, provider, signal));
  if (model?.trim()) return model;
  const advice = "Download or load one there, or name one in Settings → Models.";
  throw new StageFailure("model_not_configured", `${provider.name} lists no model to chat with. ${advice}`);
}

const PATIENCE_MS = 4000;

const providerChoiceSchema = z.object({
  id: z.string(),
  name: z.string(),
  model: z.string().nullable().describe("What a stage that names no model gets, if that is known"),
  models: z.array(z.string()),
});
type ProviderChoice = z.output<typeof providerChoiceSchema>;

export const modelChoicesSchema = z.object({
  default: z.object({ provider: z.string(), model: z.string().nullable() }).nullable(),
  providers: z.array(providerChoiceSchema),
});
type ModelChoices = z.output<typeof modelChoicesSchema>;

/** What a stage's author may pick from. It holds no address or key. */
export async function modelChoices(services: ModelServices): Promise<ModelChoices> {
  const providers = await Promise.all((await loadProviders(services)).map(choiceOf));
  const [first] = providers;
  return { default: first ? { provider: first.id, model: first.model } : null, providers };
}

async function choiceOf(provider: KeyedProvider): Promise<ProviderChoice> {
  // A provider that is down can still be chosen. A run will say what is wrong with it.
  const listed = lostKeyOf(provider)
    ? []
    : await listModels(new ModelClient(provider), provider, AbortSignal.timeout(PATIENCE_MS)).catch(() => []);
  const model = provider.model ?? pickModel(listed) ?? null;
  const models = new Set([...(model ? [model] : []), ...(listed ?? []).toSorted()]);
  return { id: provider.id, name: provider.name, model, models: [...models] };
}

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
