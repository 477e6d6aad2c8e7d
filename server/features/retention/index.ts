import { z } from "zod";
import { adminProcedure, type Feature, router } from "../../platform/rpc/index.ts";
import { audited } from "../audit/index.ts";
import { pruneExpired, retentionDays, TEST_RUN_DAYS } from "./retention.ts";

const retentionSchema = z.object({ run_days: z.int().nullable(), test_run_days: z.int() });

const retentionRouter = router({
  get: adminProcedure
    .meta({ rest: { method: "GET", path: "/api/retention", summary: "Read how long runs are kept" } })
    .output(retentionSchema)
    .query(async ({ ctx }) => ({ run_days: await retentionDays(ctx.db), test_run_days: TEST_RUN_DAYS })),

  set: adminProcedure
    .meta({ rest: { method: "PUT", path: "/api/retention", summary: "Set how long ended runs are kept" } })
    .input(z.strictObject({ run_days: z.int().min(1).max(36_500).nullable().describe("Null keeps them for good") }))
    .output(retentionSchema)
    .mutation(async ({ ctx: { db, actor }, input }) => {
      await audited(db, { actor, action: "settings.retention_set", detail: input }, (trx) =>
        trx.updateTable("retention").set(input).execute(),
      );
      return { ...input, test_run_days: TEST_RUN_DAYS };
    }),
});

export const retentionFeature = {
  routers: { retention: retentionRouter },
  sweeps: (services) => [{ everyMs: 3_600_000, run: (stopping) => pruneExpired(services, stopping) }],
} satisfies Feature;
