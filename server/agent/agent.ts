import type { z } from "zod";
import type { ToolDescription } from "../../shared/app/capabilities.ts";
import type { JsonObject } from "../../shared/json.ts";
import type { TraceEntry } from "../../shared/run/events.ts";
import type { Usage } from "../../shared/run/usage.ts";
import type { Budget, StepOptions } from "../kernel/index.ts";
import type { AssistantMessage, Message, UserMessage } from "./models/conversation.ts";
import type { Model } from "./models/model.ts";
import type { PagedTexts } from "./paged-texts.ts";

/**
 * Where a conversation is kept. The loop is resumed by running it again from the top, so everything that costs
 * money, has an effect or adds to the trace happens inside a `step`, under a name that is the same on every pass.
 */
export interface Journal extends Budget {
  signal: AbortSignal;
  step<T>(
    name: string,
    schema: z.ZodType<T>,
    produce: () => Promise<{ value: T; trace?: TraceEntry[]; usage?: Usage }>,
    options?: StepOptions,
  ): Promise<T>;
  trace(entry: TraceEntry): void;
  /** Stops the work's clock, where it has one. */
  untimed?<T>(work: () => Promise<T>): Promise<T>;
}

/** What the model reads after a call. A failed call is a result too. */
export interface ToolAnswer {
  ok: boolean;
  text: string;
  /** The same in fewer words, for a model without native tools. */
  brief?: string;
}

/** The reply that holds a call, and the call's place in it. */
export interface CallOrigin {
  reply: AssistantMessage;
  index: number;
}

export interface AgentTool extends ToolDescription {
  /** The work can be done as well without it, so a model that reads of its tools in the prompt is spared it. */
  isSpare?: boolean;
  /** It has nothing to work on until the conversation holds this text, and such a model is not offered it before. */
  usefulAfter?: string;
  /** Runs on every pass, and so journals its own work under `step`. */
  run(args: JsonObject, step: string, origin: CallOrigin): Promise<ToolAnswer>;
}

export type Conclusion<T> = { done: true; value: T } | { done: false; feedback: UserMessage };

/** How to ask for the answer from a model without native tools, which is most often a small one. */
export interface AnswerForm {
  /** The agent's `system`, without what it says of the answer. */
  system: string;
  /** Ends a sentence. */
  shape: string;
  /** Of an answer that is data. */
  schema?: JsonObject;
  /** Asks for that data at the end of the task, where a small model heeds it most. */
  question?: string;
}

/** One piece of work for the loop, ending in a `T`. */
export interface Agent<T> {
  /** Called only when a reply is needed that the journal does not have. */
  model(): Promise<Model>;
  /** Takes over when the first is down. */
  fallback?(): Promise<Model>;
  system: string;
  answerForm?: AnswerForm;
  messages: Message[];
  /** How many of `messages` are earlier turns of a chat, which may be left out to make room. */
  earlier?: number;
  /** Where the tools offer to read long texts from. With it, tool results may be paged out to make room. */
  pagedTexts?: PagedTexts;
  /** Its owner can do the work in parts, and is thrown `TooMuchAtOnce` to do so. */
  divisible?: boolean;
  /** Goes before the name of each step, where one journal keeps several conversations. */
  stepPrefix?: string;
  /** What went into `system` and `messages`, so that an oversized one can be named. */
  inputs: { name: string; length: number }[];
  tools: AgentTool[];
  /** False when a model that takes no tools could do the work. */
  needsTools: boolean;
  /** Though it could, the work is meant to use them, so it is worth finding out how the model can. */
  wantsTools?: boolean;
  /** It was given tools for its task, so an answer from a model that has called none is suspect. */
  expectsCalls?: boolean;
  /** A model with a smaller context could not keep in mind what it has to read page by page. */
  leastContext?: number;
  temperature?: number;
  maxOutputTokens?: number;
  maxReplies: number;
  /** The answer in a reply, or in as much of it as has been written. */
  answerIn(text: string): string;
  /** Judges the answer in a reply that calls no tool. Like a tool, it runs on every pass. */
  conclude(answer: string, step: string): Promise<Conclusion<T>>;
}
