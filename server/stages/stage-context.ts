import type { z } from "zod";
import type { ToolDescription } from "../../shared/app/capabilities.ts";
import type { DataType } from "../../shared/app/data-type.ts";
import type { FormInput } from "../../shared/app/field.ts";
import type { Stage } from "../../shared/app/stage.ts";
import type { Json } from "../../shared/json.ts";
import type { Scope } from "../../shared/language/scope.ts";
import type { TraceEntry } from "../../shared/run/events.ts";
import type { Usage } from "../../shared/run/usage.ts";
import type { Budget } from "../agent/budget.ts";
import type { Content } from "../artifacts/content.ts";
import type { PackedFile } from "../artifacts/many/list-zip.ts";
import type { Tool } from "../skills/tool.ts";

export interface PortValue {
  type: DataType;
  /** Under `for_each`, the port that is looped over holds the one item. */
  content: Content;
  /** The item is several rows or elements. */
  isBatch?: boolean;
  /** The content is one of a field's many files, read. */
  fileName?: string;
  /** Of a field of many files, whose `content` is a zip of them. */
  files?: PackedFile[];
  /** Those files, read, for a stage that takes them all at once. */
  readFiles?: PortValue[];
}

export interface StepRecord<T> {
  value: T;
  /** Stored in the same transaction as the value. */
  trace?: TraceEntry[];
  usage?: Usage;
}

/** `standIn` marks a value that no service gave: that of a dry run, or of an effect that a person confirmed. */
export type ToolResult = { ok: true; value: Json; standIn: boolean } | { ok: false; message: string; value?: Json };

export interface ReviewRequest {
  message: string;
  reviewers?: string[];
  timeoutMs?: number;
}

export interface ChildRequest {
  appId: string;
  version?: number;
  /** Its form, but for the file fields, which the stage's ports fill. */
  input: Record<string, unknown>;
}

/**
 * What the engine lends to one attempt at one stage or item.
 *
 * An executor is resumed by running it again from the top: whatever it did through its context
 * is then answered from the journal. So each of those needs a `name` that is the same on every pass, and an
 * executor must let errors that it does not know pass through, because a gate suspends it by throwing.
 */
export interface StageContext<S extends Stage = Stage> extends Budget {
  stage: S;
  input: FormInput;
  /** By port id. An optional port whose source was skipped is absent. */
  ports: Record<string, PortValue>;
  /** The names that the stage's templates may use. */
  scope: Scope;
  /** Aborts on cancel, timeout, hand-over or a lost claim. */
  signal: AbortSignal;
  /** The tools of the stage's skills. */
  tools: (ToolDescription & Pick<Tool, "urlArguments" | "readsPorts" | "givesInstructions">)[];

  /** Runs `produce` and stores its value, unless the journal already has one under this name. */
  step<T>(name: string, schema: z.ZodType<T>, produce: () => Promise<StepRecord<T>>): Promise<T>;
  /** Checks the arguments, applies the rules for effects, journals and traces. Calls may run side by side. */
  callTool(name: string, tool: string, args: Json, options?: { occurrence?: number }): Promise<ToolResult>;
  /** Opens a `question` gate, and on a later pass returns its answer. */
  ask(name: string, question: string): Promise<string>;
  /** Opens a `review` gate on the stage's ports, and on a later pass returns what the reviewer edited or wrote. */
  review(request: ReviewRequest): Promise<StageOutputs>;
  /** Starts a child run, and on a later pass returns its artifacts by id. */
  runChild(request: ChildRequest): Promise<StageOutputs>;
  /** Adds to the trace without waiting. Deltas are batched. Inside `produce`, it is not repeated on resuming. */
  trace(entry: TraceEntry): void;
}

/** A stage's artifacts by id, each already checked against its declaration. */
export type StageOutputs = Record<string, Content>;
