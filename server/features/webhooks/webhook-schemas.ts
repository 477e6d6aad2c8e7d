import { z } from "zod";
import { jsonValue } from "../../../shared/json.ts";
import { runStatusSchema } from "../../../shared/run/run.ts";
import { deliveryAttemptSchema, webhookEventSchema } from "../../../shared/webhooks.ts";
import { timestampSchema } from "../../platform/rpc/index.ts";
import { belongingEditShape, belongingShape } from "../apps/index.ts";

const LONGEST_BODY = 100_000;

export const webhookUrlSchema = z
  .url({ protocol: /^https?$/, error: "Enter an address that starts with https:// or http://." })
  .max(2000, "Use at most 2,000 characters.");

const bodySchema = z
  .record(z.string(), jsonValue)
  .describe("JSON whose strings are templates. Null sends the usual body");

export const webhookEditSchema = z
  .object({
    ...belongingEditShape,
    url: webhookUrlSchema,
    events: z.array(webhookEventSchema).min(1, "Choose at least one way for a run to end."),
    body: bodySchema
      .refine((body) => JSON.stringify(body).length <= LONGEST_BODY, "A body holds at most 100,000 characters.")
      .nullable(),
    enabled: z.boolean(),
  })
  .partial();
export type WebhookEdit = z.output<typeof webhookEditSchema>;

export const deliverySchema = z.object({
  id: z.string().describe("Sent as webhook-id, the same on every attempt"),
  execution_id: z.string(),
  run_title: z.string().nullable(),
  event: runStatusSchema,
  by_hand: z.boolean(),
  is_latest: z.boolean().describe("False once its run has been sent again"),
  status: z.enum(["pending", "delivered", "failed"]),
  attempts: z.array(deliveryAttemptSchema),
  next_attempt_at: timestampSchema.nullable(),
  created_at: timestampSchema,
});
export type DeliveryReply = z.input<typeof deliverySchema>;

export const webhookSchema = z.object({
  id: z.string(),
  app_id: z.string(),
  ...belongingShape,
  schedule_id: z.string().nullable().describe("Set when it is only for the runs of that schedule"),
  url: z.string(),
  events: z.array(webhookEventSchema),
  body: bodySchema.nullable(),
  enabled: z.boolean(),
  undelivered: z.int().describe("How many runs' latest delivery has failed, or is being tried again"),
  last_delivery: deliverySchema.nullable(),
  secret: z.string().optional().describe("Signs each request. Only in the reply that makes it"),
  created_at: timestampSchema,
});
export type WebhookReply = z.input<typeof webhookSchema>;
