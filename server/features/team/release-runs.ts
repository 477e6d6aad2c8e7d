import { sql } from "kysely";
import { cancelRun } from "../../kernel/end-run.ts";
import { gatesView, runsView } from "../../kernel/queries.ts";
import { changeRun } from "../../kernel/run-change.ts";
import type { Db } from "../../platform/db/index.ts";

/** Cancels someone's runs, and takes them off the gates of other people's. */
export async function releaseRuns(db: Db, userId: string): Promise<void> {
  for (const { id } of await unfinishedRuns(db, userId)) await cancelRun(db, id);
  const gates = await db
    .selectFrom(gatesView)
    .innerJoin(runsView, "runs.id", "gates.run_id")
    .select(["gates.id", "run_id"])
    .where("gates.status", "=", "pending")
    .where((eb) => eb("reviewer_ids", "@>", eb.val([userId])))
    // A parent is locked before its children.
    .orderBy("runs.created_at")
    .execute();
  for (const gate of gates) {
    await changeRun(db, gate.run_id, ({ db: trx, run }) =>
      trx
        .updateTable("gates")
        .set({
          reviewer_ids: sql`coalesce(nullif(array_remove(reviewer_ids, ${userId}), '{}'), array[${run.runner_id}])`,
        })
        .where("id", "=", gate.id)
        .execute(),
    );
  }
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
