import { z } from "zod";

/** The id of the provider that environment variables set. */
export const ENVIRONMENT_ID = "environment";

/** What an agent stage asks for. What is left out is the default. */
export const modelChoiceSchema = z.strictObject({ provider: z.string().optional(), model: z.string().optional() });
export type ModelChoice = z.output<typeof modelChoiceSchema>;

/** Equal for choices that are written alike. Two that differ may still come to one model. */
export function choiceKey({ provider = "", model = "" }: ModelChoice): string {
  return JSON.stringify([provider.trim().toLowerCase(), model.trim()]);
}

export function choiceInWords({ provider, model }: ModelChoice): string {
  if (model) return provider ? `${model} at ${provider}` : model;
  return provider ? `the default model of ${provider}` : "the workspace's default";
}

/** By its id or its name. The default comes first in `providers`. */
export function providerCalled<P extends { id: string; name: string }>(
  providers: readonly P[],
  wanted: string | undefined,
): P | undefined {
  const lowered = wanted?.trim().toLowerCase();
  if (!lowered) return providers[0];
  return (
    providers.find(({ id }) => id === lowered) ??
    providers.find(({ name }) => name.toLowerCase() === lowered) ??
    // The environment's provider is set by the OPENAI_ variables, wherever they point.
    providers.find(({ id }) => id === ENVIRONMENT_ID && lowered === "openai")
  );
}
