import { z } from "zod";

export const alertKindSchema = z.enum([
  "run_failed",
  "review_waiting",
  "nothing_ran",
  "not_delivered",
  "connect_expired",
  "budget",
]);
export type AlertKind = z.output<typeof alertKindSchema>;

/** Each is the name of its setting, and all that is told to someone who may not see the rest. */
export const ALERT_WORDS: Record<AlertKind, string> = {
  run_failed: "A run failed or fell short",
  review_waiting: "A review has waited too long",
  nothing_ran: "Nothing has run when it should have",
  not_delivered: "Results were not delivered",
  connect_expired: "A connect has expired",
  budget: "A budget is nearly or fully spent",
};

export const DEFAULT_REVIEW_MINUTES = 24 * 60;

const NOT_MINUTES = "Give a whole number of minutes, from 1 to 527,040, which is 366 days.";
export const minutesSchema = z
  .int(NOT_MINUTES)
  .min(1, NOT_MINUTES)
  .max(366 * 24 * 60, NOT_MINUTES);

export const alertSettingsSchema = z.object({
  editors: z.boolean().describe("Whether the App's editors are told of what belongs to the App"),
  people: z
    .array(z.string().max(254))
    .max(100, "Name at most 100 people and groups.")
    .describe("Who else is told: members' addresses, and groups' ids"),
  slack_channel: z
    .string()
    .trim()
    .regex(/^#?[\p{L}\p{M}\p{N}._-]{1,80}$/u, "Write the channel’s name, like #support, or its id.")
    .nullable(),
  kinds: z.array(alertKindSchema).max(100),
  review_minutes: minutesSchema.describe("How long a review may wait"),
});
export type AlertSettings = z.output<typeof alertSettingsSchema>;

const UNITS = [
  ["day", 24 * 60],
  ["hour", 60],
  ["minute", 1],
] as const;

/** The largest unit that divides them, with its size. */
export function unitOf(minutes: number): (typeof UNITS)[number] {
  return UNITS.find(([, size]) => minutes % size === 0) ?? UNITS[2];
}

/** "1 day", "36 hours", "90 minutes". */
export function describeMinutes(minutes: number): string {
  const [unit, size] = unitOf(minutes);
  return `${minutes / size} ${unit}${minutes === size ? "" : "s"}`;
}
