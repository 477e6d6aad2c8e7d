import type { Expression } from "kysely";
import { z } from "zod";
import type { AuditDetail } from "../../../shared/team/audit.ts";
import { deleteExpiredRuns, type Expiry, expiredRunIds, wakeStrandedStages } from "../../kernel/index.ts";
import { pruneBlobs } from "../../platform/blobs/index.ts";
import { type Db, sweep } from "../../platform/db/index.ts";
import { pruneFailedJobs } from "../../platform/jobs/index.ts";
import { adminRoute, type Feature, router, type Services } from "../../platform/rpc/index.ts";
import { pruneArchivedApps } from "../apps/index.ts";
import { audited } from "../audit/index.ts";
import { pruneUploads } from "../files/index.ts";

declare module "../../platform/db/database.ts" {
  interface Database {
    /** One row. */
    retention: { run_days: number | null };
  }
}

declare module "../../platform/rpc/feature.ts" {
  interface Feature {
    /** Hourly, after expired runs have gone. Logs are kept back to `logsSince`. */
    prune?(db: Db, logsSince: Date): Promise<void>;
    /** Selects the ids of the ended runs that its unfinished work still reads. None may be null. */
    runsInUse?(db: Db): Expression<unknown>;
    /** Selects the ids of the uploads that it holds. None may be null. */
    uploadsInUse?(db: Db): Expression<unknown>;
  }
}

const TEST_RUN_DAYS = 30;
const UPLOAD_DAYS = 30;
const LOG_DAYS = 30;
const BATCH = 200;

type Pruner = Pick<Services, "db" | "features" | "kernel">;

/** How many days an ended run is kept, or null to keep it for good. */
async function retentionDays(db: Db): Promise<number | null> {
  return (await db.selectFrom("retention").select("run_days").executeTakeFirstOrThrow()).run_days;
}

/** A step that fails is reported, and holds up no other. */
export async function pruneExpired(services: Pruner, stopping: AbortSignal): Promise<void> {
  const { db, features } = services;
  const steps: (() => Promise<unknown>)[] = [
    () => pruneRuns(services, stopping),
    () => pruneArchivedApps(services),
    ...features.map((feature) => async () => feature.prune?.(db, before(LOG_DAYS))),
    () => wakeStrandedStages(db),
    () => pruneFailedJobs(db, before(LOG_DAYS)),
    () => pruneUnusedUploads(services),
    () => pruneBlobs(db),
  ];
  await sweep(steps, (step) => step());
}

/** Deletes one batch of expired runs, with their children, and returns how many. Only a run that has ended expires. */
export async function pruneRunBatch(services: Pruner): Promise<number> {
  return deleteExpiredRuns(services.db, await expiryOf(services), { limit: BATCH });
}

async function pruneRuns(services: Pruner, stopping: AbortSignal): Promise<void> {
  try {
    while (!stopping.aborted && (await pruneRunBatch(services)) === BATCH);
  } catch {
    // One run that cannot be deleted spoils its whole batch. Taken singly, it fails alone, and is reported.
    const { db } = services;
    const expiry = await expiryOf(services);
    await sweep(
      await expiredRunIds(db, expiry),
      async (id) => stopping.aborted || deleteExpiredRuns(db, expiry, { id }),
    );
  }
}

async function expiryOf({ db, features }: Pruner): Promise<Expiry> {
  const days = await retentionDays(db);
  return {
    testsEndedBefore: before(TEST_RUN_DAYS),
    endedBefore: days === null ? null : before(days),
    spared: features.flatMap((feature) => feature.runsInUse?.(db) ?? []),
  };
}

/** A run has its own copy of each file, so an upload is never kept longer than a run. */
async function pruneUnusedUploads({ db, features }: Pruner): Promise<void> {
  const days = Math.min((await retentionDays(db)) ?? UPLOAD_DAYS, UPLOAD_DAYS);
  await pruneUploads(
    db,
    before(days),
    features.flatMap((feature) => feature.uploadsInUse?.(db) ?? []),
  );
}

function before(days: number): Date {
  return new Date(Date.now() - days * 24 * 60 * 60 * 1000);
}

const retentionSchema = z.object({ run_days: z.int().nullable(), test_run_days: z.int() });

const retentionRouter = router({
  get: adminRoute("GET", "/api/retention", "Read how long runs are kept")
    .output(retentionSchema)
    .query(async ({ ctx }) => ({ run_days: await retentionDays(ctx.db), test_run_days: TEST_RUN_DAYS })),

  set: adminRoute("PUT", "/api/retention", "Set how long ended runs are kept")
    .input(z.strictObject({ run_days: z.int().min(1).max(36_500).nullable().describe("Null keeps them for good") }))
    .output(retentionSchema)
    .mutation(async ({ ctx: { db, actor }, input }) => {
      const settings = async (trx: Db): Promise<AuditDetail> => ({ run_days: await retentionDays(trx) });
      await audited(db, { actor, action: "settings.retention_set", detail: input, settings }, (trx) =>
        trx.updateTable("retention").set(input).execute(),
      );
      return { ...input, test_run_days: TEST_RUN_DAYS };
    }),
});

export const retentionFeature = {
  routers: { retention: retentionRouter },
  sweeps: (services) => [{ everyMs: 3_600_000, run: (stopping) => pruneExpired(services, stopping) }],
} satisfies Feature;
