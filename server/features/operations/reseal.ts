import { sql } from "kysely";
import { fingerprintOf, LOST, type Secrets } from "../../platform/config/index.ts";
import type { Db } from "../../platform/db/index.ts";

/** Whatever `Secrets.encrypt` gives is stored in a column of such a name, and nowhere else. */
export const SEALED_COLUMN = /^sealed(_|$)/;

/** Moves the workspace from one secret to another, in the caller's transaction. */
export async function reseal(db: Db, from: Secrets, to: Secrets): Promise<void> {
  const { rows: places } = await sql<{ table_name: string; column_name: string }>`
    select table_name, column_name from information_schema.columns
    where table_schema = current_schema() and column_name ~ ${SEALED_COLUMN.source}
  `.execute(db);
  for (const place of places) {
    const [table, column] = [sql.id(place.table_name), sql.id(place.column_name)];
    const { rows } = await sql<{ sealed: string }>`
      select distinct ${column} as sealed from ${table} where ${column} <> ${LOST}
    `.execute(db);
    const before = rows.map(({ sealed }) => sealed);
    const after = before.map((sealed) => to.encrypt(from.decrypt(sealed)));
    await sql`
      update ${table} set ${column} = resealed.after
      from unnest(${before}::text[], ${after}::text[]) as resealed (before, after) where ${column} = resealed.before
    `.execute(db);
  }
  await adoptSecret(db, to);
}

export async function adoptSecret(db: Db, secrets: Secrets): Promise<void> {
  // Their cookies were signed with the old secret.
  await db.deleteFrom("sessions").execute();
  await db
    .updateTable("workspace")
    .set({ secret_fingerprint: fingerprintOf(secrets) })
    .execute();
}
