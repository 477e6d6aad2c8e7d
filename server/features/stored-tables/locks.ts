import { sql } from "kysely";
import { type Db, keepingAlive, lockOrGiveWay, untilFree, whenFree } from "../../platform/db/index.ts";
import { noSuchTable, type StoredTable, tableArchived } from "./access.ts";

/**
 * Writers that are `beside_others` lock their rows in one statement and in the order of the keys, so they cannot
 * deadlock. Work that cannot do so, and a change of columns, has the table `alone`. Readers take no lock.
 */
export type Hold = "beside_others" | "alone";

/** The first half of each advisory lock's key. */
const TABLE_LOCKS = 0x7461626c;

/**
 * Does `work` in a transaction, on the table as it is once the lock is held, so no write is checked against columns that
 * have gone. A writer waits without a connection, since all those behind a long import would use the pool up. So when
 * `db` is a transaction already, it must have been opened under `whenFree`.
 */
export function holdingTable<Outcome>(
  db: Db,
  { id, seq }: Pick<StoredTable, "id" | "seq">,
  hold: Hold,
  work: (trx: Db, table: StoredTable) => Promise<Outcome>,
): Promise<Outcome> {
  const key = sql`${sql.lit(TABLE_LOCKS)}, ${seq}::int`;
  async function locked(trx: Db): Promise<Outcome> {
    if (hold === "alone") {
      // It queues in Postgres, or a stream of writers would never let it in. The others that want the table alone stay
      // outside, by a second lock.
      await lockOrGiveWay(trx, sql`pg_try_advisory_xact_lock(${sql.lit(TABLE_LOCKS + 1)}, ${seq}::int)`);
      await sql`select pg_advisory_xact_lock(${key})`.execute(trx);
    } else await lockOrGiveWay(trx, sql`pg_try_advisory_xact_lock_shared(${key})`);
    const table = await trx.selectFrom("stored_tables").selectAll().where("id", "=", id).executeTakeFirst();
    if (!table) throw noSuchTable();
    if (table.archived_at) throw tableArchived(table);
    return work(trx, table);
  }
  if (db.isTransaction) return locked(db);
  return whenFree(
    () => db.transaction().execute((trx) => keepingAlive(trx, () => locked(trx))),
    (busy) => untilFree(db, busy),
  );
}
