import type { AppDefinition } from "../../shared/app/definition.ts";
import type { ModelChoice } from "../../shared/app/model-choice.ts";
import type { Stage } from "../../shared/app/stage.ts";
import type { Scope } from "../../shared/language/values.ts";
import type { Hold } from "./hold.ts";
import type { Journal } from "./journal.ts";
import type { RateLimits } from "./rate-limits.ts";
import type { PortValue, StageContext, StageResults, StoredPort } from "./stage-context.ts";
import type { TimeLimit } from "./time-limit.ts";
import type { Skill } from "./tool.ts";

/** The three moments of a worker's stop. */
export interface StopSignals {
  /** The worker is stopping: no new step begins. */
  stopping: AbortSignal;
  /** It stopped a moment ago, and gives up what can safely be done again. */
  leaving: AbortSignal;
  /** It can wait no longer, even for the answer to an effect. */
  gone: AbortSignal;
}

/** What a worker brings to a stage that it has claimed. */
export interface Shift extends StopSignals {
  hold: Hold;
  definition: AppDefinition;
  skills: Skill[];
  rateLimits: RateLimits;
  execute(context: StageContext): Promise<StageResults>;
  /** The model, and the server, that an agent stage would use now. */
  modelOf(choice: ModelChoice): Promise<string>;
  /** What a parent's stage has left for this child run, or Infinity. */
  timeLeftMs: number;
  /** Other runs are waiting for this one's place. */
  turnIsOver(): boolean;
}

/** What an executor is run on: a stage as a whole, or one item of its `for_each`. */
export interface Unit {
  stage: Stage;
  item: number;
  ports: Record<string, PortValue>;
  storedPorts: Record<string, StoredPort>;
  scope: Scope;
  /** The run id that goes into its effects' keys. */
  keyRoot: string;
  /** Hashes of what the stage and the item are given. Earlier writes are its own only if they were made for the same. */
  inputs(): Promise<string>;
  itemFingerprint?: string;
}

/** One pass of an executor over a unit. */
export interface Attempt {
  shift: Shift;
  unit: Unit;
  /** From 1. */
  number: number;
  journal: Journal;
  time: TimeLimit;
  signal: AbortSignal;
  /** Like `signal`, but it lets an effect in flight finish while the worker stops. */
  effectSignal: AbortSignal;
}
