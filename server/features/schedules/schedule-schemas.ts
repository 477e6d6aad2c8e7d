import { z } from "zod";
import { jsonValue } from "../../../shared/json.ts";
import { leftOutSchema, runStatusSchema } from "../../../shared/run/run.ts";
import { storableText } from "../../platform/db/index.ts";
import { timestampSchema } from "../../platform/rpc/index.ts";
import { emailSchema } from "../accounts/index.ts";
import { webhookUrlSchema } from "../webhooks/index.ts";
import { TICK_OUTCOMES } from "./tables.ts";

const answersSchema = z
  .record(z.string(), jsonValue)
  .describe('The form\'s answers, by field id. A date or a range may be like { "dynamic": "yesterday" }');

export const tickSchema = z.object({
  seq: z.int(),
  due_at: timestampSchema,
  outcome: z.enum(TICK_OUTCOMES),
  message: z.string().nullable().describe("Why it started no run, or why its run failed"),
  execution_id: z.string().nullable(),
  run_title: z.string().nullable(),
  status: runStatusSchema.nullable(),
  left_out: leftOutSchema,
  waiting: z.boolean(),
  app_version: z.int().nullable(),
});

const factsSchema = z.object({
  id: z.string(),
  app_id: z.string(),
  app_name: z.string().nullable().describe("Null when the App is no longer shared with you"),
  description: z.string().describe("When it runs, in words"),
  next_runs: z.array(timestampSchema).describe("The next five times; none while it is paused"),
  version: z.int().nullable().describe("The version that its next run would use"),
  problem: z.string().nullable().describe("Why its next run could not start"),
  last_tick: tickSchema.nullable(),
  webhook_secret: z.string().optional().describe("Signs its webhook. Only in the reply that first sets webhook_url"),
  created_at: timestampSchema,
});

export const scheduleSchema = factsSchema.extend({
  name: z.string(),
  input: answersSchema,
  cron: z.string().nullable(),
  every_minutes: z.int().nullable(),
  timezone: z.string(),
  pinned_version: z.int().nullable(),
  enabled: z.boolean(),
  allow_overlap: z.boolean(),
  email_to: z.array(z.string()),
  webhook_url: z.string().nullable(),
});
export type ScheduleReply = z.input<typeof scheduleSchema>;

/** A reply's facts are taken back and ignored, so that read, edit, write works. Any other unknown key is refused. */
const ignoredFacts = Object.fromEntries(Object.keys(factsSchema.shape).map((key) => [key, z.unknown().optional()]));

export const scheduleEditSchema = z
  .strictObject({
    ...ignoredFacts,
    name: z.string().trim().max(100, "Use at most 100 characters.").transform(storableText),
    input: answersSchema,
    cron: z.string().trim().max(200).nullable().describe("Five parts, like 0 6 * * 1-5"),
    every_minutes: z.int().nullable().describe("A true interval, counted from when it is set"),
    timezone: z.string().trim().max(100).describe("An IANA name. The server's own by default"),
    pinned_version: z.int32().min(1).nullable(),
    enabled: z.boolean(),
    allow_overlap: z.boolean().describe("Start a run even while the last one is still going"),
    email_to: z
      .array(emailSchema)
      .max(20, "Use at most 20 addresses.")
      .describe("Who gets each completed run's results"),
    webhook_url: webhookUrlSchema.nullable(),
  })
  .partial();
export type ScheduleEdit = z.output<typeof scheduleEditSchema>;
