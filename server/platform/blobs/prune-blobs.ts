import { type RawBuilder, sql } from "kysely";
import type { Db } from "../db/index.ts";

/** Read from the catalog, so a new table that refers to blobs needs nothing here. A blob's own chunks do not count. */
async function unreferencedConditions(db: Db): Promise<RawBuilder<unknown>[]> {
  const { rows } = await sql<{ table_name: string; column_name: string }>`
    select relname as table_name, attname as column_name
    from pg_constraint
    join pg_class on pg_class.oid = conrelid
    join pg_attribute on attrelid = conrelid and attnum = conkey[1]
    where confrelid = 'blobs'::regclass and relname <> 'blob_chunks'`.execute(db);
  return rows.map(
    (row) =>
      sql`not exists (select from ${sql.id(row.table_name)} r where ${sql.id("r", row.column_name)} = blobs.hash)`,
  );
}

/**
 * Deletes the blobs that nothing refers to and that nobody has put for a day, and returns how many. A concurrent
 * `putBlob` either renews the row first, which spares it, or waits for the delete and stores the bytes again.
 */
export async function pruneBlobs(db: Db, batchSize = 200): Promise<number> {
  const conditions = [sql`put_at < now() - interval '1 day'`, ...(await unreferencedConditions(db))];
  const deleteBatch = sql`
    with doomed as (
      select hash from blobs where ${sql.join(conditions, sql` and `)} limit ${batchSize} for update skip locked
    )
    delete from blobs using doomed where blobs.hash = doomed.hash`;
  let total = 0;
  for (;;) {
    const deleted = Number((await deleteBatch.execute(db)).numAffectedRows ?? 0);
    total += deleted;
    if (deleted < batchSize) return total;
  }
}
