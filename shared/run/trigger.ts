import { z } from "zod";

/** What starts a run. A new way to start one is added here and to `TRIGGERS`, and passed to `startRun`. */
export const triggerSchema = z.enum([
  "manual",
  "api",
  "schedule",
  "webhook",
  "feed",
  "mail",
  "poll",
  "check",
  "app",
  "public_link",
]);
export type Trigger = z.output<typeof triggerSchema>;

/** `label` names it in a list or a filter; `phrase` follows "started at 09:14". */
export const TRIGGERS: Record<Trigger, { label: string; phrase: string }> = {
  manual: { label: "By hand", phrase: "by hand" },
  api: { label: "API", phrase: "through the API" },
  schedule: { label: "Schedule", phrase: "by a schedule" },
  webhook: { label: "Webhook", phrase: "by a webhook" },
  feed: { label: "Feed", phrase: "by a feed" },
  mail: { label: "Mail", phrase: "by an email" },
  poll: { label: "Poll", phrase: "by a poll" },
  check: { label: "Check", phrase: "by a check" },
  app: { label: "Another App", phrase: "by another App" },
  public_link: { label: "Public link", phrase: "by a visitor" },
};
