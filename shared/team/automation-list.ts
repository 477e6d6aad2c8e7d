import { z } from "zod";
import { asleepSchema, leftOutSchema, runStatusSchema, unmetSchema } from "../run/run.ts";
import { AUTOMATION_KINDS } from "./automation.ts";

export const FAILURE_DAYS = 7;
/** Counting stops here, so that a storm costs the list no more than a bad day. */
export const MOST_FAILURES = 1000;

const stateSchema = z.enum(["active", "paused", "problem", "lacks_connect"]);

export const listedAutomationSchema = z.object({
  id: z.string().describe("Also the `automation_id` that its runs are listed by"),
  kind: z.enum(AUTOMATION_KINDS),
  name: z.string(),
  description: z.string().describe("When it runs, or what it watches or sends"),
  path: z.string().describe("The page of the web app on which it is set up"),
  app_id: z.string(),
  app_name: z.string().nullable().describe("Null when the App is no longer shared with you"),
  belongs_to: z
    .enum(["app", "me", "owner"])
    .describe("`owner`: the public link of an App that you edit and do not own"),
  enabled: z.boolean(),
  can_change: z.boolean(),
  state: stateSchema,
  needs_attention: z.boolean(),
  problem: z.string().nullable().describe("What is wrong with it, or which connect or consent it lacks"),
  version: z.int().nullable().describe("The version that its next run would use"),
  is_stale: z.boolean().describe("Its `state` and `version` date from before a recent change. Ask again"),
  last_run: z
    .object({
      id: z.string(),
      at: z.iso.datetime(),
      status: runStatusSchema,
      left_out: leftOutSchema,
      asleep: asleepSchema,
      unmet: unmetSchema.nullable(),
      waiting: z.boolean(),
      can_open: z.boolean(),
    })
    .nullable(),
  last_delivery: z
    .object({ at: z.iso.datetime(), status: z.enum(["pending", "retrying", "delivered", "failed"]) })
    .nullable(),
  next_at: z.iso.datetime().nullable().describe("A schedule's next run, or a trigger's next look"),
  expect_every_minutes: z.int().nullable().describe("A trigger that starts no run for this long raises an alert"),
  failures: z.int().describe(`Failed runs or deliveries in the last ${FAILURE_DAYS} days, up to ${MOST_FAILURES}`),
  waiting_reviews: z.int(),
  cost_usd: z.number().describe("This month, by UTC, with child runs and deleted runs"),
});
export type ListedAutomation = z.output<typeof listedAutomationSchema>;

export const automationSearchSchema = z.object({
  q: z.string().max(200).optional().describe("Words in its name, its description or its App's name"),
  app_id: z.string().optional(),
  kind: z.enum(AUTOMATION_KINDS).optional(),
  state: z.enum(["attention", ...stateSchema.options]).optional(),
  belongs_to: z.enum(["app", "me"]).optional(),
});
export type AutomationSearch = z.output<typeof automationSearchSchema>;

function fold(text: string): string {
  return text
    .normalize("NFD")
    .replace(/\p{Diacritic}/gu, "")
    .toLowerCase();
}

export function searchAutomations(all: ListedAutomation[], search: AutomationSearch): ListedAutomation[] {
  const words = fold(search.q ?? "").split(/\s+/);
  return all.filter((one) => {
    const text = fold(`${one.name} ${one.description} ${one.app_name ?? ""}`);
    return (
      (["app_id", "kind", "belongs_to"] as const).every((key) => (search[key] ?? one[key]) === one[key]) &&
      (search.state === "attention" ? one.needs_attention : (search.state ?? one.state) === one.state) &&
      words.every((word) => text.includes(word))
    );
  });
}
