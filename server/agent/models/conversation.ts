import { z } from "zod";
import type { ToolDescription } from "../../../shared/app/capabilities.ts";
import { type JsonObject, jsonValue, parseJsonText } from "../../../shared/json.ts";

/** Whatever a server attached that only it understands, such as a thought signature. It goes back unchanged. */
const extrasSchema = z.record(z.string(), jsonValue);

const modelCallSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** As the model wrote them, which may not be JSON. */
  arguments: z.string(),
  extras: extrasSchema,
});
export type ModelCall = z.output<typeof modelCallSchema>;

export const assistantMessageSchema = z.object({
  role: z.literal("assistant"),
  text: z.string(),
  calls: z.array(modelCallSchema),
  extras: extrasSchema,
  /** The server and model that wrote it. No other gets its extras. */
  origin: z.string(),
});
export type AssistantMessage = z.output<typeof assistantMessageSchema>;

export interface Attachment {
  name: string;
  mime: string;
  bytes: Uint8Array;
}

export interface ToolMessage {
  role: "tool";
  call: ModelCall;
  text: string;
  /** Stands for `text` when the tools are in the prompt. */
  brief?: string;
  /** The journal's step that made the call, when that was in this conversation. */
  step?: string;
}

export interface UserMessage {
  role: "user";
  text: string;
  images?: Attachment[];
  /** A JSON Schema to hold the next reply to, on servers that can. `text` must ask for the same. */
  replySchema?: JsonObject;
}

export type Message = UserMessage | AssistantMessage | ToolMessage;

export interface Prompt {
  system: string;
  messages: Message[];
  tools: ToolDescription[];
  /** The tools are described in the prompt, and each reply is JSON: a call or an answer. */
  toolsInPrompt?: boolean;
  /** With `toolsInPrompt`, what the answer is to be: in words, and as a schema if it is not text. */
  answer?: { shape: string; schema?: JsonObject };
}

export interface ModelRequest extends Prompt {
  /** A JSON Schema to hold the reply to, on servers that can. */
  replySchema?: JsonObject;
  temperature?: number;
  maxOutputTokens?: number;
  /** Parameters that the server has refused by name. They are left out, or sent under their other name. */
  refused: string[];
  signal: AbortSignal;
  onDelta(delta: { text: string; reasoning: string }): void;
  /** Hears the arguments of tool calls as they are written. */
  onArguments?(part: string): void;
}

export interface TokenCounts {
  input: number;
  /** The part of `input` that the server had cached. */
  cachedInput?: number;
  /** The part of `input` that the server added to its cache, which some charge more for. */
  cacheWrite?: number;
  /** Thinking included. */
  output: number;
}

export interface ModelReply {
  message: AssistantMessage;
  /** Null when the server reported none. */
  tokens: TokenCounts | null;
  ending: "finished" | "cut_off" | "declined";
}

const argumentsSchema = z.record(z.string(), jsonValue);

/** A call's arguments, unless the model wrote something that is not a JSON object. */
export function argumentsOf(call: Pick<ModelCall, "arguments">): JsonObject | undefined {
  try {
    return argumentsSchema.parse(parseJsonText(call.arguments.trim() || "{}"));
  } catch {
    return undefined;
  }
}

const OPEN = /^\s*<(think|thinking)>/;
/** Some chat templates put the opening tag in the prompt, so that the reply has only the closing one. */
const LONE_CLOSE = /^<\/think>$/m;

/**
 * Parts the thinking that some models write at the start of a reply from the answer. A tag further on is the
 * answer's own text.
 */
export function splitThinking(reply: string): { text: string; reasoning: string } {
  const open = OPEN.exec(reply);
  if (open) {
    const rest = reply.slice(open[0].length);
    const close = `</${open[1]}>`;
    const end = rest.indexOf(close);
    if (end < 0) return { text: "", reasoning: rest.trim() };
    return { text: rest.slice(end + close.length).trimStart(), reasoning: rest.slice(0, end).trim() };
  }
  const close = LONE_CLOSE.exec(reply);
  const before = reply.slice(0, close?.index ?? 0);
  if (!close || before.includes("<think>")) return { text: reply, reasoning: "" };
  return { text: reply.slice(close.index + close[0].length).trimStart(), reasoning: before.trim() };
}

/** A reply still being written, without an ending that may yet become one of those tags. */
export function withoutHalfTag(reply: string): string {
  const start = reply.lastIndexOf("<");
  const ending = reply.slice(start).replace("/", "");
  return start >= 0 && "<thinking".startsWith(ending) ? reply.slice(0, start) : reply;
}
