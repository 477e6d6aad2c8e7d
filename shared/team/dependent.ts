/** In the order in which they are listed, each with its heading. */
export const DEPENDENT_KINDS = {
  app: "Apps",
  table: "Tables",
  schedule: "Schedules",
  trigger: "Triggers",
  webhook: "Webhooks",
  public_link: "Public links",
  run: "Unfinished runs",
  review: "Reviews that wait for them",
  stage: "Stages that name them",
  group: "Groups",
  alert: "Alerts",
  recipient: "Emails of results",
  skill: "Skills",
  proposal: "Proposals",
  share_link: "Share links",
  invitation: "Invitations",
  token: "API tokens",
  connect: "Connects",
  chat: "Chats",
} as const;

export const FATES = ["passes", "stays", "paused", "ends"] as const;

/** Something that depends on a member, and what becomes of it when they are removed. */
export interface Dependent {
  kind: keyof typeof DEPENDENT_KINDS;
  name: string;
  /** The App that it is, or is of. Whoever cannot see that App is told neither its name nor this one's. */
  app_id?: string;
  /** `passes` to the heir and goes on; `stays` whose it is and goes on; is `paused`; or `ends`. */
  fate: (typeof FATES)[number];
  /** Why it is paused, or what else to know, in a sentence. It is shown only with the name. */
  note?: string;
  /** The page at which the heir finds it. */
  path?: string;
  /** How many it stands for, if not one. */
  count?: number;
}
