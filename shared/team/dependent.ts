import { z } from "zod";

/** In the order in which they are listed. */
export const DEPENDENT_KINDS = {
  app: { one: "App", heading: "Apps" },
  table: { one: "Table", heading: "Tables" },
  schedule: { one: "Schedule", heading: "Schedules" },
  trigger: { one: "Trigger", heading: "Triggers" },
  webhook: { one: "Webhook", heading: "Webhooks" },
  public_link: { one: "Public link", heading: "Public links" },
  run: { one: "Unfinished run", heading: "Unfinished runs" },
  review: { one: "Waiting review", heading: "Waiting reviews" },
  stage: { one: "Review stage", heading: "Review stages" },
  group: { one: "Group", heading: "Groups" },
  alert: { one: "Alert", heading: "Alerts" },
  recipient: { one: "Emailed results", heading: "Emailed results" },
  skill: { one: "Skill", heading: "Skills" },
  proposal: { one: "Proposal", heading: "Proposals" },
  share_link: { one: "Share link", heading: "Share links" },
  invitation: { one: "Invitation", heading: "Invitations" },
  token: { one: "API token", heading: "API tokens" },
  connect: { one: "Connect", heading: "Connects" },
  chat: { one: "Chat", heading: "Chats" },
} as const;
type Kind = keyof typeof DEPENDENT_KINDS;

const isKind = (text: string): text is Kind => Object.hasOwn(DEPENDENT_KINDS, text);

export const KINDS_IN_ORDER = Object.keys(DEPENDENT_KINDS).filter(isKind);

const FATES = ["passes", "stays", "paused", "fails", "ends"] as const;

/** Something that depends on a member, and what becomes of it when they are removed. */
export interface Dependent {
  kind: Kind;
  name: string;
  /** The App that it is, or is of. Whoever cannot see that App is told neither its name nor this one's. */
  app_id?: string;
  /** Likewise. */
  table_id?: string;
  /** It `passes` to the heir; `stays` as it is; is the heir's and `paused`; is left on and `fails`; or `ends`. */
  fate: (typeof FATES)[number];
  /** Why it is paused, or what else to know, in a sentence. It is shown only with the name. */
  note?: string;
  /** The page at which the heir finds it. */
  path?: string;
  /** How many it stands for, if not one. */
  count?: number;
}

export const shownDependentSchema = z.object({
  kind: z.enum(KINDS_IN_ORDER),
  name: z.string().nullable().describe("Null for those of Apps or tables that you cannot see, which are only counted"),
  app_name: z.string().nullable(),
  fate: z.enum(FATES),
  note: z.string().nullable(),
  path: z.string().nullable(),
  count: z.int(),
});
export type ShownDependent = z.output<typeof shownDependentSchema>;

/** In one line, for the heir. */
export function describeDependent({ kind, name, app_name, fate, note, count }: ShownDependent): string {
  const { one, heading } = DEPENDENT_KINDS[kind];
  const what = `${count > 1 ? `${heading} (${count})` : one}: ${name ?? "in an App that you cannot see"}`;
  const named = app_name ? `${what}, in ${app_name}` : what;
  return fate === "passes" ? named : `${named}. ${fate === "paused" ? "Paused" : "Will fail"}. ${note}`;
}
