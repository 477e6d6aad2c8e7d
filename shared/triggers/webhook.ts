import { z } from "zod";
import { SCHEMES, type Scheme } from "./names.ts";

export { SCHEME_NAMES, SCHEMES, type Scheme } from "./names.ts";

export const HOOK_METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"] as const;

export const webhookConfigSchema = z.strictObject({
  verify: z
    .strictObject({
      scheme: z.enum(SCHEMES),
      secret: z
        .string()
        .trim()
        .min(1)
        .max(1000)
        .optional()
        .describe("Never shown again. Left out, the saved one stays"),
      header: z
        .string()
        .regex(/^[\w-]{1,100}$/, "Enter a header's name, such as X-Token.")
        .optional()
        .describe("For the scheme `header`. By default, Authorization"),
    })
    .optional(),
  key: z.string().max(1000).optional().describe("A template that identifies an event. A scheme brings its own"),
  methods: z.array(z.enum(HOOK_METHODS)).min(1).optional().describe("Left out, any"),
  lists: z.array(z.string().max(200)).max(100).optional().describe("The elements of an XML body that are always lists"),
  reply: z
    .strictObject({
      from: z.string().describe("STAGE.ARTIFACT"),
      status: z.int().min(200).max(599).optional(),
      wait_seconds: z.number().min(0).max(300).optional().describe("After that the answer is 202"),
    })
    .optional(),
  plain: z.boolean().optional().describe("The body is the form, by field id, and the answer is the execution"),
  ignore_unknown_keys: z.boolean().optional().describe("Of a plain one: a key that names no field is not refused"),
});
export type WebhookConfig = z.output<typeof webhookConfigSchema>;

/** A little less than the sender waits: Slack three seconds, and GitHub ten. */
export function usualWaitSeconds(scheme: Scheme | undefined): number {
  return scheme === "slack" ? 2.5 : scheme === "github" ? 8 : 20;
}
