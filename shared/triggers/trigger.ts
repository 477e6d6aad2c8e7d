import { z } from "zod";
import { jsonValue } from "../json.ts";
import { belongsToSchema } from "../team/automation.ts";
import { feedConfigSchema } from "./feed.ts";
import { mailConfigSchema } from "./mail.ts";
import { pollConfigSchema } from "./poll.ts";
import { webhookConfigSchema } from "./webhook.ts";

export { TRIGGER_KINDS, TRIGGER_NAMES, type TriggerKind } from "./names.ts";

/** What a trigger watches, and how. */
export const triggerSetupSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("webhook"), config: webhookConfigSchema }),
  z.object({ kind: z.literal("feed"), config: feedConfigSchema }),
  z.object({ kind: z.literal("mail"), config: mailConfigSchema }),
  z.object({ kind: z.literal("poll"), config: pollConfigSchema }),
]);
export type TriggerSetup = z.output<typeof triggerSetupSchema>;

export const OUTCOMES = ["started", "filtered", "repeated", "refused", "kept", "caught"] as const;
/** `kept` does not fit the form, and starts once it does. `caught` is a sample, and starts nothing by itself. */
export type Outcome = (typeof OUTCOMES)[number];

export const TRIGGER_LIMITS = {
  /** Of one owner, on one App. */
  triggers: 100,
  /** GitHub sends no more either. A multipart form that is not signed has the limits of uploads instead. */
  bodyBytes: 25 * 1024 * 1024,
  keptEvents: 10_000,
  listenMinutes: 10,
} as const;

export const mappingSchema = z
  .array(z.object({ uid: z.string(), id: z.string(), value: jsonValue }))
  .describe("`input` by each field's uid, which outlasts a rename");

export const eventSummarySchema = z.object({
  id: z.string(),
  outcome: z.enum(OUTCOMES),
  reason: z.string().nullable().describe("Why it started no run"),
  title: z.string().describe("A few words of it"),
  execution_id: z.string().nullable().describe("Its run or, for a repeat, that of the first arrival"),
  is_replay: z.boolean(),
  has_event: z.boolean().describe("Its content was stored, so it can be read and replayed"),
  received_at: z.iso.datetime(),
});
export type EventSummary = z.output<typeof eventSummarySchema>;

export const eventSchema = eventSummarySchema.extend({ event: jsonValue });
export type TriggerEvent = z.output<typeof eventSchema>;

const triggerShape = {
  id: z.string(),
  app_id: z.string(),
  belongs_to: belongsToSchema,
  revision: z.int().describe("Raised by every change"),
  name: z.string(),
  enabled: z.boolean(),
  when: z.string().describe("A condition on `event`. Blank lets every event through"),
  input: z
    .record(z.string(), jsonValue)
    .nullable()
    .describe(
      "The form's answers by field id, as templates of `event`. Null fills each field from the key of its name",
    ),
  mapping: mappingSchema.nullable(),
  url: z.string().nullable().describe("A webhook's address. Null where a restore without the secret hid it"),
  has_secret: z.boolean(),
  version: z.int().nullable().describe("The version that it would run now"),
  problem: z.string().nullable().describe("Why it cannot start runs as it is"),
  lacks: z.string().nullable().describe("The connect or consent that its events wait for"),
  error: z.string().nullable().describe("Why its last look failed"),
  failures: z.int().describe("How many looks in a row have failed"),
  looked_at: z.iso.datetime().nullable().describe("Its last look that succeeded"),
  next_look_at: z.iso.datetime().nullable(),
  kept: z.int().describe("How many events wait for a mapping that fits"),
  is_listening: z.boolean(),
  sample_id: z.string().nullable().describe("The event that was caught by listening, or else the latest"),
  last_event: eventSummarySchema.nullable(),
  created_at: z.iso.datetime(),
};

const [webhook, feed, mail, poll] = triggerSetupSchema.options;
export const triggerReplySchema = z.discriminatedUnion("kind", [
  webhook.extend(triggerShape),
  feed.extend(triggerShape),
  mail.extend(triggerShape),
  poll.extend(triggerShape),
]);
export type TriggerReply = z.output<typeof triggerReplySchema>;

export const lookReportSchema = z.object({
  started: z.int(),
  filtered: z.int(),
  kept: z.int(),
  marked_seen: z.int().describe("What a first look found there already"),
  execution_ids: z.array(z.string()),
  error: z.string().nullable().describe("Why the look failed, or broke off"),
});
export type LookReport = z.output<typeof lookReportSchema>;

export const eventPreviewSchema = z.object({
  passes: z.boolean().describe("Whether `when` lets it through"),
  reason: z.string().nullable().describe("Why not"),
  input: z.record(z.string(), jsonValue).describe("The answers that it gives, by field id. A file's is an upload's id"),
  files: z.array(z.object({ id: z.string(), name: z.string(), size: z.number() })),
  issues: z.array(z.object({ path: z.string(), message: z.string() })).describe("Paths are `input.FIELD` and `when`"),
});
export type EventPreview = z.output<typeof eventPreviewSchema>;
