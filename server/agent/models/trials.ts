import { randomUUID } from "node:crypto";
import type { Abilities, ContextSize } from "../../../shared/models/provider.ts";
import type { ModelReply, ModelRequest } from "./conversation.ts";
import { splitThinking } from "./conversation.ts";
import { ModelFault } from "./model-fault.ts";
import { closedObject } from "./schemas.ts";

export const TRIAL_SYSTEM = "This is a test of what you can do.";
/** Enough to show up a context of 8,192 tokens or fewer. */
export const CONTEXT_TRIAL_TOKENS = 9000;
/** No server cuts a prompt this short, so a lower count of a long one is no count at all. */
const FEWEST_CREDIBLE_TOKENS = 256;
/** Room for a model that thinks first. */
const THINKING_TOKENS = 4096;
/** The Responses API takes no lower limit. */
const FEWEST_OUTPUT_TOKENS = 16;
/** A model that has written this much is not doing what was asked, and a slow one would go on for minutes. */
const LONGEST_TEXT = 400;
const ABOUT_IMAGES = /image|vision|multi-?modal|content must be a string/i;
const GREEN_SQUARE =
  "iVBORw0KGgoAAAANSUhEUgAAAIAAAACAAQMAAAD58POIAAAAA1BMVEUAqgDzkmm5AAAAGUlEQVR42mNgGAWjYBSMglEwCkbBKKAvAAAIgAABw1fMHQAAAABJRU5ErkJggg==";

const PARCEL_TOOL = {
  name: "get_parcel_status",
  description: "Look up where a parcel is.",
  parameters: closedObject({ parcel: { type: "string" } }),
};

/** Makes one request, and has it paid for. */
export type Send = (request: ModelRequest) => Promise<ModelReply>;

type Question = Partial<ModelRequest> & Pick<ModelRequest, "messages">;

/** Small requests that show what a model can do. A fault that says nothing of that, such as a bad key, is thrown. */
export class Trials {
  readonly #send: Send;
  readonly signal: AbortSignal;
  readonly #refused: string[] = [];

  constructor(send: Send, signal: AbortSignal) {
    this.#send = send;
    this.signal = signal;
  }

  async tools(keepsSchema: () => Promise<boolean>): Promise<Abilities["tools"]> {
    const messages = [{ role: "user", text: `Call the tool ${PARCEL_TOOL.name} for the parcel 7421.` } as const];
    const calls = async (toolsInPrompt: boolean): Promise<boolean> => {
      const reply = await this.#ask({ messages, tools: [PARCEL_TOOL], toolsInPrompt }, refusing("tools"));
      return reply?.message.calls[0]?.name === PARCEL_TOOL.name;
    };
    // One stray reply must not cost a capable model its tools.
    if ((await calls(false)) || (await calls(false))) return "native";
    return (await keepsSchema()) || (await calls(true)) ? "prompted" : "none";
  }

  /** Only the schema names the word, so only a server that applies it can give it. */
  async schema(): Promise<boolean> {
    const replySchema = closedObject({ word: { type: "string", enum: ["marmalade"] } });
    const messages = [{ role: "user", text: "Reply with one word, as JSON.", replySchema } as const];
    const reply = await this.#ask({ messages }, refusing("response_format"));
    return /^\{\s*"word"\s*:\s*"marmalade"\s*\}\s*$/.test(answerOf(reply));
  }

  /** A model that misnames the colour has still been shown the picture, if its server counted it. */
  async images(): Promise<boolean> {
    const text = "What colour is this picture? Reply with one English word.";
    const images = [{ name: "square.png", mime: "image/png", bytes: Buffer.from(GREEN_SQUARE, "base64") }];
    const seeing = await this.#ask({ messages: [{ role: "user", text, images }] }, ({ reason }) =>
      ABOUT_IMAGES.test(reason),
    );
    if (/green/i.test(answerOf(seeing))) return true;
    if (!seeing?.tokens) return false;
    const { tokens } = (await this.#ask({ messages: [{ role: "user", text }] })) ?? {};
    return seeing.tokens.input - (tokens?.input ?? Infinity) >= 16;
  }

  /** Has a server that loads its models on demand load this one. */
  async load(): Promise<void> {
    await this.#ask({ messages: [{ role: "user", text: "Reply with OK." }], maxOutputTokens: FEWEST_OUTPUT_TOKENS });
  }

  /** Sends at least `size` tokens, and sees how many the server counts. They start anew, so that none is cached. */
  async context(size: number): Promise<ContextSize> {
    const text = `${randomUUID()}${" one two red day".repeat(Math.ceil(size / 4))}\nReply with OK.`;
    let refusal: string | undefined;
    const question = { messages: [{ role: "user", text } as const], maxOutputTokens: FEWEST_OUTPUT_TOKENS };
    const reply = await this.#ask(question, ({ fault, reason }) => {
      if (fault.kind === "too_long") refusal = reason;
      return refusal !== undefined;
    });
    if (refusal) return { tokens: limitNamedIn(refusal, size), cuts: false };
    const counted = reply?.tokens?.input ?? 0;
    if (counted < FEWEST_CREDIBLE_TOKENS) return { tokens: null, cuts: false };
    if (counted >= size) return { tokens: null, at_least: size, cuts: false };
    // Ollama keeps the first four tokens, and half of the rest of its context.
    return { tokens: counted % 1024 === 2 ? 2 * (counted - 2) : counted, cuts: true };
  }

  /** Undefined when the server refuses what is being tried, or the model rambles. */
  async #ask(question: Question, isNo: (fault: ModelFault) => boolean = () => false): Promise<ModelReply | undefined> {
    const rambling = new AbortController();
    let written = "";
    try {
      return await this.#send({
        ...{ system: TRIAL_SYSTEM, tools: [], temperature: 0, maxOutputTokens: THINKING_TOKENS },
        ...question,
        refused: [...this.#refused],
        signal: AbortSignal.any([this.signal, rambling.signal]),
        onDelta({ text }): void {
          written += text;
          if (splitThinking(written).text.length > LONGEST_TEXT) rambling.abort();
        },
      });
    } catch (error) {
      this.signal.throwIfAborted();
      if (rambling.signal.aborted) return undefined;
      if (!(error instanceof ModelFault)) throw error;
      if (isNo(error)) return undefined;
      const { fault } = error;
      const isLimited = !("maxOutputTokens" in question);
      if (isLimited && (fault.kind === "output_limit" || fault.kind === "too_long"))
        return this.#ask({ ...question, maxOutputTokens: LONGEST_TEXT }, isNo);
      if (fault.kind !== "parameter") throw error;
      this.#refused.push(fault.name);
      return this.#ask(question, isNo);
    }
  }
}

function refusing(parameter: string): (fault: ModelFault) => boolean {
  return ({ fault }) => fault.kind === "parameter" && fault.name === parameter;
}

function answerOf(reply: ModelReply | undefined): string {
  return splitThinking(reply?.message.text ?? "").text.trim();
}

/** A refusal names the limit and the size of the request, and only the limit is below what was sent. A model's name may hold a number too. */
function limitNamedIn(refusal: string, sent: number): number | null {
  const quote = refusal.slice(refusal.indexOf("(")).replace(/(?<=\d),(?=\d{3})/g, "");
  const sizes = [...quote.matchAll(/(?<![\w.-])\d{3,}(?![\w-])/g)]
    .map(Number)
    .filter((size) => size >= 512 && size < sent);
  return sizes.length > 0 ? Math.min(...sizes) : null;
}
