import { z } from "zod";

/** The settings of every trigger that looks at its source from time to time. */
export const pollingShape = {
  every_minutes: z.int().min(1).max(527_040).default(5),
  backfill: z.boolean().optional().describe("The first look starts a run for all that is there already"),
};
