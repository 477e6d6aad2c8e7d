import { z } from "zod";
import { type Connection, type Abilities, abilitiesSchema } from "../../../shared/models/provider.ts";
import { type Model, openModel, type Ability, ModelFault, listModels, pickModel, Trials, ModelClient } from "../../agent/index.ts";
import { findingsRecord, keyFor, loadFindings, loadProviders, type ModelServices } from "./providers.ts";

/** A local server may first have to load the model. */
const PATIENCE_SECONDS = 90;
const TRIALS_SECONDS = 180;

export const testResultSchema = z.object({
  ok: z.boolean(),
  message: z.string(),
  models: z.array(z.string()).describe("What the server lists, even if the test then failed"),
  model: z.string().nullable().describe("The model that answered"),
  abilities: abilitiesSchema
    .partial()
    .nullable()
    .describe("What that model can do. A key is missing when its trial could not be finished"),
});
export type TestResult = z.output<typeof testResultSchema>;

/** Lists the server's models and has one begin a reply, since many servers list without checking the key. */
export async function testConnection(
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
