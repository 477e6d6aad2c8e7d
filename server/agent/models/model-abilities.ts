import type OpenAI from "openai";
import { APIError } from "openai";
import pLimit from "p-limit";
import { z } from "zod";
import { type Abilities, abilitiesSchema, type ContextSize } from "../../../shared/models/provider.ts";
import type { Endpoint } from "./client.ts";
import { findKnownModel } from "./known-models.ts";
import { CONTEXT_TRIAL_TOKENS, type Trials } from "./trials.ts";

/** How long a trial of the context vouches for counts that look too low. */
const MEASURE_LASTS_MS = 60 * 60_000;

/** A passing fault of a server can look like a want of tools, so that finding is not kept for long. */
const NO_TOOLS_LASTS_MS = 24 * 60 * 60_000;

const findingsSchema = abilitiesSchema
  .extend({
    may_drop_tools: z.boolean(),
    tools_at: z.number(),
    measured: z.object({ size: z.number(), at: z.number() }),
  })
  .partial();
type Findings = z.output<typeof findingsSchema>;

export type Ability = keyof Abilities;

/** What earlier trials of one model found, and where new findings are added for every process. */
export interface FindingsRecord {
  stored: unknown;
  add(found: Findings): Promise<void>;
}

/** What one model can do. Each thing is tried when it is first needed, and remembered for every process. */
export class ModelAbilities {
  readonly #record: FindingsRecord;
  readonly #endpoint: Endpoint;
  readonly #model: string;
  readonly #statement: ServerStatement;
  /** Items that start together wait for the first one's trial. */
  readonly #inTurn = pLimit(1);
  readonly #tried = new Set<Ability>();
  #findings: Findings;
  #isRestated = false;

  constructor(client: OpenAI, endpoint: Endpoint, model: string, record: FindingsRecord) {
    this.#record = record;
    this.#endpoint = endpoint;
    this.#model = model;
    this.#statement = new ServerStatement(client, model);
    const stored = findingsSchema.parse(record.stored ?? {});
    const isStale = stored.tools !== "native" && Date.now() - (stored.tools_at ?? 0) > NO_TOOLS_LASTS_MS;
    this.#findings = isStale ? { ...stored, tools: undefined } : stored;
  }

  get known(): Findings {
    return this.#findings;
  }

  /**
   * Distrusts what earlier work has remembered. Another model or size may have been loaded under the same name since,
   * so this comes before a finding is allowed to fail a stage.
   */
  findAfresh<Kind extends Ability>(kind: Kind, trials: Trials): Promise<Abilities[Kind]> {
    return this.#inTurn(() => this.#tryOnce(kind, trials));
  }

  /** Whether the server reads a prompt of `needed` tokens whole, whatever it has stated. */
  measureContext(needed: number, afresh: boolean, trials: Trials): Promise<ContextSize> {
    const asked = Date.now();
    return this.#inTurn(async () => {
      const { context: known, measured = { size: 0, at: 0 } } = this.known;
      if (known && measured.size >= needed && measured.at > asked - (afresh ? 0 : MEASURE_LASTS_MS)) return known;
      const size = Math.max(needed, CONTEXT_TRIAL_TOKENS, needed > measured.size ? 2 * measured.size : 0);
      const found = await trials.context(size);
      const context = known && found.tokens === null && (known.tokens ?? 0) >= size ? known : found;
      await this.remember({ context, measured: { size, at: Date.now() } });
      this.#tried.add("context");
      return context;
    });
  }

  /** The size that the server states now, if it states one. An admin may have raised it. */
  restateContext(signal: AbortSignal): Promise<ContextSize | undefined> {
    return this.#inTurn(async () => {
      if (this.#isRestated || this.#tried.has("context")) return undefined;
      const context = (await this.#publishedContext(signal)) ?? (await this.#statement.loadedContext(signal));
      if (context) await this.remember({ context });
      this.#isRestated = true;
      return context;
    });
  }

  async mayDropTools(signal: AbortSignal, afresh = false): Promise<boolean> {
    const known = this.known.may_drop_tools;
    if (known || (known === false && !afresh)) return known;
    const may_drop_tools = await this.#statement.mayDropTools(signal);
    if (may_drop_tools !== undefined && may_drop_tools !== known) await this.remember({ may_drop_tools });
    return may_drop_tools ?? false;
  }

  remember(found: Findings): Promise<void> {
    this.#findings = { ...this.#findings, ...found };
    return this.#record.add(found);
  }

  async #tryOnce<Kind extends Ability>(kind: Kind, trials: Trials): Promise<Abilities[Kind]> {
    const known: Partial<Abilities> = this.known;
    const tried = this.#tried.has(kind) ? known[kind] : undefined;
    if (tried !== undefined) return tried;
    const ways: { [Each in Ability]: () => Promise<Abilities[Each]> } = {
      tools: () => this.#toolUse(trials),
      schema: () => trials.schema(),
      images: () => trials.images(),
      context: () => this.#contextSize(trials),
    };
    const found = await ways[kind]();
    await this.remember({ [kind]: found });
    this.#tried.add(kind);
    return found;
  }

  async #toolUse(trials: Trials): Promise<Abilities["tools"]> {
    const found = await trials.tools(() => this.#tryOnce("schema", trials));
    await this.remember({ tools_at: Date.now(), may_drop_tools: await this.#statement.mayDropTools(trials.signal) });
    return found;
  }

  async #publishedContext(signal: AbortSignal): Promise<ContextSize | undefined> {
    const listed = await this.#statement.listedContext(signal);
    // A seller's figure holds only at its own address. Elsewhere a server may be set to less.
    const tokens = listed ?? (await findKnownModel(this.#endpoint.baseUrl, this.#model))?.contextWindow;
    return tokens === undefined ? undefined : { tokens, cuts: false };
  }

  async #contextSize(trials: Trials): Promise<ContextSize> {
    const published = await this.#publishedContext(trials.signal);
    if (published) return published;
    await trials.load();
    return (await this.#statement.loadedContext(trials.signal)) ?? trials.context(CONTEXT_TRIAL_TOKENS);
  }
}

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
class ServerStatement {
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
