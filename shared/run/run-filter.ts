import { z } from "zod";
import { runStatusSchema } from "./run.ts";
import { triggerSchema } from "./trigger.ts";

/** `waiting` picks those `running` runs that have a pending gate. */
export const statusFilterSchema = z.enum([...runStatusSchema.options, "waiting"]);

export const LONGEST_SEARCH = 200;

const moment = z.union(
  [z.iso.datetime({ offset: true }), z.iso.date()],
  "Write a date like 2027-03-15, or a time like 2027-03-15T09:00:00Z.",
);

/** What a list and an App's figures can both be narrowed by. A date alone means its start, in UTC. */
export const runScopeShape = {
  runner_id: z.string().optional(),
  trigger: triggerSchema.optional(),
  automation_id: z
    .string()
    .optional()
    .describe("The schedule, trigger or public link that started it, or the run that it repeats"),
  since: moment.optional().describe("Started at this time or later"),
  before: moment.optional().describe("Started before this time"),
};
export type RunScope = z.output<z.ZodObject<typeof runScopeShape>>;
