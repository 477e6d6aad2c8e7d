import type OpenAI from "openai";
import { z } from "zod";
import type { Endpoint } from "./client.ts";
import { describeFault, ModelFault } from "./model-fault.ts";

/** What is asked of OpenAI, or of a server with no list, when nobody has named a model. */
export const FALLBACK_MODEL = "gpt-5.4-mini";

const NOT_FOR_CHAT =
  /embed|rerank|whisper|transcribe|\btts\b|dall-e|gpt-image|moderation|realtime|\b(sora|imagen|veo|aqa|orpheus)\b|native-audio|(prompt|llama)-guard/i;
const AZURE_HOST = /\.azure\.(com|us|cn)$/;
const ANTHROPIC_HOST = "api.anthropic.com";
const GEMINI_HOST = "generativelanguage.googleapis.com";

const entriesSchema = z.array(
  z.object({
    id: z.string(),
    /** Of an Azure deployment: the model that it serves. */
    model: z.string().catch(""),
    /** Mistral's. */
    capabilities: z.object({ completion_chat: z.boolean() }).catch({ completion_chat: true }),
  }),
);
/** Ollama with no models sends `data: null`, and some servers send the bare list. */
const listSchema = z.union([
  entriesSchema,
  z.object({ data: entriesSchema.nullable() }).transform(({ data }) => data ?? []),
]);

/** The server's chat models in its own order, or null if it keeps no list. */
export async function listModels(client: OpenAI, endpoint: Endpoint, signal: AbortSignal): Promise<string[] | null> {
  const { hostname, pathname } = new URL(endpoint.baseUrl);
  if (AZURE_HOST.test(hostname) && pathname.endsWith("/openai/v1")) return listDeployments(client, endpoint, signal);
  const options = hostname === ANTHROPIC_HOST ? anthropicOptions(endpoint) : {};
  const listed = await fetchList(client, endpoint, "/models", { ...options, signal });
  // Gemini answers to a name with or without the prefix, and prices go by the name without.
  return hostname === GEMINI_HOST && listed ? listed.map((id) => id.replace(/^models\//, "")) : listed;
}

/** Anthropic's list is a route of its own API, and not of the part that is compatible with OpenAI's. */
function anthropicOptions(endpoint: Endpoint): OpenAI.RequestOptions {
  return { ...keyInHeader("x-api-key", endpoint, { "anthropic-version": "2023-06-01" }), query: { limit: 1000 } };
}

/**
 * Azure's `/models` is its whole catalogue, of which a resource serves only what is deployed, under names of the
 * owner's choosing. Only this old version of its API lists those to the holder of a key.
 */
async function listDeployments(client: OpenAI, endpoint: Endpoint, signal: AbortSignal): Promise<string[]> {
  const url = client.baseURL.replace(/\/v1$/, "/deployments");
  const options = { ...keyInHeader("api-key", endpoint), query: { "api-version": "2023-03-15-preview" }, signal };
  const listed = await fetchList(client, endpoint, url, options);
  if (listed?.length) return listed;
  const advice = "Deploy a model there, and enter the deployment's name as the model in Settings → Models.";
  throw new ModelFault({ kind: "lasting" }, `${endpoint.name} lists no deployment to chat with.`, advice);
}

/** A redirect to another host would take along any header but `Authorization`, so none is followed. */
function keyInHeader(name: string, { apiKey }: Endpoint, others: Record<string, string> = {}): OpenAI.RequestOptions {
  return { headers: { ...others, Authorization: null, [name]: apiKey }, fetchOptions: { redirect: "manual" } };
}

async function fetchList(
  client: OpenAI,
  endpoint: Endpoint,
  path: string,
  options: OpenAI.RequestOptions,
): Promise<string[] | null> {
  const answer = await client.get<unknown>(path, options).catch((error: unknown) => {
    options.signal?.throwIfAborted();
    const failure = describeFault(error, { endpoint });
    if (failure.fault.kind !== "not_found") throw failure;
  });
  const forChat = listSchema
    .safeParse(answer)
    .data?.filter(({ id, model, capabilities }) => capabilities.completion_chat && !NOT_FOR_CHAT.test(model || id));
  return forChat ? [...new Set(forChat.map(({ id }) => id))] : null;
}

/** The model to use when nobody has named one. A server that lists none has nothing to offer. */
export function pickModel(listed: string[] | null): string | undefined {
  return listed === null || listed.includes(FALLBACK_MODEL) ? FALLBACK_MODEL : listed[0];
}
