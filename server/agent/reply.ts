import { z } from "zod";
import { estimatedUsage } from "../../shared/models/quote.ts";
import type { TraceEntry } from "../../shared/run/events.ts";
import { StageFailure } from "../../shared/run/run-error.ts";
import type { Usage } from "../../shared/run/usage.ts";
import { assistantMessageSchema, type Message, type ModelReply } from "../models/conversation.ts";
import type { Model } from "../models/model.ts";
import { ModelFault } from "../models/model-fault.ts";
import type { Agent, Journal } from "./agent.ts";
import { withRetries } from "./attempts.ts";
import { payFor, type Reservation } from "./budget.ts";
import { LiveReply } from "./live-reply.ts";
import { countAfter, countedSchema, estimateTokens, meter, quoteReply, textOf } from "./metering.ts";
import { shorten } from "./shorten.ts";

/**
 * The output that is reserved when the stage sets no limit. Few replies need more than `usual`, and reserving `longest`
 * for each would keep calls from running side by side.
 */
const RESERVED_OUTPUT = { usual: 16_384, longest: 128_000 };

/** What the conversation has shown of the server, so that each thing is found out and reported once. */
const quirksSchema = z.object({
  refused: z.array(z.string()),
  warned: z.boolean(),
  /** A limit on output that the server refused as beyond its own. So its own holds a reply to less. */
  tooMany: z.number().optional(),
  /** A reply has needed more than the usual reservation. */
  long: z.boolean().optional(),
  counted: countedSchema.optional(),
});
type Quirks = z.output<typeof quirksSchema>;
export const NO_QUIRKS: Quirks = { refused: [], warned: false };

const replySchema = z.object({
  message: assistantMessageSchema,
  ending: z.enum(["finished", "cut_off", "declined"]),
  quirks: quirksSchema,
  /** Of a reply that the budget cut off: what to tell the user. */
  shortfall: z.string().optional(),
});
type Reply = z.output<typeof replySchema>;

interface Turn {
  agent: Agent<unknown>;
  journal: Journal;
  messages: Message[];
  quirks: Quirks;
}

/** The model's next whole reply. One that was cut off is journaled too, since it was paid for, and asked for again. */
export async function nextReply(turn: Turn, step: string): Promise<Reply> {
  const { journal } = turn;
  let reply = await journal.step(step, replySchema, () => requestReply(turn));
  if (reply.quirks.long && !turn.quirks.long) {
    const longer = { ...turn, quirks: reply.quirks };
    reply = await journal.step(`${step}-longer`, replySchema, () => requestReply(longer));
  }
  if (reply.ending === "cut_off" && !reply.shortfall) {
    const again = { ...turn, quirks: reply.quirks };
    reply = await journal.step(`${step}-again`, replySchema, () => requestReply(again));
  }
  if (reply.shortfall) throw new StageFailure("budget_exceeded", reply.shortfall);
  switch (reply.ending) {
    case "finished":
      return reply;
    case "cut_off": {
      const advice = "Raise the limit on output tokens or the server's context size, or ask for less at a time.";
      throw new StageFailure("model_error", `The model's reply was cut off at its length limit, twice. ${advice}`);
    }
    case "declined": {
      const said = shorten(reply.message.text) || "its provider's content filter stopped it";
      throw new StageFailure("model_error", `The model declined to answer (${said}). Reword the goal or the input.`);
    }
  }
}

interface ReplyStep {
  value: Reply;
  trace: TraceEntry[];
  usage?: Usage;
}

function requestReply(turn: Turn): Promise<ReplyStep> {
  // What one try finds out holds for the next.
  const quirks = { ...turn.quirks };
  return withRetries(turn.journal, quirks.refused, async (refused) => {
    quirks.refused = refused;
    return tryReply({ ...turn, quirks }, await turn.agent.model());
  });
}

/** One request, reserved before it is sent and paid for however it ends. */
async function tryReply(turn: Turn, model: Model): Promise<ReplyStep> {
  const { agent, journal, messages, quirks } = turn;
  const { system, needsTools, temperature } = agent;
  const tools = agent.tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
  const prompt = { system, messages, tools };
  const wanted = agent.maxOutputTokens ?? RESERVED_OUTPUT[quirks.long ? "longest" : "usual"];
  const quote = quoteReply(model, prompt, wanted, quirks.counted);
  const reservation = await journal.reserve(quote);
  const imposed = imposedLimit(turn, model, reservation);
  const live = new LiveReply((entry) => journal.trace(entry), agent.answerIn);
  let characters = 0;
  const written = (): number => Math.min(estimateTokens(characters), reservation?.outputTokens ?? Infinity);
  const started = performance.now();

  let reply: ModelReply;
  const isSent = !journal.signal.aborted;
  try {
    reply = await model.reply({
      ...{ ...prompt, needsTools, temperature, refused: quirks.refused, signal: journal.signal },
      maxOutputTokens: imposed ?? agent.maxOutputTokens,
      onDelta(delta): void {
        characters += delta.text.length + delta.reasoning.length;
        live.add(delta);
      },
      onArguments(part): void {
        characters += part.length;
      },
    });
  } catch (error) {
    const isBilled = characters > 0 || (error instanceof ModelFault ? error.mayBeBilled : isSent);
    await payFor(journal, reservation, isBilled ? estimatedUsage(quote, written()) : undefined);
    journal.signal.throwIfAborted();
    live.discard();
    if (!(error instanceof ModelFault)) throw error;
    const { kind } = error.fault;
    if (
      imposed !== undefined &&
      agent.maxOutputTokens === undefined &&
      (kind === "output_limit" || kind === "too_long")
    ) {
      quirks.tooMany = imposed;
      return tryReply(turn, model);
    }
    if (imposed !== undefined && kind === "lasting" && error.reason.includes("max_completion_tokens")) {
      const advice = "A budget can hold only on a server that takes a limit on output tokens. Choose another model.";
      throw new StageFailure("model_error", `${error.reason} ${advice}`);
    }
    throw kind === "too_long" ? namingLargestInput(error, turn) : error;
  }

  const { message, ending, tokens } = reply;
  characters = Math.max(characters, textOf(message).length);
  const { usage, warning } = meter(prompt, quote, reply, written());
  await reservation?.settle(usage);

  const duration_ms = Math.round(performance.now() - started);
  const trace: TraceEntry[] = [{ kind: "reply", ...live.read(message.text), model: model.name, usage, duration_ms }];
  if (warning && !quirks.warned) trace.push({ kind: "notice", level: "warning", text: warning });
  const value: Reply = { message, ending, quirks: { ...quirks, warned: quirks.warned || warning !== undefined } };
  if (ending === "finished") value.quirks.counted = countAfter(prompt, reply);
  if (ending === "cut_off") {
    trace.push({ kind: "notice", level: "warning", text: "That reply was cut off, so it is not used." });
    // Well short of the limit, it was the server's context that ran out.
    const metLimit = imposed !== undefined && (tokens?.output ?? imposed) >= imposed * 0.9;
    if (metLimit && imposed < wanted) value.shortfall = reservation?.shortfall;
    else if (metLimit) value.quirks.long = true;
  }
  return { value, trace, usage: reservation ? undefined : usage };
}

/** The limit that must be sent to keep a reply within its reservation, unless another limit already does that. */
function imposedLimit({ agent, quirks }: Turn, model: Model, reservation: Reservation | undefined): number | undefined {
  if (!reservation || !model.price?.output_usd) return undefined;
  const { outputTokens } = reservation;
  return outputTokens < Math.min(agent.maxOutputTokens ?? Infinity, quirks.tooMany ?? Infinity)
    ? outputTokens
    : undefined;
}

function namingLargestInput(fault: ModelFault, { agent, messages }: Turn): StageFailure {
  const results = messages.flatMap((message) =>
    message.role === "tool" ? [{ name: `a result of ${message.call.name}`, length: message.text.length }] : [],
  );
  const [largest] = [...agent.inputs, ...results].sort((a, b) => b.length - a.length);
  const culprit =
    largest && `The largest part is ${largest.name}, at ${largest.length.toLocaleString("en")} characters.`;
  return new StageFailure("model_error", [fault.reason, culprit, fault.advice].filter(Boolean).join(" "));
}
