import { Logger, runMigrations } from "graphile-worker";
import { Migrator, sql } from "kysely";
import { MIGRATIONS } from "../../../migrations/index.ts";
import { StartupError } from "../config/index.ts";
import type { Connection } from "./connect.ts";
import type { Db } from "./database.ts";

/** The key of an advisory lock. */
export const MIGRATION_LOCK = sql`hashtext('stagecraft:migrate')`;

/** Brings our tables and the job queue's up to date. Processes that start together take turns. */
export async function migrate({ db, pool }: Connection): Promise<void> {
  await db.connection().execute(async (turn) => {
    await sql`select pg_advisory_lock(${MIGRATION_LOCK})`.execute(turn);
    try {
      await appliedMigrations(db);
      await runMigrations({ pgPool: pool, logger: new Logger(() => () => {}) });
      const { error } = await new Migrator({
        db,
        provider: { getMigrations: async () => MIGRATIONS },
      }).migrateToLatest();
      if (error) throw error;
    } finally {
      await sql`select pg_advisory_unlock(${MIGRATION_LOCK})`.execute(turn);
    }
  });
}

/** Refuses a database that a newer release has migrated. */
export async function appliedMigrations(db: Db): Promise<string[]> {
  const { rows: tables } = await sql`select where to_regclass('kysely_migration') is not null`.execute(db);
  if (tables.length === 0) return [];
  const { rows } = await sql<{ name: string }>`select name from kysely_migration order by name`.execute(db);
  const unknown = rows.find(({ name }) => !Object.hasOwn(MIGRATIONS, name));
  if (!unknown) return rows.map(({ name }) => name);
  throw new StartupError(
    `The database was set up by a newer version of Stagecraft (it has the migration ${unknown.name}). Update Stagecraft to use it.`,
  );
}
