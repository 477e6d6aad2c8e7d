import type { Db } from "./database.ts";

/** Joins `db` when that is already a transaction. */
export function inTransaction<T>(db: Db, body: (trx: Db) => Promise<T>): Promise<T> {
  return db.isTransaction ? body(db) : db.transaction().execute(body);
}
