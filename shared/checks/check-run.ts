import { z } from "zod";
import { checkSchema } from "../app/example.ts";
import type { RunError, RunErrorCode } from "../run/run-error.ts";
import { usageSchema } from "../run/usage.ts";

/** Why a check could not run. It says nothing of the App, for better or worse, and holds none of a run's data. */
const obstacleSchema = z.enum([
  "budget",
  "model",
  "sandbox",
  "skill",
  "connect",
  "rate_limit",
  "grading",
  "cancelled",
  "fault",
]);
export type Obstacle = z.output<typeof obstacleSchema>;

const WORDS: Record<Obstacle, string> = {
  budget: "a budget was spent",
  model: "no model was available",
  sandbox: "scripts could not run on this server",
  skill: "a skill is not installed",
  connect: "a connect is not authorized",
  rate_limit: "a service's rate limit was reached",
  grading: "a rubric could not be graded",
  cancelled: "a run was cancelled",
  fault: "the server had a fault",
};

/** Completes "They could not run: …". */
export function describeObstacles(obstacles: readonly Obstacle[]): string {
  return obstacles.map((obstacle) => WORDS[obstacle]).join("; ");
}

/** Null for what the App itself brought about. */
const BY_CODE: Record<RunErrorCode, Obstacle | null> = {
  budget_exceeded: "budget",
  model_not_configured: "model",
  model_error: "model",
  sandbox_unavailable: "sandbox",
  skill_not_installed: "skill",
  connect_unauthorized: "connect",
  rate_limited: "rate_limit",
  worker_crashed: "fault",
  internal_error: "fault",
  required_input_missing: null,
  variable_missing: null,
  stage_timeout: null,
  step_limit: null,
  agent_gave_up: null,
  artifact_format_mismatch: null,
  condition_error: null,
  round_limit: null,
  bad_time: null,
  tool_error: null,
  script_error: null,
  sandbox_oom: null,
  gate_rejected: null,
  gate_timeout: null,
  needs_person: null,
  child_run_failed: null,
};

/** One code covers both a model that is not to be had and one that turned down what the App asked of it. */
const MODEL_TURNED_IT_DOWN =
  /reply was cut off|declined to answer|input is too long|cannot write as many|refused (the request|“)/;

export function obstacleOf({ code, message }: RunError): Obstacle | null {
  return code === "model_error" && MODEL_TURNED_IT_DOWN.test(message) ? null : BY_CODE[code];
}

export const MOST_REPEATS = 10;

/** A saved version, or the editors' draft. */
export const checkedEditionSchema = z.union([z.int32().min(1), z.literal("draft")]);
export type CheckedEdition = z.output<typeof checkedEditionSchema>;

const verdictSchema = z.object({
  ...checkSchema.shape,
  passed: z.boolean(),
  could_not_run: z.literal(true).optional().describe("It neither passed nor failed"),
  reason: z.string().describe("Why it failed, or for a rubric why the model decided as it did"),
  model_graded: z.boolean(),
});
export type Verdict = z.output<typeof verdictSchema>;

const checkResultSchema = z.object({
  example_id: z.string(),
  example_uid: z.string().describe("The same in every version"),
  example_name: z.string(),
  repeat: z.number().describe("From 1"),
  status: z.enum(["pending", "running", "passed", "failed", "could_not_run", "cancelled"]),
  error: z.string().nullable().describe("Why its run failed, or could not run"),
  execution_id: z.string().nullable(),
  reused_stages: z.array(z.string()),
  outputs_hash: z.string().nullable().describe("Equal for two results whose artifacts are all the same"),
  usage: usageSchema,
  duration_ms: z.number(),
  checks: z.array(verdictSchema),
});
/** One run of one example, and how its checks came out. */
export type CheckResult = z.output<typeof checkResultSchema>;

/** How a check run came out, with nothing of its data. */
export const checkSummarySchema = z.object({
  status: z.enum(["running", "completed", "cancelled"]),
  passed: z.number().describe("Checks. An example that has none counts as one: that its run completes"),
  failed: z.number(),
  could_not_run: z.number().describe("Checks that neither passed nor failed"),
  obstacles: z.array(obstacleSchema).describe("Why those could not run"),
});
export type CheckSummary = z.output<typeof checkSummarySchema>;

export const checkRunSchema = checkSummarySchema.extend({
  id: z.string(),
  app_id: z.string(),
  app_version: z.number().nullable().describe("Null for the draft"),
  repeats: z.number(),
  reuse: z.boolean(),
  usage: usageSchema,
  created_at: z.string(),
  duration_ms: z.number(),
  results: z.array(checkResultSchema),
});
export type CheckRun = z.output<typeof checkRunSchema>;
