import { z } from "zod";
import type { Problem } from "./problem.ts";

/** Something outside an App that one of its versions would stop from working. */
export const breakageSchema = z.object({
  code: z.string().describe("What breaks, like `breaks_schedule`"),
  message: z.string(),
});
export type Breakage = z.output<typeof breakageSchema>;

type BreakageCode =
  "breaks_webhook" | "breaks_parent" | "breaks_link" | "breaks_runs" | "needs_consent" | "needs_grant";

export function breakage(code: BreakageCode, message: string): Problem {
  return { severity: "warning", code, path: "stages", place: {}, message };
}

/** As the replies that are older than `code` list them. */
export function brokenSchedulesIn(breaks: readonly Breakage[]): string[] {
  return breaks.flatMap(({ code, message }) => (["breaks_schedule", "breaks_trigger"].includes(code) ? message : []));
}
