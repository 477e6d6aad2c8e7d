import type OpenAI from "openai";
import { APIError } from "openai";
import { z } from "zod";
import type { ContextSize } from "../../../shared/models/abilities.ts";

const PATIENCE_MS = 5000;

const size = z.int().positive().optional().catch(undefined);

const entrySchema = z.object({
  id: z.string(),
  owned_by: z.unknown().optional(),
  /** llama.cpp */
  meta: z.object({ n_ctx: size }).optional().catch(undefined),
  /** vLLM */
  max_model_len: size,
  /** OpenRouter */
  context_length: size,
  /** Groq */
  context_window: size,
  /** Mistral. LM Studio has the same key in its own list, for a size that it may not have loaded. */
  max_context_length: size,
});
const listSchema = z.object({ data: z.array(entrySchema) });
const ollamaSchema = z.object({ models: z.array(z.object({ name: z.string(), context_length: size })) });
const lmStudioSchema = z.object({ data: z.array(z.object({ id: z.string(), loaded_context_length: size })) });

/** What a server says of a model when it is asked, which costs nothing. */
export class ServerStatement {
  readonly #client: OpenAI;
  readonly #model: string;

  constructor(client: OpenAI, model: string) {
    this.#client = client;
    this.#model = model;
  }

  /**
   * Where other servers refuse tools that the model cannot take, llama.cpp leaves them out without a word.
   * Undefined while the server cannot be reached.
   */
  async mayDropTools(signal: AbortSignal): Promise<boolean | undefined> {
    const answer = await this.#get("/models", signal);
    return answer === undefined ? undefined : this.#entryIn(answer)?.owned_by === "llamacpp";
  }

  async listedContext(signal: AbortSignal): Promise<number | undefined> {
    const { meta, max_model_len, context_length, context_window, max_context_length } =
      this.#entryIn(await this.#get("/models", signal)) ?? {};
    return meta?.n_ctx ?? max_model_len ?? context_length ?? context_window ?? max_context_length;
  }

  /** Ollama and LM Studio choose a size as they load a model, and tell it only outside their OpenAI API. */
  async loadedContext(signal: AbortSignal): Promise<ContextSize | undefined> {
    if (!this.#client.baseURL.endsWith("/v1")) return undefined;
    const root = this.#client.baseURL.slice(0, -"/v1".length);
    const names = [this.#model, `${this.#model}:latest`];
    const tokens =
      ollamaSchema
        .safeParse(await this.#get(`${root}/api/ps`, signal))
        .data?.models.find(({ name }) => names.includes(name))?.context_length ??
      lmStudioSchema
        .safeParse(await this.#get(`${root}/api/v0/models`, signal))
        .data?.data.find(({ id }) => id === this.#model)?.loaded_context_length;
    return tokens === undefined ? undefined : { tokens, cuts: true };
  }

  /** A llama.cpp that has one model answers to any name. */
  #entryIn(list: unknown): z.output<typeof entrySchema> | undefined {
    const entries = listSchema.safeParse(list).data?.data ?? [];
    return entries.find(({ id }) => id === this.#model) ?? entries.find(({ owned_by }) => owned_by === "llamacpp");
  }

  /** Null when the server has no such thing to tell, and undefined when it may have later. */
  #get(path: string, signal: AbortSignal): Promise<unknown> {
    const patience = AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]);
    return this.#client.get<unknown>(path, { signal: patience }).catch((error: unknown) => {
      signal.throwIfAborted();
      return error instanceof APIError && [400, 404, 405].includes(error.status ?? 0) ? null : undefined;
    });
  }
}
