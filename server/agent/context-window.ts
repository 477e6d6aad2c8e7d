import type { ToolDescription } from "../../shared/app/capabilities.ts";
import { stringifyJson } from "../../shared/json.ts";
import type { ContextSize } from "../../shared/models/provider.ts";
import { abilityOf, freshAbilityOf, measureContext } from "./abilities.ts";
import type { Agent, Journal } from "./agent.ts";
import { textOf } from "./metering.ts";
import { asRead } from "./models/adapters/prompted-tools.ts";
import type { Message, Prompt, TokenCounts, ToolMessage } from "./models/conversation.ts";
import type { Model } from "./models/model.ts";
import { resultId } from "./paged-texts.ts";

/** No server's default context is too small for a prompt of this size and a short reply. */
const ALWAYS_FITS = 1500;
/** Servers that cut a prompt do so at a context size, and none is smaller than this. */
const SMALLEST_CONTEXT = 512;
const REPLY_ROOM = { share: 1 / 4, most: 16_384 };
/** Each is about a token to a small model's tokenizer. Those of large models are thriftier. */
const LIKELY_TOKEN =
  /[A-Za-z]{1,7}|[\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Arabic}\p{sc=Hebrew}]{1,2}|[!-/:-@[-`{-~]{1,2}|\n\s*|\S/gu;
/** Runs that common tokenizers spend a token or more on. */
const WORD_PIECE = /\p{Script=Latin}{1,12}|\p{L}{1,4}|\p{N}{1,3}/gu;
/** No tokenizer is so thrifty that it needs fewer tokens than this for each piece. */
const FEWEST_TOKENS_PER_PIECE = 2 / 3;
const MESSAGE_FRAME_TOKENS = 5;
/** A shorter result is no longer than the note that would stand for it. */
const SHORTEST_PAGED_RESULT = 400;
const SHORTEST_PAGE = 1000;

/** Sizing reads all of a prompt, so it is done once for each request. */
interface Sized {
  prompt: Prompt;
  /** An estimate, on the high side. */
  size: number;
}

/** A prompt, with what had to be left out of it. */
export interface Fitted extends Sized {
  whole: Sized;
  pagedOut: number;
  forgotten: number;
  /** The newest results had to be cut into shorter pages. */
  isPaged: boolean;
}

export function sizeOf(prompt: Prompt): number {
  const { system, messages, tools } = asRead(prompt);
  const opening = likelyTokens(system + (tools.length > 0 ? stringifyJson(tools) : "")) + MESSAGE_FRAME_TOKENS;
  return messages.reduce((total, message) => total + messageSize(message), opening);
}

/** The model's context size. It is looked for only when a prompt of `size` might not fit. */
export async function contextFor(model: Model, journal: Journal, size: number): Promise<ContextSize | undefined> {
  const { context: known } = model.abilities.known;
  if (!known && size <= ALWAYS_FITS) return undefined;
  // The trial is long, so a model that charges for it gets it only once a count looks wrong.
  if (!known)
    return model.price?.input_usd
      ? model.abilities.restateContext(journal.signal)
      : abilityOf(model, journal, "context");
  const isTight = known.tokens && size > roomIn(known.tokens, undefined);
  return (isTight && (await model.abilities.restateContext(journal.signal))) || known;
}

/** How much of a context a prompt may fill. */
export function roomIn(context: number, maxOutputTokens: number | undefined): number {
  return context - Math.min(context * REPLY_ROOM.share, REPLY_ROOM.most, maxOutputTokens ?? Infinity);
}

/**
 * Brings a prompt within `room`, as far as that can be done: it pages out old tool results, then leaves out the start
 * of a chat, then shows the newest results a page at a time. The task itself is never shortened.
 */
export function fit(whole: Sized, room: number, { pagedTexts, earlier = 0 }: Agent<unknown>): Fitted {
  const messages = [...whole.prompt.messages];
  let { size } = whole;
  const replace = (index: number, message: ToolMessage, text: string): void => {
    messages[index] = { ...message, text, brief: undefined };
    size += likelyTokens(text) - likelyTokens((whole.prompt.toolsInPrompt && message.brief) || message.text);
  };
  const results = messages.flatMap((message, index) =>
    pagedTexts && message.role === "tool" && message.text.length > SHORTEST_PAGED_RESULT
      ? [{ index, message, id: resultId(message, index) }]
      : [],
  );
  const lastReply = messages.findLastIndex(({ role }) => role === "assistant");

  let pagedOut = 0;
  for (const { index, message, id } of results) {
    if (!pagedTexts || size <= room || index > lastReply) break;
    replace(index, message, pagedTexts.pagedOutNote(id));
    pagedOut++;
  }

  let forgotten = 0;
  for (const message of messages.slice(0, earlier)) {
    if (size <= room && message.role === "user") break;
    size -= messageSize(message);
    forgotten++;
  }

  const newest = results.filter(({ index }) => index > lastReply);
  let isPaged = false;
  if (pagedTexts && size > room && newest.length > 0) {
    const text = newest.map(({ message }) => message.text).join("");
    const tokens = likelyTokens(text);
    // A page takes two thirds of what is free, since the calls that read on need room too.
    const share = (((room - size + tokens) / newest.length) * 2) / 3;
    const length = Math.max(SHORTEST_PAGE, Math.floor((share * text.length) / tokens));
    for (const { index, message, id } of newest.filter(({ message }) => message.text.length > length * 1.25)) {
      replace(index, message, pagedTexts.firstShortPage(id, length));
      isPaged = true;
    }
  }
  return {
    whole,
    prompt: { ...whole.prompt, messages: messages.slice(forgotten) },
    size,
    pagedOut,
    forgotten,
    isPaged,
  };
}

/** Whether a server's count is too low for it to have read the whole prompt. */
export function isUndercounted(prompt: Prompt, { input }: TokenCounts): boolean {
  return input < fewestTokens(prompt);
}

/**
 * The size at which the server cut the prompt, if it did. A count that only looks wrong may be of a thrifty tokenizer,
 * or leave out what was cached, so a trial of the prompt's size settles it.
 */
export async function cutAt(
  model: Model,
  journal: Journal,
  { prompt, size }: Fitted,
  { input, output }: TokenCounts,
): Promise<number | undefined> {
  if (size < SMALLEST_CONTEXT) return undefined;
  const { context: known } = model.abilities.known;
  // Such a server cuts a prompt to its context, or Ollama to half, and drops part of it to make room for a long reply.
  const reached = (tokens: number): boolean =>
    input + output > tokens || (size > tokens && (input >= tokens * 0.9 || Math.abs(input - tokens / 2) <= 8));
  if (known?.cuts && known.tokens && reached(known.tokens)) {
    const { tokens } = await freshAbilityOf(model, journal, "context");
    if (tokens && reached(tokens)) return tokens;
  }
  const fewest = fewestTokens(prompt);
  const isAtRoundSize = input > ALWAYS_FITS && (input + 2) % 1024 <= 4;
  const looksCut = (input < fewest && fewest >= SMALLEST_CONTEXT) || (isAtRoundSize && (known?.cuts || !known?.tokens));
  if (!looksCut) return undefined;
  const { cuts, tokens } = await measureContext(model, journal, size, isAtRoundSize);
  return cuts && tokens && (size > tokens || input + output > tokens) ? tokens : undefined;
}

/**
 * Whether a prompt must not be sent to a server that cuts at `context`. A lone message may yet fit, and the count will
 * show it. Of several, Ollama drops whole ones, which a count need not show.
 */
export function wouldBeCut({ prompt, size }: Fitted, context: number): boolean {
  return size > context && (asRead(prompt).messages.length > 1 || fewestTokens(prompt) > context);
}

function fewestTokens(prompt: Prompt): number {
  const { system, messages, tools } = asRead(prompt);
  const text = [system, ...tools.map(surelyShown), ...messages.map(textOf)].join("\n");
  return (text.match(WORD_PIECE)?.length ?? 0) * FEWEST_TOKENS_PER_PIECE;
}

/** Each server writes a tool's parameters in its own way, and some leave out parts. */
function surelyShown({ name, description, parameters }: ToolDescription): string {
  return [name, description, ...Object.keys(parameters.properties ?? {})].join(" ");
}

function messageSize(message: Message): number {
  return likelyTokens(textOf(message)) + MESSAGE_FRAME_TOKENS;
}

function likelyTokens(text: string): number {
  return text.match(LIKELY_TOKEN)?.length ?? 0;
}
