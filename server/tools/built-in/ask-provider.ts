import { APIError, type OpenAI } from "openai";
import type { JsonObject } from "../../../shared/json.ts";
import { type CacheCounts, estimatedUsage, type Price, type Quote, tokenCost } from "../../../shared/models/price.ts";
import type { Usage } from "../../../shared/run/usage.ts";
import {
  describeFault,
  type Endpoint,
  findKnownModel,
  type KnownModel,
  lostKeyOf,
  ModelClient,
} from "../../agent/index.ts";
import type { ToolOutcome } from "../../kernel/index.ts";
import { keyRefused } from "../http-outcome.ts";

/** What is set up in Settings → Models, as it is now. */
export interface ModelProviders {
  find(id: string): Promise<Endpoint | undefined>;
  /** What an admin entered. */
  ownPrice(model: string): Promise<Price | undefined>;
}

export interface ProviderAnswer {
  /** Or, as the rest of a sentence about the provider, why there is none. */
  value: JsonObject | string;
  tokens?: Pick<Usage, "input_tokens" | "output_tokens"> & CacheCounts;
  /** How many searches or pictures there are to pay for. */
  fees: number;
}

export async function knownModelOf(
  providers: ModelProviders,
  { provider: id, model }: { provider: string; model: string },
): Promise<KnownModel | undefined> {
  const endpoint = await providers.find(id);
  return endpoint && findKnownModel(endpoint.baseUrl, model);
}

/** One paid request to a provider from Settings → Models. A lost answer is a failure, so that it is not paid for thrice. */
export async function askProvider(
  providers: ModelProviders,
  { provider: id, model }: { provider: string; model: string },
  quote: Quote,
  signal: AbortSignal,
  ask: (client: OpenAI, signal: AbortSignal) => Promise<ProviderAnswer>,
): Promise<ToolOutcome> {
  const endpoint = await providers.find(id);
  if (!endpoint) {
    return { status: "failed", message: `The provider “${id}” is gone. Choose another in Settings → Skills.` };
  }
  const lost = lostKeyOf(endpoint);
  if (lost) return { status: "failed", message: lost };
  let answer: ProviderAnswer;
  try {
    // The SDK never removes its listener.
    answer = await ask(new ModelClient(endpoint), AbortSignal.any([signal]));
  } catch (error) {
    signal.throwIfAborted();
    const { reason, mayBeBilled } = describeFault(error, { endpoint, model });
    if (error instanceof APIError && error.status === 401)
      return keyRefused({ status: "failed", message: reason }, { kind: "model", name: endpoint.name });
    return { status: "failed", message: reason, usage: mayBeBilled ? usageOf(quote, { fees: 1 }) : undefined };
  }
  const { value } = answer;
  const usage = usageOf(quote, answer);
  return typeof value === "string"
    ? { status: "failed", message: `${endpoint.name} ${value}`, usage }
    : { status: "ok", value, usage };
}

function usageOf(quote: Quote, { tokens, fees }: Omit<ProviderAnswer, "value">): Usage | undefined {
  const { price } = quote;
  const fee = fees * quote.fees.likely;
  if (!price) return fee > 0 ? { input_tokens: 0, output_tokens: 0, cost_usd: fee } : undefined;
  const { input_tokens, output_tokens } = tokens ?? estimatedUsage(quote, quote.output.least);
  return { input_tokens, output_tokens, cost_usd: fee + tokenCost(price, input_tokens, output_tokens, tokens) };
}
