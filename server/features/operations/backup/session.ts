import { Kysely, PostgresDialect, sql } from "kysely";
import type { Pool, PoolClient } from "pg";
import { MIGRATIONS } from "../../../../migrations/index.ts";
import { StartupError } from "../../../platform/config/index.ts";
import { type Database, type Db, MIGRATION_LOCK, newId } from "../../../platform/db/index.ts";
import { PUBSUB_APPLICATION } from "../../../platform/pubsub/index.ts";
import type { Section } from "./backup-format.ts";

/** One transaction, both as queries and as the client that COPY needs. */
export interface Session {
  db: Db;
  client: PoolClient;
}

/** A transaction that sees one moment, may last long, and spells values the same on every server. */
export async function inSession<T>(pool: Pool, work: (session: Session) => Promise<T>): Promise<T> {
  const client = await pool.connect();
  const borrowed = { query: client.query.bind(client), release: () => undefined };
  const dialect = new PostgresDialect({ pool: { connect: async () => borrowed, end: async () => undefined } });
  const db = new Kysely<Database>({ dialect });
  try {
    await sql`
      begin isolation level repeatable read;
      set local idle_in_transaction_session_timeout = 0;
      set local statement_timeout = 0;
      set local datestyle = iso;
      set local intervalstyle = postgres;
      set local extra_float_digits = 3;
    `.execute(db);
    const result = await work({ db, client });
    await sql`commit`.execute(db);
    return result;
  } finally {
    // Closing it rolls back, even in the middle of a COPY, where a statement could not.
    client.release(true);
  }
}

/** Runs migrations in the caller's transaction, without recording them. */
export async function applyMigrations(db: Db, names: string[]): Promise<void> {
  for (const name of names.toSorted()) await MIGRATIONS[name]?.up(db);
}

/**
 * The tables that these migrations make, learnt by running them in a schema that is then rolled back. So no list has to
 * be kept, and another program's tables in the same database are never copied or dropped. It needs a transaction.
 */
export async function ownTables(db: Db, migrations: string[]): Promise<Section[]> {
  const scratch = sql.id(newId("scratch"));
  await sql`savepoint scratch; create schema ${scratch}; set local search_path = ${scratch}`.execute(db);
  await applyMigrations(db, migrations);
  const { rows } = await sql<Section>`
    select relname as table, array_agg(attname::text order by attnum) as columns
    from pg_class join pg_attribute on attrelid = pg_class.oid
    where relnamespace = current_schema()::regnamespace and relkind = 'r'
      and attnum > 0 and not attisdropped and attgenerated = ''
    group by relname order by relname
  `.execute(db);
  await sql`rollback to savepoint scratch`.execute(db);
  return rows;
}

/** As COPY names a table and its columns. */
export function copyTarget(db: Db, { table, columns }: Section): string {
  return sql`${sql.id(table)} (${sql.join(columns.map((column) => sql.id(column)))})`.compile(db).sql;
}

/** Refuses while a server or worker runs, and keeps any from starting until the transaction ends. */
export async function requireAlone(db: Db): Promise<void> {
  await sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`.execute(db);
  const { rows } = await sql`
    select from pg_stat_activity where datname = current_database() and application_name = ${PUBSUB_APPLICATION}
  `.execute(db);
  if (rows.length === 0) return;
  throw new StartupError("Stagecraft is running on this database. Stop every server and worker, then try again.");
}
