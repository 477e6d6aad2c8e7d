import { z } from "zod";
import type { SkillDescription, ToolDescription } from "../../shared/app/capabilities.ts";
import { type Json, type JsonObject, jsonValue } from "../../shared/json.ts";
import { memoize } from "../../shared/memoize.ts";
import type { Quote } from "../../shared/models/price.ts";
import type { ToolFile } from "../../shared/run/tool-file.ts";
import type { Usage } from "../../shared/run/usage.ts";
import type { Db } from "../platform/db/index.ts";
import type { Requester } from "../platform/memory/index.ts";
import type { RunRow } from "./tables.ts";

export type ToolEffect = "read" | "idempotent" | "write";

/**
 * How a call ended. `failed` promises that nothing happened outside. `unknown` is for a request that may have been
 * carried out, with no answer or one that leaves this open: only the kernel decides whether that is sent again. A
 * value may hold a `ToolFile` at any depth.
 */
export type ToolOutcome =
  | { status: "ok"; value: Json; usage?: Usage }
  /**
   * With `unauthorized` the stage fails too, since only its runner can mend that. With `rateLimit` the service wants
   * the call later: after `waitMs`, if it says when.
   */
  | {
      status: "failed";
      message: string;
      value?: Json;
      usage?: Usage;
      unauthorized?: boolean;
      /** The service does not say how far it got. The caller gets the error, and only a person has the write sent again. */
      mayHaveHappened?: boolean;
      rateLimit?: { waitMs?: number };
    }
  | { status: "unknown"; message: string; value?: Json };

/** Who a call is for. */
export interface Principal {
  /** Whose connects it may use. Null on a public link. */
  userId: string | null;
  /** Both are null outside a run. */
  runId: string | null;
  appId: string | null;
  /** Whether the private hosts in STAGECRAFT_ALLOW_HOSTS may be reached. */
  privateHosts: boolean;
  /** The run's `shared_grants`. */
  sharedGrants?: RunRow["shared_grants"];
}

export interface ToolCall {
  /** Already checked against the tool's `parameters`. */
  arguments: JsonObject;
  /** The same for every attempt at one effect. */
  key: string;
  signal: AbortSignal;
  principal: Principal;
  /** Wraps a wait for memory, so that it does not count as the stage's working time. */
  untimed?: Requester["untimed"];
  /** Under a budget, the output that was reserved for the call's quote. */
  maxOutputTokens?: number;
  /** For a tool that is `inDatabase`. */
  transaction?: Db;
  /** The stage's ports as files, by port id. */
  ports(): Record<string, ToolFile>;
}

export interface Tool<Call extends ToolCall = ToolCall> extends ToolDescription {
  /** `idempotent` is the stage author's word that the service honours the key. */
  effect(args: JsonObject, stage: { idempotent: boolean }): ToolEffect;
  /** The arguments that hold a URL: a template value that is only part of one is percent-encoded. */
  urlArguments?: readonly string[];
  /** Among tools of one name, the first that takes the arguments gets the call. Absent: it takes any. */
  takes?(args: JsonObject): boolean;
  /** It uses `ports`, so a model is told what their files are called. */
  readsPorts?: boolean;
  /** An argument may hold files although its schema cannot say where, so a model is told its ports' handles. */
  sendsFiles?: boolean;
  /** It reads nothing outside: its result follows from its arguments, the stage's ports and its skill. */
  isPure?: boolean;
  /** All of its effect is what it does in the call's `transaction`, which the kernel commits with its record, or undoes. */
  inDatabase?: boolean;
  /** It needs a stage around it, so chat is not offered it. */
  onlyInRuns?: boolean;
  /** Only a tool stage can call it, so no model is offered it. */
  onlyAsStage?: boolean;
  /** Its result is the workspace's own word, which a model should follow. */
  givesInstructions?: boolean;
  /** A call of it is a child run of this App, which the kernel starts in place of `call`. */
  app?: { appId: string; version: number };
  /** What a call can cost. Only a reading tool of a paid service has it. */
  quote?: (args: JsonObject) => Promise<Quote>;
  /** Makes one attempt, and never retries. */
  call: (call: Call) => Promise<ToolOutcome>;
}

export interface Skill extends Omit<SkillDescription, "tools"> {
  /** The one user who has this skill. For them it replaces the team's skill of the same id. */
  onlyFor?: string;
  /** Of a skill that people wrote: it changes with anything that the skill says or does. */
  revision?: string;
  tools: Tool[];
}

/** The JSON Schema of what `schema` takes, as a tool's parameters. */
export const parametersOf = memoize((schema: z.ZodType): JsonObject => {
  const { $schema: _, ...parameters } = z.toJSONSchema(schema, { io: "input" });
  return z.record(z.string(), jsonValue).parse(parameters);
});

/** A visitor's run has the App's owner as its runner, but none of the owner's rights. */
export function principalOf(run: RunRow): Principal {
  const userId = run.is_public ? null : run.runner_id;
  return { userId, runId: run.id, appId: run.app_id, privateHosts: !run.is_public, sharedGrants: run.shared_grants };
}

/** A test run, a dry run or a check, which changes nothing that the workspace itself stores. */
export function isRehearsal({ is_test, dry_run }: Pick<RunRow, "is_test" | "dry_run">): boolean {
  return is_test || dry_run;
}
