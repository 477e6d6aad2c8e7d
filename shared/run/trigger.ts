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

interface TriggerTraits {
  /** In a list or a filter. */
  label: string;
  /** Follows "started at 09:14". */
  phrase: string;
  /** It follows a standing order of its runner's, who is not there to see what runs. */
  isUnattended?: true;
  /** Its answers may have been read with its runner's connects. */
  readsAsRunner?: true;
}

export const TRIGGERS: Record<Trigger, TriggerTraits> = {
  manual: { label: "By hand", phrase: "by hand" },
  api: { label: "API", phrase: "through the API" },
  schedule: { label: "Schedule", phrase: "by a schedule", isUnattended: true },
  webhook: { label: "Webhook", phrase: "by a webhook", isUnattended: true },
  feed: { label: "Feed", phrase: "by a feed", isUnattended: true },
  mail: { label: "Mail", phrase: "by an email", isUnattended: true, readsAsRunner: true },
  poll: { label: "Poll", phrase: "by a poll", isUnattended: true, readsAsRunner: true },
  check: { label: "Check", phrase: "by a check" },
  app: { label: "Another App", phrase: "by another App" },
  public_link: { label: "Public link", phrase: "by a visitor" },
};
