import { pipeline } from "node:stream/promises";
import { sql } from "kysely";
import { from as copyFrom } from "pg-copy-streams";
import { MIGRATIONS } from "../../../../migrations/index.ts";
import { forgetWorkers, markRestored, runsView } from "../../../kernel/index.ts";
import { createSecrets, fingerprintOf, type Secrets, StartupError } from "../../../platform/config/index.ts";
import { type Connection, type Db, migrate } from "../../../platform/db/index.ts";
import { BACKUP_JOBS, createBackupJobs, queueBackupJobs } from "../../../platform/jobs/index.ts";
import type { Feature } from "../../../platform/rpc/index.ts";
import { usersView } from "../../accounts/index.ts";
import { recordAudit } from "../../audit/index.ts";
import { loseKeys, reseal } from "../workspace-secret.ts";
import { BackupReader, type Header, type Section, sectionSchema } from "./backup-format.ts";
import { applyMigrations, copyTarget, inSession, ownTables, requireAlone, type Session } from "./session.ts";

declare module "../../../platform/rpc/feature.ts" {
  interface Feature {
    /**
     * After a restore from a workspace that went on working: what was still to be done may have been done there.
     * `restoredJobs` has the jobs that the backup held, and they are in the queue again.
     */
    onRestored?(trx: Db, secrets: Secrets): Promise<void>;
  }
}

interface Restore {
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
  await sql`drop table ${sql.join(current.map(({ table }) => sql.id(table)))} cascade`.execute(db);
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

/** Fills `tables` and the job queue from a reader that has passed the header. */
async function loadTables({ db, client }: Session, reader: BackupReader, tables: Section[]): Promise<void> {
  const names = tables.map(({ table }) => table);
  // Some migrations insert rows.
  await sql`truncate ${sql.join(names.map((name) => sql.id(name)))}`.execute(db);
  await createBackupJobs(db);

  await withoutForeignKeys(db, names, async () => {
    const awaited = new Set([...names, BACKUP_JOBS.table]);
    while (awaited.size > 0) {
      const section = sectionSchema.safeParse(await reader.line()).data;
      if (!section || !awaited.delete(section.table)) throw reader.damaged();
      await pipeline(reader.rows(), client.query(copyFrom(`copy ${copyTarget(db, section)} from stdin`)));
    }
  });
  await advanceSequences(db, names);
  await queueBackupJobs(db);
}

/** Tables refer to each other in circles, so no order of loading would do. Adding a key back checks every row. */
async function withoutForeignKeys(db: Db, tables: string[], load: () => Promise<void>): Promise<void> {
  const { rows: keys } = await sql<{ drop: string; add: string }>`
    select format('alter table %s drop constraint %I', conrelid::regclass, conname) as drop,
      format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) as add
    from pg_constraint where contype = 'f' and conrelid = any(${tables}::text[]::regclass[])
  `.execute(db);
  await sql.raw(keys.map(({ drop }) => drop).join(";")).execute(db);
  await load();
  await sql.raw(keys.map(({ add }) => add).join(";")).execute(db);
}

async function advanceSequences(db: Db, tables: string[]): Promise<void> {
  const { rows } = await sql<{ statement: string }>`
    select format('select setval(%L, max(%I)) from %s', sequence, attname, attrelid::regclass) as statement
    from pg_attribute, pg_get_serial_sequence(attrelid::regclass::text, attname) as sequence
    where attrelid = any(${tables}::text[]::regclass[]) and attnum > 0 and not attisdropped and sequence is not null
  `.execute(db);
  for (const { statement } of rows) await sql.raw(statement).execute(db);
}
