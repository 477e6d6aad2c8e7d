import { z } from "zod";
import { ownPriceSchema } from "../../../shared/models/price.ts";
import {
  type Abilities,
  abilitiesSchema,
  type Connection,
  connectionSchema,
  providerInputSchema,
  providerSchema,
} from "../../../shared/models/provider.ts";
import type { AuditDetail } from "../../../shared/team/audit.ts";
import {
  type Ability,
  listModels,
  type Model,
  ModelClient,
  ModelFault,
  openModel,
  pickModel,
  Trials,
} from "../../agent/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { adminRoute, byId, memberRoute, router } from "../../platform/rpc/index.ts";
import { audited } from "../audit/index.ts";
import {
  findOwnPrice,
  listPrices,
  modelChoices,
  modelChoicesSchema,
  priceInUseSchema,
  pricesInUse,
  removePrice,
  setPrice,
} from "./models.ts";
import {
  chooseDefault,
  findingsRecord,
  keyFor,
  listProviders,
  loadFindings,
  loadProviders,
  type ModelServices,
  removeProvider,
  saveProvider,
} from "./providers.ts";

/** A local server may first have to load the model. */
const PATIENCE_SECONDS = 90;
const TRIALS_SECONDS = 180;

const testResultSchema = z.object({
  ok: z.boolean(),
  message: z.string(),
  models: z.array(z.string()).describe("What the server lists, even if the test then failed"),
  model: z.string().nullable().describe("The model that answered"),
  abilities: abilitiesSchema
    .partial()
    .nullable()
    .describe("What that model can do. A key is missing when its trial could not be finished"),
});
type TestResult = z.output<typeof testResultSchema>;

/** Lists the server's models and has one begin a reply, since many servers list without checking the key. */
async function testConnection(
  services: ModelServices,
  connection: Connection,
  hungUp: AbortSignal,
): Promise<TestResult> {
  const apiKey = keyFor(connection, await loadProviders(services));
  const endpoint = { name: "The server", baseUrl: connection.base_url, protocol: connection.protocol, apiKey };
  const client = new ModelClient(endpoint);
  const signal = AbortSignal.any([hungUp, AbortSignal.timeout(PATIENCE_SECONDS * 1000)]);
  let models: string[] = [];
  const failed = (message: string): TestResult => ({ ok: false, message, models, model: null, abilities: null });
  try {
    const listed = await listModels(client, endpoint, signal).catch((error: unknown) => {
      // A key may be good for a named model and not for the list.
      if (connection.model && error instanceof ModelFault) return null;
      throw error;
    });
    models = listed ?? [];
    const model = connection.model ?? pickModel(listed);
    if (!model) return failed("The server answers, but lists no model to chat with. Download or load one there.");
    const [findings] = await loadFindings(services.db, endpoint, model);
    const tried = openModel(client, endpoint, model, null, findingsRecord(services.db, endpoint, model, findings));
    await firstWords(tried, signal);
    const abilities = await tryAbilities(tried, hungUp);
    return { ok: true, message: `Connected. ${model} answered.`, models, model, abilities };
  } catch (error) {
    if (signal.aborted) return failed(`The server did not answer within ${PATIENCE_SECONDS} seconds.`);
    if (error instanceof ModelFault) return failed(error.message.replaceAll(" in Settings → Models", ""));
    throw error;
  }
}

/** The context comes last, since its trial may be the slowest. One that is left undone is made when it is first needed. */
async function tryAbilities(model: Model, hungUp: AbortSignal): Promise<Partial<Abilities>> {
  const trials = new Trials(model.reply, AbortSignal.any([hungUp, AbortSignal.timeout(TRIALS_SECONDS * 1000)]));
  const find = <Kind extends Ability>(kind: Kind): Promise<Abilities[Kind] | undefined> =>
    model.abilities.findAfresh(kind, trials).catch((error: unknown) => {
      if (error instanceof ModelFault || trials.signal.aborted) return undefined;
      throw error;
    });
  return {
    tools: await find("tools"),
    schema: await find("schema"),
    images: await find("images"),
    context: await find("context"),
  };
}

async function firstWords(model: Model, signal: AbortSignal): Promise<void> {
  const heard = new AbortController();
  const reply = model.reply({
    system: "This is a connection test.",
    messages: [{ role: "user", text: "Reply with the word OK." }],
    tools: [],
    refused: ["stream_options", "reasoning", "include"],
    signal: AbortSignal.any([signal, heard.signal]),
    onDelta({ text, reasoning }): void {
      if (text || reasoning) heard.abort();
    },
  });
  await reply.catch((error: unknown) => {
    if (!heard.signal.aborted) throw error;
  });
}

async function providerFacts(services: ModelServices, id: string | undefined): Promise<AuditDetail | undefined> {
  const provider = (await loadProviders(services)).find((each) => each.id === id);
  return provider && { name: provider.name, host: new URL(provider.baseUrl).host, model: provider.model };
}

export const modelsRouter = router({
  status: memberRoute("GET", "/api/models/status", "See whether a model is set up", { token: ["read", "any"] })
    .output(z.object({ configured: z.boolean() }))
    .query(async ({ ctx }) => ({ configured: (await loadProviders(ctx)).length > 0 })),

  choices: memberRoute("GET", "/api/models", "List the providers and models that a stage may name", {
    token: ["read", "any"],
  })
    .output(modelChoicesSchema)
    .query(({ ctx }) => modelChoices(ctx)),

  providers: adminRoute("GET", "/api/models/providers", "List the providers")
    .output(z.array(providerSchema))
    .query(({ ctx }) => listProviders(ctx)),

  saveProvider: adminRoute("POST", "/api/models/providers", "Add a provider, or change the one with `id`")
    .input(providerInputSchema)
    .output(byId)
    .mutation(async ({ ctx, input }) => {
      // Only the host, since some gateways take a key in the path.
      const detail = { name: input.name, host: new URL(input.base_url).host, model: input.model };
      const settings = (db: Db): Promise<AuditDetail | undefined> => providerFacts({ ...ctx, db }, input.id);
      const saved = await audited(
        ctx.db,
        { actor: ctx.actor, action: "settings.provider_saved", detail, settings },
        (db) => saveProvider({ ...ctx, db }, input),
      );
      await ctx.skills.changed();
      return saved;
    }),

  removeProvider: adminRoute("DELETE", "/api/models/providers/:id", "Remove a provider and its key")
    .input(byId)
    .output(z.void())
    .mutation(async ({ ctx, input }) => {
      const { db, actor, skills } = ctx;
      const detail = { ...input, ...(await providerFacts(ctx, input.id)) };
      await audited(db, { actor, action: "settings.provider_removed", detail }, (trx) => removeProvider(trx, input.id));
      await skills.changed();
    }),

  setDefault: adminRoute("POST", "/api/models/providers/:id/default", "Make a provider the default")
    .input(byId)
    .output(z.array(providerSchema))
    .mutation(async ({ ctx, input }) => {
      const settings = async (db: Db): Promise<AuditDetail> => ({
        provider: (await loadProviders({ ...ctx, db }))[0]?.name,
      });
      await audited(
        ctx.db,
        { actor: ctx.actor, action: "settings.default_provider_chosen", detail: input, settings },
        (trx) => chooseDefault(trx, input.id),
      );
      return listProviders(ctx);
    }),

  test: adminRoute("POST", "/api/models/test", "Test a connection and list its models")
    .input(connectionSchema)
    .output(testResultSchema)
    .mutation(({ ctx, input }) => testConnection(ctx, input, ctx.http.signal)),

  prices: adminRoute("GET", "/api/models/prices", "List admins' own prices, in dollars per million tokens")
    .output(z.array(ownPriceSchema))
    .query(({ ctx }) => listPrices(ctx.db)),

  pricesInUse: adminRoute("GET", "/api/models/prices/in-use", "List the models in use, with their prices")
    .output(z.array(priceInUseSchema))
    .query(({ ctx }) => pricesInUse(ctx)),

  setPrice: adminRoute("PUT", "/api/models/prices", "Set a model's price")
    .input(ownPriceSchema)
    .output(ownPriceSchema)
    .mutation(({ ctx: { db, actor }, input }) =>
      audited(
        db,
        { actor, action: "settings.price_set", detail: input, settings: (trx) => findOwnPrice(trx, input.model) },
        (trx) => setPrice(trx, input),
      ),
    ),

  removePrice: adminRoute("DELETE", "/api/models/prices", "Remove a model's price")
    .input(ownPriceSchema.pick({ model: true }))
    .output(z.void())
    .mutation(({ ctx: { db, actor }, input }) =>
      audited(
        db,
        { actor, action: "settings.price_removed", detail: input, settings: (trx) => findOwnPrice(trx, input.model) },
        (trx) => removePrice(trx, input.model),
      ),
    ),
});
