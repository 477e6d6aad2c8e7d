import { z } from "zod";
import type { ToolDescription } from "../../shared/app/capabilities.ts";
import type { Abilities, ContextSize } from "../../shared/models/provider.ts";
import { StageFailure } from "../../shared/run/run-error.ts";
import { abilityOf, freshAbilityOf } from "./abilities.ts";
import type { Agent, Journal } from "./agent.ts";
import { contextFor, type Fitted, fit, isUndercounted, roomIn, sizeOf, wouldBeCut } from "./context-window.ts";
import { countedSchema } from "./metering.ts";
import type { Message, ModelReply, Prompt } from "./models/conversation.ts";
import type { Model } from "./models/model.ts";
import { ADVICE, ModelFault } from "./models/model-fault.ts";
import { shapeOf } from "./models/schemas.ts";
import { READ_TOOL } from "./paged-texts.ts";

/** What a conversation has shown of its server, so that each thing is found out and reported once. */
export const quirksSchema = z.object({
  refused: z.array(z.string()),
  /** The trace has said that the token counts are estimates. */
  warned: z.boolean(),
  /** The other notices that the trace has had. */
  told: z.array(z.string()).optional(),
  /** A limit on output that the server refused as beyond its own. So its own holds a reply to less. */
  tooMany: z.number().optional(),
  /** The size of the prompt that left no room for that. A shorter one leaves the reply more. */
  tooManyFrom: z.number().optional(),
  /** A reply has needed more than the usual reservation. */
  long: z.boolean().optional(),
  counted: countedSchema.optional(),
  /** A prompt has proved too long, so the next ones are kept to this estimated size. */
  room: z.number().optional(),
  /** How many times lower than the estimate the server counted the last prompt. */
  thrift: z.number().optional(),
  /** The tools were described in the prompt. */
  prompted: z.boolean().optional(),
  /** The first model was down, so the second goes on. */
  onFallback: z.boolean().optional(),
});
type Quirks = z.output<typeof quirksSchema>;

export const NO_QUIRKS: Quirks = { refused: [], warned: false };

const RAISE_CONTEXT = "Raise the context size on its server (in Ollama, with OLLAMA_CONTEXT_LENGTH).";
const NOTICES = {
  prompted: "This model's server has no tool calls, so the tools are described in the prompt and called in JSON.",
  none: "This model cannot call tools, so it answers without them.",
  pagedOut: "To keep within the model's context, older tool results were put aside. It can read them again.",
  paged: "A tool result is too long for the model's context. It was shown the start, and can read on page by page.",
  forgotten: "This chat is longer than the model's context, so the model no longer sees how it began.",
};

export interface Turn {
  agent: Agent<unknown>;
  journal: Journal;
  messages: Message[];
  quirks: Quirks;
}

export interface Prepared extends Fitted {
  tools: Abilities["tools"];
  /** The model's context size, if that is known. */
  context: number | null;
  notices: string[];
}

/** The conversation in a form that this model can take in whole: with its tools, its pictures, and within its context. */
export async function promptFor(turn: Turn, model: Model): Promise<Prepared> {
  const { agent, messages, quirks } = turn;
  await requireImages(turn, model);
  const tools = await toolUse(turn, model);
  const isRefused = tools === "none" && quirks.refused.includes("tools");
  if (isRefused && agent.needsTools) throw withoutTools(model);
  const native = { system: agent.system, messages, tools: isRefused ? [] : agent.tools.map(described) };
  const fitted = await withinContext(turn, model, tools === "prompted" ? withoutNativeTools(turn) : native);
  const { prompt } = fitted;
  // Making room may have given it something to read.
  if (prompt.toolsInPrompt && !mentions(prompt, READ_TOOL))
    fitted.prompt = { ...prompt, tools: prompt.tools.filter(({ name }) => name !== READ_TOOL) };
  const notices = [
    tools === "prompted" && agent.needsTools && NOTICES.prompted,
    tools === "none" && !agent.needsTools && NOTICES.none,
    fitted.pagedOut > 0 && NOTICES.pagedOut,
    fitted.isPaged && NOTICES.paged,
    fitted.forgotten > 0 && NOTICES.forgotten,
  ].filter((text) => text !== false);
  return { ...fitted, tools, context: model.abilities.known.context?.tokens ?? null, notices };
}

/**
 * Whether a reply was written without sight of the tools, and must be asked for in another way. A model that failed
 * its trial is given the one chance: it goes on only if it makes a call.
 */
export async function wasBlind(turn: Turn, model: Model, sent: Prepared, reply: ModelReply): Promise<boolean> {
  const { agent, journal, messages } = turn;
  if (sent.tools === "prompted" || sent.prompt.tools.length === 0) return false;
  if (reply.message.calls.length > 0) {
    if (sent.tools === "none") await model.abilities.remember({ tools: "native" });
    return false;
  }
  if (sent.tools === "none" && agent.needsTools) throw withoutTools(model);
  const hasCalled = messages.slice(agent.messages.length).some(({ role }) => role === "tool");
  if (hasCalled || sent.tools === "none" || !(agent.needsTools || agent.wantsTools)) return false;
  // Where a model is free, another server may have been started at the same address.
  const isInDoubt =
    (reply.tokens && isUndercounted(sent.prompt, reply.tokens)) ||
    (await model.abilities.mayDropTools(journal.signal, !model.price?.input_usd));
  return isInDoubt && (await freshAbilityOf(model, journal, "tools")) !== "native";
}

export function inputCut(model: Model, context: number, size: number): ModelFault {
  const sizes = `reads only ${context.toLocaleString("en")} tokens, reply included, and the input alone is about ${size.toLocaleString("en")}`;
  const reason = `The input is too long, and would be cut: the server of ${model.name} ${sizes}. ${RAISE_CONTEXT}`;
  return new ModelFault({ kind: "too_long" }, reason, ADVICE.tooLong.stage);
}

async function toolUse({ agent, journal, quirks }: Turn, model: Model): Promise<Abilities["tools"]> {
  if (agent.tools.length === 0) return "native";
  const isRefused = quirks.refused.includes("tools");
  const isWorthTrying =
    isRefused ||
    agent.needsTools ||
    agent.wantsTools ||
    model.abilities.known.tools !== undefined ||
    (await model.abilities.mayDropTools(journal.signal));
  if (!isWorthTrying) return "native";
  const known = await abilityOf(model, journal, "tools");
  const isInDoubt = known === "native" ? isRefused : known === "none" && agent.needsTools;
  const found = isInDoubt ? await freshAbilityOf(model, journal, "tools") : known;
  // A server that takes the trial's tool may still refuse one of these.
  return found === "native" && isRefused ? "prompted" : found;
}

/** Work that has no use for a tool is asked for with no word of them, which a small model does far better. */
function withoutNativeTools({ agent, messages }: Turn): Prompt {
  const { answerForm: form, system } = agent;
  if (agent.needsTools || agent.wantsTools || messages.some(({ role }) => role === "tool")) {
    const tools = agent.tools
      .filter(({ isSpare, usefulAfter = "" }) => !isSpare && mentions({ system, messages }, usefulAfter))
      .map(described);
    return { system: form?.system ?? system, messages, tools, toolsInPrompt: true, answer: form };
  }
  if (!form?.schema) return { system, messages, tools: [] };
  const { schema, question } = form;
  const asking = messages.map((message, index): Message => {
    if (message.role !== "user") return message;
    const text = index === 0 ? `${message.text}\n\n${question}` : message.text;
    return { ...message, text, replySchema: shapeOf(message.replySchema ?? schema) };
  });
  return { system: form.system, messages: asking, tools: [] };
}

function mentions({ system, messages }: Pick<Prompt, "system" | "messages">, words: string): boolean {
  return system.includes(words) || messages.some(({ text }) => text.includes(words));
}

function described({ name, description, parameters }: ToolDescription): ToolDescription {
  return { name, description, parameters };
}

function withoutTools({ name }: Model): StageFailure {
  const reason = `${name} cannot call tools, and this work needs them. In a test it made no call, even with the tool described in its prompt.`;
  return new StageFailure("model_error", `${reason} ${ADVICE.otherModel.stage}`);
}

/** Some servers leave a picture out without a word, and the model then describes what it never saw. */
async function requireImages({ journal, messages }: Turn, model: Model): Promise<void> {
  if (!messages.some((message) => message.role === "user" && message.images?.length)) return;
  if ((await abilityOf(model, journal, "images")) || (await freshAbilityOf(model, journal, "images"))) return;
  throw new ModelFault({ kind: "lasting" }, `${model.name} cannot read images.`, ADVICE.otherModel.stage);
}

async function requireLeastContext(
  { agent, journal }: Turn,
  model: Model,
  known: ContextSize | undefined,
): Promise<void> {
  const { leastContext = 0 } = agent;
  if ((known?.tokens ?? Infinity) >= leastContext) return;
  const { tokens } = await freshAbilityOf(model, journal, "context");
  if (!tokens || tokens >= leastContext) return;
  const reason = `The input is too long for ${model.name}, whose context is ${tokens.toLocaleString("en")} tokens. ${RAISE_CONTEXT}`;
  throw new ModelFault({ kind: "too_long" }, reason, ADVICE.tooLong.stage);
}

async function withinContext(turn: Turn, model: Model, prompt: Prompt): Promise<Fitted> {
  const { agent, journal, quirks } = turn;
  const whole = { prompt, size: sizeOf(prompt) };
  function fitTo(context: ContextSize | undefined): Fitted {
    // A server that refuses a long prompt can be trusted to say when the estimate has been stretched too far.
    const stretch = context?.cuts ? 1 : (quirks.thrift ?? 1);
    const room = context?.tokens ? roomIn(context.tokens, agent.maxOutputTokens) * stretch : Infinity;
    return fit(whole, Math.min(room, quirks.room ?? Infinity), agent);
  }
  const known = await contextFor(model, journal, whole.size);
  await requireLeastContext(turn, model, known);
  const fitted = fitTo(known);
  if (!known?.cuts || !known.tokens || !wouldBeCut(fitted, known.tokens)) return fitted;
  const fresh = await freshAbilityOf(model, journal, "context");
  const refitted = fitTo(fresh);
  if (fresh.cuts && fresh.tokens && wouldBeCut(refitted, fresh.tokens))
    throw inputCut(model, fresh.tokens, refitted.size);
  return refitted;
}
