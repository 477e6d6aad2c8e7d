import { z } from "zod";
import type { ToolDescription } from "../../../shared/app/capabilities.ts";
import { type JsonObject, jsonValue } from "../../../shared/json.ts";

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
