import { z } from "zod";
import { integrationViewSchema } from "./integration.ts";
import { grantSchema } from "./readiness.ts";

/** The one provider whose shared connect can also carry an App's alerts. */
export const ALERTS_PROVIDER = "slack";

export const sharedNameSchema = z
  .string("Give it a name.")
  .trim()
  .min(1, "Give it a name, like Support mailbox.")
  .max(60, "A name has at most 60 characters.")
  .regex(/^\P{C}*$/u, "Use only printable characters.");

/** What a grant is for. */
export const purposesSchema = z.object({
  for_runs: z.boolean().default(true).describe("Every run of the App uses it in place of the runner's own connect"),
  for_alerts: z.boolean().default(false).describe("The App's alerts are posted with it. Only for Slack"),
  watches: z
    .array(z.string().max(100))
    .max(50)
    .default([])
    .describe("The permissions with which the App's own triggers may read. It takes `for_runs`"),
});
export type Purposes = z.output<typeof purposesSchema>;

/** Who will see what an App reads. */
const audienceSchema = z.object({
  editors: z.array(z.string()).describe("By name, the owner first"),
  runners: z.enum(["editors", "everyone", "admins", "members"]),
});
export type Audience = z.output<typeof audienceSchema>;

const namedSchema = z.object({ id: z.string(), name: z.string() });

const grantFactsSchema = purposesSchema.extend({
  reach: z.array(grantSchema),
  granted_by: z.string(),
  granted_at: z.string(),
});
export type GrantFacts = z.output<typeof grantFactsSchema>;

const requestFactsSchema = purposesSchema.extend({ by: z.string(), note: z.string(), requested_at: z.string() });
export type RequestFacts = z.output<typeof requestFactsSchema>;

export const sharedConnectSchema = namedSchema.extend({
  provider: integrationViewSchema.nullable().describe("With this connect as its `connect`. Null once it is removed"),
  grants: z.array(
    grantFactsSchema.extend({
      app: namedSchema.extend({ archived: z.boolean() }),
      audience: audienceSchema,
      can_review: z.boolean().describe("You can see the App, or an editor has asked for a new grant"),
    }),
  ),
});
export type SharedConnect = z.output<typeof sharedConnectSchema>;

export const grantRequestSchema = requestFactsSchema.extend({ app: namedSchema, provider: namedSchema });
export type GrantRequest = z.output<typeof grantRequestSchema>;

/** What an admin is shown before they grant. */
export const grantReviewSchema = z.object({
  app: namedSchema,
  versions: z.array(z.number().nullable()).describe("Those that it covers. Null is the draft"),
  reach: z.array(grantSchema.extend({ is_new: z.boolean() })),
  dropped: z.array(z.string()).describe("What the present grant allows, and this one would not"),
  audience: audienceSchema,
  is_used: z.boolean().describe("A stage names this provider"),
  lacking: z.array(z.string()).describe("The permissions that the App needs, and the connect does not have"),
  replaces: z.string().nullable().describe("The shared connect that the App has for this provider now"),
  request: requestFactsSchema.nullable(),
  suggested: purposesSchema,
  fingerprint: z.string().describe("Names exactly what is shown. Send it back to grant"),
});
export type GrantReview = z.output<typeof grantReviewSchema>;

/** One provider, as an App's editors find it. */
export const appConnectSchema = z.object({
  provider: integrationViewSchema.describe("With the shared connect that is granted as its `connect`"),
  is_used: z.boolean().describe("A stage names this provider"),
  grant: grantFactsSchema
    .extend({
      name: z.string(),
      revoked: z.boolean(),
      wants_more: z.array(z.string()).describe("What the live or the latest version does beyond it"),
      draft_wants_more: z.array(z.string()).describe("What only the draft does beyond it"),
    })
    .nullable(),
  request: requestFactsSchema.nullable(),
});
export type AppConnect = z.output<typeof appConnectSchema>;
