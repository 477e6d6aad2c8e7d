import { sql } from "kysely";
import { TABLE_LIMITS } from "../../../shared/stored-tables/stored-table.ts";
import type { Db } from "../../platform/db/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";

export interface Tally {
  row_count: number;
  writes: number;
  written_at: Date;
}

/** A table that was never written has none. */
export async function talliesOf(db: Db, tableIds: string[]): Promise<Map<string, Tally>> {
  const rows = await db
    .selectFrom("stored_table_tallies")
    .select([
      "table_id",
      sql<number>`sum(row_count)::bigint`.as("row_count"),
      sql<number>`sum(writes)::bigint`.as("writes"),
      sql<Date>`max(written_at)`.as("written_at"),
    ])
    .where("table_id", "=", sql<string>`any(${tableIds})`)
    .groupBy("table_id")
    .execute();
  return new Map(rows.map(({ table_id, ...tally }) => [table_id, tally]));
}

export async function rowCountOf(db: Db, tableId: string): Promise<number> {
  return (await talliesOf(db, [tableId])).get(tableId)?.row_count ?? 0;
}

export function tableFull(name: string): Refusal {
  const limit = TABLE_LIMITS.rows.toLocaleString("en");
  return new Refusal("too_large", `${name} would have more than ${limit} rows, which is the limit. Delete some first.`);
}

/** Counts one write, on a tally that no other transaction holds. `added` is negative for rows that went. */
export async function countWrite(trx: Db, table: { id: string; name: string }, added: number): Promise<void> {
  const { rows } = await sql<{ before: number }>`
    with counted as (
      update stored_table_tallies set row_count = row_count + ${added}, writes = writes + 1, written_at = now()
      where id = (select id from stored_table_tallies where table_id = ${table.id} limit 1 for update skip locked)
      returning 1
    ), opened as (
      insert into stored_table_tallies (table_id, row_count, writes)
      select ${table.id}, ${added}, 1 where not exists (select from counted)
    )
    select coalesce(sum(row_count), 0)::bigint as before from stored_table_tallies where table_id = ${table.id}
  `.execute(trx);
  if (added > 0 && (rows[0]?.before ?? 0) + added > TABLE_LIMITS.rows) throw tableFull(table.name);
}
