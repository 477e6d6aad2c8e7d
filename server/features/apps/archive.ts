import { type SelectQueryBuilder, sql } from "kysely";
import { z } from "zod";
import { runsView, unfinishedRunIds } from "../../kernel/index.ts";
import { type Database, type Db, sweep } from "../../platform/db/index.ts";
import { publish } from "../../platform/pubsub/index.ts";
import type { Actor, Services } from "../../platform/rpc/index.ts";
import { audited } from "../audit/index.ts";
import { auditedApp, RIGHTS_CHANNEL, requireApp } from "./access.ts";

const DAYS_KEPT = 30;

export const archivedSchema = z.object({
  id: z.string(),
  archived_at: z.string(),
  unfinished_runs: z.int().describe("These go on. Any that is unfinished when the App is deleted is cancelled"),
});

/** It can be undone, so it cancels nothing. Archiving twice does not restart the clock. */
export async function archiveApp(db: Db, actor: Actor, appId: string): Promise<z.output<typeof archivedSchema>> {
  const app = await requireApp(db, actor, appId, "own");
  const archivedAt = app.archived_at ?? new Date();
  if (!app.archived_at) await setArchived(db, actor, app.id, archivedAt);
  const { unfinished_runs } = await db
    .selectFrom(runsView)
    .select(sql<number>`count(*)::int`.as("unfinished_runs"))
    .where("app_id", "=", app.id)
    .where("status", "in", ["pending", "running"])
    .where((eb) => eb("is_test", "=", false).or("runner_id", "=", actor.id))
    .executeTakeFirstOrThrow();
  return { id: app.id, archived_at: archivedAt.toISOString(), unfinished_runs };
}

export async function restoreApp(db: Db, actor: Actor, appId: string): Promise<void> {
  const app = await requireApp(db, actor, appId, "own");
  if (app.archived_at) await setArchived(db, actor, app.id, null);
}

export async function setArchived(db: Db, actor: Actor, app_id: string, archived_at: Date | null): Promise<void> {
  await audited(db, { actor, action: archived_at ? "app.archived" : "app.restored", app: auditedApp(app_id) }, (trx) =>
    trx.updateTable("apps").set({ archived_at }).where("id", "=", app_id).execute(),
  );
  await publish(db, RIGHTS_CHANNEL, app_id);
}

/** The Apps whose time in the archive is up. */
function expiredApps(db: Db): SelectQueryBuilder<Database, "apps", { id: string }> {
  return db
    .selectFrom("apps")
    .select("id")
    .where("archived_at", "<", sql<Date>`now() - make_interval(days => ${DAYS_KEPT})`);
}

/**
 * Deletes Apps with all that refers to them. Their forks live on. Their unfinished runs are cancelled first, which
 * stops their workers, withdraws their gates from people's Inboxes, and ends the runs that they started.
 */
export async function pruneArchivedApps({ db, kernel }: Pick<Services, "db" | "kernel">): Promise<void> {
  await sweep(await expiredApps(db).execute(), ({ id }) =>
    db.transaction().execute(async (trx) => {
      // Its owner may have restored it meanwhile.
      if (!(await expiredApps(trx).where("id", "=", id).forUpdate().executeTakeFirst())) return;
      for (const runId of await unfinishedRunIds(trx, id)) await kernel.cancel(trx, runId);
      await trx.deleteFrom("apps").where("id", "=", id).execute();
    }),
  );
}
