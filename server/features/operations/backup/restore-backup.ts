import { sql } from "kysely";
import { MIGRATIONS } from "../../../../migrations/index.ts";
import { forgetWorkers, markRestored } from "../../../kernel/queries/operations.ts";
import { runsView } from "../../../kernel/queries.ts";
import { createSecrets, fingerprintOf, type Secrets, StartupError } from "../../../platform/config/index.ts";
import { type Connection, type Db, migrate } from "../../../platform/db/index.ts";
import type { Feature } from "../../../platform/rpc/index.ts";
import { usersView } from "../../accounts/index.ts";
import { recordAudit } from "../../audit/index.ts";
import { requireAlone } from "../require-alone.ts";
import { loseKeys, reseal } from "../workspace-secret.ts";
import type { Header, Section } from "./backup-format.ts";
import { BackupReader } from "./backup-reader.ts";
import { inSession, type Session } from "./in-session.ts";
import { loadTables } from "./load-tables.ts";
import { applyMigrations, ownTables } from "./own-tables.ts";

declare module "../../../platform/rpc/feature.ts" {
  interface Feature {
    /**
     * After a restore from a workspace that went on working: what was still to be done may have been done there.
     * `restoredJobs` has the jobs that the backup held, and they are in the queue again.
     */
    onRestored?(trx: Db, secrets: Secrets): Promise<void>;
  }
}

export interface Restore {
  path: string;
  /** From `inspectBackup`. */
  header: Header;
  /** This installation's. Unless the backup brings its own, the stored keys are kept only if they are the backup's. */
  secrets: Secrets;
  /** The workspace did no more work after the backup was made. */
  isFinal: boolean;
  features: readonly Feature[];
}

/** All or nothing: the tables are made anew as the backup's release had them, filled, and migrated on. */
export async function restoreBackup(connection: Connection, restore: Restore): Promise<void> {
  const { header, secrets, isFinal, features } = restore;
  await migrate(connection);
  await inSession(connection.pool, async (session) => {
    const { db } = session;
    await requireEmpty(db);
    await requireAlone(db);
    const tables = await replaceTables(session, restore);
    await forgetWorkers(db);
    if (header.secret_fingerprint !== fingerprintOf(secrets)) {
      await (header.secret
        ? reseal(db, createSecrets(header.secret), secrets)
        : loseKeys({ db, secrets, features }, tables));
    }
    if (!isFinal) {
      await markRestored(db, sql`select id from ${runsView} where ended_at is null`);
      for (const feature of features) await feature.onRestored?.(db, secrets);
    }
    await recordAudit(db, { actor: null, action: "settings.restored", detail: { backed_up_at: header.made_at } });
  });
}

async function requireEmpty(db: Db): Promise<void> {
  if (!(await db.selectFrom(usersView).select("id").limit(1).executeTakeFirst())) return;
  throw new StartupError(
    "This workspace already has accounts, and a backup is restored only into an empty one. Set STAGECRAFT_DATA_DIR to a new folder, or DATABASE_URL to a new database.",
  );
}

async function replaceTables(session: Session, { path, header }: Restore): Promise<Section[]> {
  const { db } = session;
  const all = Object.keys(MIGRATIONS);
  const later = all.filter((name) => !header.migrations.includes(name));
  const current = await ownTables(db, all);
  const backedUp = later.length > 0 ? await ownTables(db, header.migrations) : current;
  await sql`drop table ${sql.join(current.map(({ table }) => sql.id(table)))}`.execute(db);
  await applyMigrations(db, header.migrations);
  const reader = new BackupReader(path);
  try {
    await reader.line();
    await loadTables(session, reader, backedUp);
  } finally {
    reader.close();
  }
  await applyMigrations(db, later);
  // The planner would otherwise take every table for empty until autovacuum comes by.
  await sql`analyze ${sql.join(current.map(({ table }) => sql.id(table)))}`.execute(db);
  return current;
}
