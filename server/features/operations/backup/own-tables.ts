import { sql } from "kysely";
import { MIGRATIONS } from "../../../../migrations/index.ts";
import { type Db, newId } from "../../../platform/db/index.ts";
import type { Section } from "./backup-format.ts";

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
