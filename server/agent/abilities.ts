import type { Abilities, ContextSize } from "../../shared/models/provider.ts";
import { StageFailure } from "../../shared/run/run-error.ts";
import type { Journal } from "./agent.ts";
import { meteredReply, quoteReply } from "./metering.ts";
import type { ModelReply, ModelRequest } from "./models/conversation.ts";
import type { Model } from "./models/model.ts";
import type { Ability } from "./models/model-abilities.ts";
import { Trials } from "./models/trials.ts";

/** A local model on a processor may take minutes over the longest trial. */
const PATIENCE_MINUTES = 10;

/** What is remembered, or else what a trial shows. The work that needs a trial pays for it, but not with its time. */
export async function abilityOf<Kind extends Ability>(
  model: Model,
  journal: Journal,
  kind: Kind,
): Promise<Abilities[Kind]> {
  const known: Partial<Abilities> = model.abilities.known;
  return known[kind] ?? freshAbilityOf(model, journal, kind);
}

export function freshAbilityOf<Kind extends Ability>(
  model: Model,
  journal: Journal,
  kind: Kind,
): Promise<Abilities[Kind]> {
  return trying(model, journal, (trials) => model.abilities.findAfresh(kind, trials));
}

export function measureContext(model: Model, journal: Journal, size: number, afresh: boolean): Promise<ContextSize> {
  return trying(model, journal, (trials) => model.abilities.measureContext(size, afresh, trials));
}

async function trying<T>(model: Model, journal: Journal, find: (trials: Trials) => Promise<T>): Promise<T> {
  const late = AbortSignal.timeout(PATIENCE_MINUTES * 60_000);
  const trials = new Trials((request) => paidReply(model, journal, request), AbortSignal.any([journal.signal, late]));
  try {
    return await (journal.untimed ? journal.untimed(() => find(trials)) : find(trials));
  } catch (error) {
    if (!late.aborted) throw error;
    const reason = `${model.name} did not answer a test of what it can do in ${PATIENCE_MINUTES} minutes.`;
    throw new StageFailure("model_error", `${reason} Check its server with Test connection in Settings → Models.`);
  }
}

async function paidReply(model: Model, journal: Journal, request: ModelRequest): Promise<ModelReply> {
  const quote = quoteReply(model, request, request.maxOutputTokens ?? 0, undefined);
  const reservation = await journal.reserve(quote);
  const limited = { ...request, maxOutputTokens: reservation?.outputTokens ?? request.maxOutputTokens };
  const { reply, unpaid } = await meteredReply(model, limited, { budget: journal, quote, reservation });
  if (unpaid) await journal.charge(unpaid);
  // What a budget cut short says nothing of the model.
  if (reservation && reply.ending === "cut_off" && reservation.outputTokens < quote.output.most) {
    throw new StageFailure("budget_exceeded", reservation.shortfall);
  }
  return reply;
}
