import { z } from "zod";
import { createClient, lostKeyOf } from "../../agent/models/client.ts";
import { listModels, pickModel } from "../../agent/models/model-list.ts";
import { type KeyedProvider, loadProviders, type ModelServices } from "./providers.ts";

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
    : await listModels(createClient(provider), provider, AbortSignal.timeout(PATIENCE_MS)).catch(() => []);
  const model = provider.model ?? pickModel(listed) ?? null;
  const models = new Set([...(model ? [model] : []), ...(listed ?? []).toSorted()]);
  return { id: provider.id, name: provider.name, model, models: [...models] };
}
