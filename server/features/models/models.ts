import type OpenAI from "openai";
import { providerCalled } from "../../../shared/app/model-choice.ts";
import { OPENAI_BASE_URL } from "../../../shared/models/provider.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { createClient, createPatientDispatcher } from "../../agent/models/client.ts";
import { type Model, type Models, openModel } from "../../agent/models/model.ts";
import { FALLBACK_MODEL, listModels, pickModel } from "../../agent/models/model-list.ts";
import { findPrice } from "./prices.ts";
import { type KeyedProvider, loadProviders, lostKeyOf, type ModelServices } from "./providers.ts";

export function createModels(services: ModelServices): Models {
  const dispatcher = createPatientDispatcher();
  return {
    async resolve(choice, signal): Promise<Model> {
      const provider = findProvider(await loadProviders(services), choice.provider?.trim());
      const lost = lostKeyOf(provider);
      if (lost) throw new StageFailure("model_not_configured", lost);
      const client = createClient(provider, dispatcher);
      const name = choice.model?.trim() || provider.model || (await unnamedModel(client, provider, signal));
      return openModel(services.db, client, provider, name, await findPrice(services.db, provider, name));
    },
  };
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

async function unnamedModel(client: OpenAI, provider: KeyedProvider, signal: AbortSignal): Promise<string> {
  if (provider.baseUrl === OPENAI_BASE_URL) return FALLBACK_MODEL;
  const model = pickModel(await listModels(client, provider, signal));
  if (model) return model;
  const advice = "Download or load one there, or name one in Settings → Models.";
  throw new StageFailure("model_not_configured", `${provider.name} lists no model to chat with. ${advice}`);
}
