import { z } from "zod";
import { checkSchema } from "../app/example.ts";
import { usageSchema } from "../run/usage.ts";
import { obstacleSchema } from "./obstacle.ts";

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
