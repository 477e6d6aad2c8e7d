import type { z } from "zod";
import type { ToolDescription } from "../../../shared/app/capabilities.ts";
import type { DataType } from "../../../shared/app/data-type.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { FormInput } from "../../../shared/app/field.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import type { Json, JsonObject } from "../../../shared/json.ts";
import type { Scope } from "../../../shared/language/values.ts";
import type { Result } from "../../../shared/result.ts";
import type { TraceEntry } from "../../../shared/run/events.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import type { Usage } from "../../../shared/run/usage.ts";
import type { Variables } from "../../../shared/variables.ts";
import type { StoredBlob } from "../../platform/blobs/index.ts";
import type { Content, PackedFile, StoredContent } from "../../platform/content/index.ts";
import type { Budget } from "../budget.ts";
import type { RunRow } from "../tables.ts";
import type { Tool } from "../tool.ts";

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

/** A large table that the stage's kind reads by itself, a chunk at a time. Its blob is always committed. */
export interface StoredPort {
  type: DataType;
  stored: StoredContent;
  chunks(): AsyncIterable<Uint8Array>;
}

export interface StepRecord<T> {
  value: T;
  /** Stored in the same transaction as the value. */
  trace?: TraceEntry[];
  usage?: Usage;
}

export interface StepOptions {
  /** Nothing leaves the process, so the step waits for no commit. */
  isLocal?: boolean;
}

export type ToolResult =
  /**
   * `standIn` marks a value that no service gave: that of a dry run, or of an effect that a person confirmed.
   * `repeated` marks the stored answer to a write that had been made already, and `wroteNothing` that of an App which
   * could have written, and did not.
   */
  | { ok: true; value: Json; standIn: boolean; repeated?: boolean; wroteNothing?: boolean }
  /** `inDoubt` marks a write that may have happened all the same. `rateLimited` says that other items would fail too. */
  | { ok: false; message: string; value?: Json; inDoubt?: boolean; rateLimited?: boolean };

/** How long a replay may stand idle before a call that it made last time is taken not to be coming. */
export const REPLAY_PATIENCE_MS = 2000;

export interface CallOptions {
  /**
   * How many identical calls came before, from an executor that makes the same calls each time that it starts. A write
   * that it did not make last time, while one that it did make is missing, is put to a person.
   *
   * An agent gives none: it is shown its `earlierWrites` instead. Its writes take turns, and one is a repeat only of
   * the write just before it.
   */
  occurrence?: number;
  /** Other calls may be on their way, in any order. */
  concurrent?: boolean;
  /** What the executor would need to come to this call again. It is stored before a write is sent or put to a person. */
  memo?(): Json;
}

export interface EarlierWrite {
  key: string;
  tool: string;
  arguments: Json;
  result: ToolResult;
  memo: Json | undefined;
}

export interface ReviewRequest {
  message: string;
  timeoutMs?: number;
}

export interface ChildRequest {
  appId: string;
  version?: number;
  /** Its form, but for the file fields, which the stage's ports fill. */
  input: Record<string, unknown>;
}

/** An App as an agent is offered it. */
export interface OfferedApp extends ToolDescription {
  appId: string;
  /** The one whose form its parameters are, and which its calls run. */
  version: number;
  takesFiles: boolean;
}

export interface AppCall {
  app: Pick<OfferedApp, "appId" | "version">;
  /** Its form, with a `ToolFile` or a text for each file. */
  arguments: JsonObject;
  /** An unfinished child run of the same call, to go on from. */
  takesUp?: RunRow;
}

export interface WaitRequest {
  /** When to go on, or null for no limit. It is asked once, when the wait begins. */
  deadline(now: number): number | null;
  callback: boolean;
}

/** What a stage came to in a round. */
export interface RoundResult {
  facts: Record<string, Json>;
  outputs: Record<string, PortValue>;
}

/** What a stage is told of its run and its frames. */
export interface FlowValues {
  run: { id: string; url: string };
  /** The addresses that it can hand out, by the id of the wait. */
  callbacks: Record<string, string>;
  /** Only those that it reads. Absent where it reads none. */
  vars?: Variables;
  round?: number;
  /** By stage id, with only the outputs that it names. Round 1 has none. */
  previous?: Record<string, RoundResult>;
  /** In a group. */
  item?: PortValue;
}

/** For the stage that a loop has gone back to. */
export interface LastRound {
  /** Its own, with any edits that a reviewer made. */
  results: Record<string, PortValue>;
  feedback: { stage: Stage; note: string | null; outputs: Record<string, PortValue> }[];
}

/**
 * What the kernel lends to one attempt at one stage or item.
 *
 * An executor is resumed by running it again from the top: whatever it did through its context
 * is then answered from the journal. So each of those needs a `name` that is the same on every pass, and an
 * executor must let errors that it does not know pass through, because a gate suspends it by throwing.
 */
export interface StageContext<S extends Stage = Stage> extends Budget {
  definition: AppDefinition;
  stage: S;
  input: FormInput;
  /** By port id. An optional port whose source was skipped is absent. */
  ports: Record<string, PortValue>;
  /** The ports that are left unread, and so are not among `ports`. */
  storedPorts: Record<string, StoredPort>;
  /** Whose turn it takes when it waits for memory or a thread: the run's runner. */
  owner: string;
  /** The names that the stage's templates may use. */
  scope: Scope;
  flow: FlowValues;
  /** Aborts on cancel, timeout, hand-over or a lost lease. */
  signal: AbortSignal;
  /** A person approves each of its writes: the stage asks for that, or an agent above its run does. */
  approvesWrites: boolean;
  /** Its run is a test run, a dry run or a check. */
  isRehearsal: boolean;
  /** The tools of the stage's skills, and its Apps. */
  tools: (ToolDescription & Pick<Tool, "app" | "urlArguments" | "readsPorts" | "sendsFiles" | "givesInstructions">)[];

  /** Runs `produce` and stores its value, unless the journal already has one under this name. */
  step<T>(name: string, schema: z.ZodType<T>, produce: () => Promise<StepRecord<T>>, options?: StepOptions): Promise<T>;
  /** Checks the arguments, applies the rules for effects, journals and traces. Calls may run side by side. */
  callTool(name: string, tool: string, args: Json, options?: CallOptions): Promise<ToolResult>;
  /** The writes of earlier attempts and runs, in order. One whose outcome is unknown is settled first. */
  earlierWrites(): Promise<EarlierWrite[]>;
  /** The memos so far, in order, up to that of the last write which a new attempt must not make again. */
  memos(): Promise<Json[]>;
  /** Opens a `question` gate, and on a later pass returns its answer. */
  ask(name: string, question: string): Promise<string>;
  /** Opens a `review` gate on the stage's ports, and on a later pass returns what the reviewer edited or wrote. */
  review(request: ReviewRequest): Promise<StageOutputs>;
  /** Starts a child run, and on a later pass returns those of its artifacts that the stage declares. */
  runChild(request: ChildRequest): Promise<StageOutputs>;
  /** Holds the stage, and on a later pass returns the body of its callback, if one came. */
  wait(request: WaitRequest): Promise<{ event: Json } | undefined>;
  takeRoute(id: string): void;
  /** Nothing in round 1, or for a stage that starts no loop. */
  lastRound(): Promise<LastRound | undefined>;
  /** Adds to the trace without waiting. Deltas are batched. Inside `produce`, it is not repeated on resuming. */
  trace(entry: TraceEntry): void;
  /** Stores the bytes of a large output, which the executor then returns as `StoredContent`. */
  putBlob(source: Uint8Array | AsyncIterable<Uint8Array>): Promise<StoredBlob>;
  /** Stops the stage's clock during work that grows with its input, and has time limits of its own. */
  untimed<T>(work: () => Promise<T>): Promise<T>;
}

/** A stage's artifacts by id, each already checked against its declaration. */
export type StageOutputs = Record<string, Content>;

/** What an executor returns: outputs, of which it may have stored some already. */
export type StageResults = Record<string, Content | StoredContent>;

/** Fails the stage with `problem` and the reasons, unless the content passed its check. */
export function requireFit(checked: Result<Content>, problem: string): Content {
  if (checked.ok) return checked.value;
  const reasons = checked.issues.map(({ message }) => message);
  throw new StageFailure("artifact_format_mismatch", [problem, ...reasons].join(" "));
}
