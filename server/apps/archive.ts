import { type SelectQueryBuilder, sql } from "kysely";
import { audited } from "../audit/record-audit.ts";
import type { Database, Db } from "../db/database.ts";
import type { Actor } from "../rpc/actor.ts";
import { requireApp } from "./access.ts";

const DAYS_KEPT = 30;

/** Archiving twice does not restart the clock. */
export async function archiveApp(db: Db, actor: Actor, appId: string): Promise<{ id: string; archived_at: string }> {
  const app = await requireApp(db, actor, appId, "own");
  const archivedAt = app.archived_at ?? new Date();
  if (!app.archived_at) await setArchived(db, actor, app.id, archivedAt);
  return { id: app.id, archived_at: archivedAt.toISOString() };
}

export async function restoreApp(db: Db, actor: Actor, appId: string): Promise<void> {
  const app = await requireApp(db, actor, appId, "own");
  if (app.archived_at) await setArchived(db, actor, app.id, null);
}

export async function setArchived(db: Db, actor: Actor, app_id: string, archived_at: Date | null): Promise<void> {
  await audited(db, { actor, action: archived_at ? "app.archived" : "app.restored", app_id }, (trx) =>
    trx.updateTable("apps").set({ archived_at }).where("id", "=", app_id).execute(),
  );
}

/** The Apps whose time in the archive is up. */
export function expiredApps(db: Db): SelectQueryBuilder<Database, "apps", { id: string }> {
  return db
    .selectFrom("apps")
    .select("id")
    .where("archived_at", "<", sql<Date>`now() - make_interval(days => ${DAYS_KEPT})`);
}
