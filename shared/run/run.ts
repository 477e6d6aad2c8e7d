import { z } from "zod";
import { formatSchema } from "../app/data-type.ts";
import { jsonValue } from "../json.ts";
import { runErrorSchema } from "./run-error.ts";
import { runFileSchema, runLabelShape } from "./run-title.ts";
import { triggerSchema } from "./trigger.ts";
import { usageSchema } from "./usage.ts";

export const runStatusSchema = z.enum(["pending", "running", "completed", "failed", "cancelled"]);
export type RunStatus = z.output<typeof runStatusSchema>;

export function hasEnded(status: RunStatus): boolean {
  return status !== "pending" && status !== "running";
}

export const leftOutSchema = z
  .int()
  .describe("Once it has ended, how many items it went on without, those of its child runs included");

/** "3 items were left out", for beside the status of a run that went on without them. */
export function describeLeftOut(count: number): string {
  return `${count.toLocaleString("en")} ${count === 1 ? "item was" : "items were"} left out`;
}

export const unmetSchema = z
  .enum(["approval", "condition"])
  .describe("A loop went on at its limit of rounds without this: its reviewer's approval, or its condition");
export type Unmet = z.output<typeof unmetSchema>;

export const UNMET_WORDS: Record<Unmet, string> = { approval: "not approved", condition: "condition not met" };

/** For beside the status of a run whose loop went on at its limit. */
export function describeUnmet(unmet: Unmet): string {
  return unmet === "approval"
    ? "a review was never approved, and the run went on at its limit of rounds"
    : "a loop's condition was never met, and the run went on at its limit of rounds";
}

/** Of several, a missing approval is the one to tell. */
export function worstUnmet(...all: (Unmet | null | undefined)[]): Unmet | undefined {
  return unmetSchema.options.find((unmet) => all.includes(unmet));
}

export const asleepSchema = z.boolean().describe("Nothing works: it waits for a time or a callback");

const placeShape = {
  stage_id: z.string(),
  iteration: z.string().optional().describe("In a loop or a group: which round or item, as in `review.repeat#2`"),
  round: z.int().optional().describe("In a loop: the round, from 1"),
};

/** For a stage in a frame there is one for each iteration, and one with no `iteration` that sums those up. */
const stageLogSchema = z.object({
  ...placeShape,
  status: z.enum(["pending", "running", "waiting", "completed", "failed", "skipped", "cancelled", "reused"]),
  goal_expanded: z.string().nullable(),
  started_at: z.string().nullable(),
  /** Working time. Time spent waiting for a person does not count. */
  duration_ms: z.number(),
  usage: usageSchema,
  error: runErrorSchema.nullable(),
  /** Under `for_each`. A test run takes only the first `total` of the `available` items. */
  items: z.object({ total: z.number(), available: z.number(), completed: z.number(), failed: z.number() }).nullable(),
  /** Its artifacts came from the runner's pins. */
  pinned: z.boolean(),
  /** While it waits for a time, or waits out a service's rate limit. */
  waits_until: z.string().optional(),
  route: z.string().optional().describe("The route that it took"),
  timed_out: z.boolean().optional().describe("Whether a wait went on without its callback"),
  unmet: unmetSchema.optional(),
});
export type StageLog = z.output<typeof stageLogSchema>;
export type StageStatus = StageLog["status"];

export const artifactSchema = z.object({
  id: z.string(),
  ...placeShape,
  def_id: z.string(),
  format: formatSchema,
  size: z.number(),
  /** The file name that a download gets. */
  name: z.string(),
  /** How many rows a `csv` has. */
  rows: z.number().nullable(),
});
export type Artifact = z.output<typeof artifactSchema>;

export const gateSchema = z.object({
  id: z.string(),
  execution_id: z.string(),
  ...placeShape,
  item: z.number().nullable(),
  kind: z.enum(["review", "question", "unknown_outcome", "approval"]),
  status: z.enum(["pending", "approved", "changes_requested", "rejected", "done", "retry", "expired", "cancelled"]),
  message: z.string(),
  /** The call that waits for `approval`, or that may or may not have happened at an `unknown_outcome`. */
  call: z
    .object({
      tool: z.string(),
      arguments: jsonValue,
      earlier_arguments: jsonValue
        .optional()
        .describe("Present when this call has not been sent, but may be that one again"),
    })
    .nullable(),
  response: z.string().nullable(),
  decided_by: z.string().nullable(),
  created_at: z.string(),
  expires_at: z.string().nullable(),
});
export type Gate = z.output<typeof gateSchema>;

/** The items of one stage that failed and were left out. Of `count`, the first 200 are listed. */
export const failedItemsSchema = z.object({
  stage_name: z.string(),
  /** Each `label` is then a file's name. */
  are_files: z.boolean(),
  count: z.number(),
  items: z.array(z.object({ label: z.string(), message: z.string() })),
});
export type FailedItems = z.output<typeof failedItemsSchema>;

/** A run as lists show it. */
export const runSummarySchema = z.object({
  id: z.string(),
  app_id: z.string(),
  ...runLabelShape,
  app_name: z.string(),
  app_archived: z.boolean(),
  /** Null for a test run of the draft. */
  app_version: z.number().nullable(),
  status: runStatusSchema,
  left_out: leftOutSchema,
  /** A gate is pending. */
  waiting: z.boolean(),
  asleep: asleepSchema,
  unmet: unmetSchema.nullable(),
  is_test: z.boolean(),
  dry_run: z.boolean(),
  runner: z.object({ id: z.string(), name: z.string() }),
  belongs_to_app: z.boolean().describe("Its runner is an App, whose id `runner` has, and whose editors can open it"),
  can_open: z.boolean().describe("Whether you see its data, or only its outline"),
  started_by: z
    .object({ id: z.string(), name: z.string() })
    .nullable()
    .describe("Who started it by hand, where that is not its runner: an App's own run, or one that was inherited"),
  trigger: triggerSchema,
  automation_id: z.string().nullable().describe("The schedule, trigger or public link that it comes from"),
  created_at: z.string(),
  ended_at: z.string().nullable(),
  duration_ms: z.number(),
  usage: usageSchema,
  prior_execution_id: z.string().nullable(),
  parent_execution_id: z.string().nullable(),
});
export type RunSummary = z.output<typeof runSummarySchema>;

/** A run as REST returns it, where it is called an execution. */
export const runSchema = runSummarySchema
  .extend({
    input: z.record(z.string(), jsonValue),
    files: z.array(runFileSchema).describe("The files of its form, as they were uploaded"),
    error: runErrorSchema.nullable(),
    stage_logs: z.array(stageLogSchema),
    gates: z.array(gateSchema),
    artifacts: z.array(artifactSchema),
    edited_artifacts: z
      .array(z.string())
      .describe("The ids of those that it took from an earlier run as edited in chat"),
  })
  .meta({ id: "Execution" });
export type Run = z.output<typeof runSchema>;

/** One call of a tool that changes something outside. */
export const effectSchema = z.object({
  key: z.string(),
  ...placeShape,
  item: z.number().nullable(),
  tool: z.string(),
  arguments: jsonValue,
  /** `sent` has no answer yet; `confirmed` has a person's word for it; `dry_run` was never sent. */
  status: z.enum(["sent", "succeeded", "failed", "confirmed", "dry_run"]),
  /** It happened in the run that this one repeats. */
  inherited: z.boolean(),
  created_at: z.string(),
});
export type Effect = z.output<typeof effectSchema>;

/** An edited copy of a run's artifact. It changes nothing in that run, and a re-run may use it in the original's place. */
export const revisionSchema = artifactSchema.extend({
  revision_of: z.string(),
  /** Counts from 1 for each original. */
  number: z.number(),
  created_at: z.string(),
});
export type Revision = z.output<typeof revisionSchema>;

export function isRevisable({ format }: Pick<Artifact, "format">): boolean {
  return format !== "image" && format !== "file";
}
