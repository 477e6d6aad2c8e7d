import { z } from "zod";
import { integrationViewSchema } from "./integration.ts";

/** One thing that an App may do while it holds a person's connects. */
export const grantSchema = z.object({
  key: z.string(),
  kind: z.enum(["read", "write", "host", "skill", "app", "reviewer"]),
  label: z.string(),
  /** Of a host or a skill: the App may write to it, and so pass on what it has read. */
  sends: z.boolean().optional(),
});
export type Grant = z.output<typeof grantSchema>;

const needSchema = z.object({
  /** What the App names: a provider's id, or a category. */
  id: z.string(),
  /** Null when this server has no such provider. */
  provider: integrationViewSchema.nullable(),
  required: z.boolean(),
  /** The ids of the permissions that its tools need. */
  permissions: z.array(z.string()),
  status: z.enum(["ready", "missing", "lapsed", "too_narrow"]),
});
export type Need = z.output<typeof needSchema>;

/** A provider at which a run acts through a shared connect, and never through its runner's own. */
const sharedUseSchema = z.object({
  provider: z.object({ id: z.string(), name: z.string() }),
  /** Of the shared connect. Null where the App has none. */
  name: z.string().nullable(),
  account: z.string().nullable(),
  /** `outgrown`: the version wants more than was granted. */
  status: z.enum(["ready", "ungranted", "revoked", "outgrown", "lapsed", "too_narrow"]),
  /** Null when it is ready. */
  problem: z.string().nullable(),
  /** The problem keeps a run from starting. */
  blocks: z.boolean(),
});
export type SharedUse = z.output<typeof sharedUseSchema>;

/** A skill whose MCP server each person signs in to. */
const signInNeedSchema = z.object({ skill: z.string(), ready: z.boolean() });
export type SignInNeed = z.output<typeof signInNeedSchema>;

const consentRequestSchema = z.object({
  /** The App does not run until it is given. Otherwise only schedules wait for it. */
  required: z.boolean(),
  grants: z.array(grantSchema.extend({ is_new: z.boolean() })),
  /** The person has allowed this App something before. */
  asked_before: z.boolean(),
  /** The Apps, this one or those below it, that someone else has changed since the person saw them. */
  changed: z.array(z.object({ app_id: z.string(), name: z.string(), from: z.number(), to: z.number() })),
  /** The other people who wrote in the App, in those below it, or in a skill's edit that is not yet allowed. */
  writers: z.array(z.string()),
  /** It holds work from another App: a fork, a pull or an accepted proposal. */
  has_imports: z.boolean(),
  /** Names exactly what is shown. Send it back to accept. */
  fingerprint: z.string(),
});
export type ConsentRequest = z.output<typeof consentRequestSchema>;

/** What stands between a person and a run of an App with their connects. */
export const readinessSchema = z.object({
  needs: z.array(needSchema),
  shared: z.array(sharedUseSchema),
  sign_ins: z.array(signInNeedSchema),
  consent: consentRequestSchema.nullable(),
});
export type Readiness = z.output<typeof readinessSchema>;

export const consentSchema = z.object({
  app_id: z.string(),
  app_name: z.string(),
  owner_id: z.string(),
  owner_name: z.string(),
  accepted_at: z.string(),
  /** Null when only a draft was accepted. */
  accepted_version: z.number().nullable(),
  current_version: z.number().describe("The one that runs now"),
  /** The person's runs of it that withdrawing would cancel. */
  unfinished_runs: z.number(),
});
export type Consent = z.output<typeof consentSchema>;
