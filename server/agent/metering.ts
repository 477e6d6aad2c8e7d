import { imageSize } from "image-size";
import { z } from "zod";
import { estimatedUsage, type Quote, tokenCost, unpricedModel } from "../../shared/models/price.ts";
import type { Usage } from "../../shared/run/usage.ts";
import { type Budget, payFor, type Reservation } from "../kernel/index.ts";
import { asRead } from "./models/adapters/prompted-tools.ts";
import {
  type Attachment,
  type Message,
  type ModelReply,
  type ModelRequest,
  type Prompt,
  splitThinking,
} from "./models/conversation.ts";
import type { Model } from "./models/model.ts";
import { ModelFault } from "./models/model-fault.ts";

const CHARACTERS_PER_TOKEN = 4;
const PLAIN_WORD = /(?: |(?<![A-Za-z\d]))[A-Z]?[a-z]{2,20}(?![A-Za-z\d])/g;
/** What a server's chat template may add: around a message or a call, and to explain how tools are called. */
const FRAME_TOKENS = { message: 16, tools: 600 };
/** Servers scale a picture into this range, at a token for a patch of 28 pixels or more. */
const IMAGE_TOKENS = { likely: 1000, small: 4096, large: 16_384, patch: 28 };
/** This model counts a picture in dearer units: 2,833 tokens, and 5,667 for each of up to 8 tiles. */
const GPT_4O_MINI_IMAGE_TOKENS = 48_169;
/** The Responses API takes no lower limit. */
const FEWEST_OUTPUT_TOKENS = 16;

/** A server's own count of the start of a conversation: the system message, the tools and so many messages. */
export const countedSchema = z.object({ origin: z.string(), messages: z.number(), tokens: z.number() });
type Counted = z.output<typeof countedSchema>;

export function quoteReply(model: Model, prompt: Prompt, mostOutput: number, counted: Counted | undefined): Quote {
  const { system, messages, tools } = asRead(prompt);
  const known = counted?.origin === model.origin && !prompt.toolsInPrompt ? counted : undefined;
  const rest = messages.slice(known?.messages ?? 0);
  const definitions = tools.length > 0 ? JSON.stringify(tools) : "";
  const opening =
    mostTextTokens(system + definitions) + 2 * FRAME_TOKENS.message + (definitions ? FRAME_TOKENS.tools : 0);
  const images = rest.flatMap(imagesOf);
  return {
    unpriced: model.price ? undefined : unpricedModel(model.name),
    price: model.price,
    input: {
      likely:
        (known?.tokens ?? estimateTokens(system.length + definitions.length)) +
        estimateTokens(sum(rest.map((message) => textOf(message).length))) +
        images.length * IMAGE_TOKENS.likely,
      most:
        (known?.tokens ?? opening) +
        sum(rest.map(mostTokens)) +
        sum(images.map((image) => mostImageTokens(image, model.name))),
    },
    fees: { likely: 0, most: 0 },
    output: { least: Math.min(FEWEST_OUTPUT_TOKENS, mostOutput), most: mostOutput },
  };
}

/** A reply goes back as its own tokens, reasoning included, in the frames of a message and its calls. */
export function countAfter({ messages }: Prompt, { message, tokens }: ModelReply): Counted | undefined {
  if (!tokens) return undefined;
  const frames = sum(message.calls.map(({ id }) => FRAME_TOKENS.message + bytesOf(id))) + FRAME_TOKENS.message;
  return { origin: message.origin, messages: messages.length + 1, tokens: tokens.input + tokens.output + frames };
}

interface MeteredReply {
  reply: ModelReply;
  usage: Usage;
  duration_ms: number;
  /** The same usage, where no reservation has taken it. The caller must still charge it. */
  unpaid: Usage | undefined;
}

/** Makes one request, and settles its reservation however it ends. One that fails is charged what it may have cost. */
export async function meteredReply(
  model: Model,
  request: ModelRequest,
  { budget, quote, reservation }: { budget: Budget; quote: Quote; reservation: Reservation | undefined },
): Promise<MeteredReply> {
  let characters = 0;
  const written = (): number => Math.min(estimateTokens(characters), reservation?.outputTokens ?? Infinity);
  const isSent = !request.signal.aborted;
  const started = performance.now();
  let reply: ModelReply;
  try {
    reply = await model.reply({
      ...request,
      onDelta(delta): void {
        characters += delta.text.length + delta.reasoning.length;
        request.onDelta(delta);
      },
      onArguments(part): void {
        characters += part.length;
        request.onArguments?.(part);
      },
    });
  } catch (error) {
    const isBilled = characters > 0 || (error instanceof ModelFault ? error.mayBeBilled : isSent);
    await payFor(budget, reservation, isBilled ? estimatedUsage(quote, written()) : undefined);
    throw error;
  }
  const duration_ms = Math.round(performance.now() - started);
  characters = Math.max(characters, textOf(reply.message).length);
  const usage = meter(quote, reply, written());
  await reservation?.settle(usage);
  return { reply, usage, duration_ms, unpaid: reservation ? undefined : usage };
}

/** `written` is the estimate of the reply's tokens, for a server that reports none. */
function meter(quote: Quote, reply: ModelReply, written: number): Usage {
  const { input, output } = reply.tokens ?? { input: quote.input.likely, output: written };
  return {
    input_tokens: input,
    output_tokens: output,
    cost_usd: quote.price && tokenCost(quote.price, input, output, reply.tokens),
  };
}

export function estimateTokens(characters: number): number {
  return Math.ceil(characters / CHARACTERS_PER_TOKEN);
}

export function textOf(message: Message): string {
  if (message.role !== "assistant") return message.text;
  return splitThinking(message.text).text + message.calls.map((call) => call.arguments).join("");
}

/**
 * No token is shorter than a byte, whatever the tokenizer. A plain word that can be pronounced, with the space before
 * it, takes at most a token for two characters. The tokenizers of GPT-2, SmolLM2 and XLM-RoBERTa stayed 15% or
 * more below this on nine languages, code, base64 and made-up words.
 */
function mostTextTokens(text: string): number {
  let most = bytesOf(text);
  for (const [word] of text.matchAll(PLAIN_WORD)) {
    if (/[aeiouy]/i.test(word) && !/[^aeiouy ]{4}/i.test(word)) most -= Math.floor(word.length / 2);
  }
  return most;
}

function mostTokens(message: Message): number {
  const text = FRAME_TOKENS.message + mostTextTokens(message.text);
  switch (message.role) {
    case "user":
      return text + (message.replySchema ? bytesOf(JSON.stringify(message.replySchema)) : 0);
    case "assistant":
      return text + bytesOf(JSON.stringify([message.calls, message.extras]));
    case "tool":
      return text + bytesOf(message.call.id + message.call.name);
  }
}

function mostImageTokens({ bytes }: Attachment, model: string): number {
  if (model.includes("gpt-4o-mini")) return GPT_4O_MINI_IMAGE_TOKENS;
  const { small, large, patch } = IMAGE_TOKENS;
  try {
    const { width, height } = imageSize(bytes);
    return Math.min(large, Math.max(small, Math.ceil(width / patch) * Math.ceil(height / patch)));
  } catch {
    return large;
  }
}

function imagesOf(message: Message): Attachment[] {
  return (message.role === "user" && message.images) || [];
}

function bytesOf(text: string): number {
  return Buffer.byteLength(text);
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
