import { type Kernel, removeReviewer, runsView } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";

/** Cancels someone's runs, and takes them off the gates of other people's. */
export async function releaseRuns(db: Db, kernel: Kernel, userId: string): Promise<void> {
  for (const { id } of await unfinishedRuns(db, userId)) await kernel.cancel(db, id);
  await removeReviewer(db, userId);
}

/** Child runs aside, which end with their parents. */
export function unfinishedRuns(db: Db, runnerId: string): Promise<{ id: string }[]> {
  return db
    .selectFrom(runsView)
    .select("id")
    .where("runner_id", "=", runnerId)
    .where("ended_at", "is", null)
    .where("parent_run_id", "is", null)
    .execute();
}
