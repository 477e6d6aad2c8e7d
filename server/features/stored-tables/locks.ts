import { setTimeout } from "node:timers/promises";
import { sql } from "kysely";
import type { Db } from "../../platform/db/index.ts";
import { noSuchTable, type StoredTable, tableArchived } from "./access.ts";

/**
 * Writers that are `beside_others` lock their rows in one statement and in the order of the keys, so they cannot
 * deadlock. Work that cannot do so, and a change of columns, has the table `alone`. Readers take no lock.
 */
export type Hold = "beside_others" | "alone";

/** The first half of each advisory lock's key. */
const TABLE_LOCKS = 0x7461626c;

const RETRY_MS = 100;

/**
 * Does `work` in a transaction, on the table as it is once the lock is held, so no write is checked against columns that
 * have gone. It joins `db` when that is a transaction. Otherwise a writer waits without a connection, since all those
 * behind a long import would use the pool up.
 */
export async function holdingTable<Outcome>(
  db: Db,
  { id, seq }: Pick<StoredTable, "id" | "seq">,
  hold: Hold,
  work: (trx: Db, table: StoredTable) => Promise<Outcome>,
): Promise<Outcome> {
  const key = sql`${sql.lit(TABLE_LOCKS)}, ${seq}::int`;
  async function locked(trx: Db): Promise<Outcome> {
    const table = await trx.selectFrom("stored_tables").selectAll().where("id", "=", id).executeTakeFirst();
    if (!table) throw noSuchTable();
    if (table.archived_at) throw tableArchived(table);
    return work(trx, table);
  }
  if (db.isTransaction) {
    await sql`select ${sql.raw(hold === "alone" ? "pg_advisory_xact_lock" : "pg_advisory_xact_lock_shared")}(${key})`.execute(
      db,
    );
    return locked(db);
  }
  for (;;) {
    const done = await db.transaction().execute(async (trx) => {
      // One that wants it alone queues in Postgres, or a stream of writers would never let it in. The others that want
      // it alone stay outside, by a second lock.
      const attempt =
        hold === "alone"
          ? sql`pg_try_advisory_xact_lock(${sql.lit(TABLE_LOCKS + 1)}, ${seq}::int)`
          : sql`pg_try_advisory_xact_lock_shared(${key})`;
      const { rows } = await sql<{ got: boolean }>`select ${attempt} as got`.execute(trx);
      if (!rows[0]?.got) return undefined;
      if (hold === "alone") await sql`select pg_advisory_xact_lock(${key})`.execute(trx);
      return { outcome: await locked(trx) };
    });
    if (done) return done.outcome;
    await setTimeout(RETRY_MS);
  }
}
