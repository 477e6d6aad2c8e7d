import { z } from "zod";
import { type ModelChoice, providerCalled } from "../../../shared/app/model-choice.ts";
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
import { findingsRecord, type KeyedProvider, loadProviders, type ModelServices } from "./providers.ts";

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
