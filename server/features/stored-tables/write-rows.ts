import { sql } from "kysely";
import { TABLE_LIMITS } from "../../../shared/stored-tables/stored-table.ts";
import type { Db } from "../../platform/db/index.ts";
import { inTurns } from "../../platform/json/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import type { StoredTable } from "./access.ts";
import { type RowFilter, rowCondition } from "./conditions.ts";
import { type FittedRow, fitRows, type GivenRows, type Layout, rowsRefused } from "./fit-rows.ts";
import { holdingTable } from "./locks.ts";
import { eachBatch, rowsByLookup } from "./read-rows.ts";
import { countWrite, tableFull } from "./tallies.ts";

export interface Upserted {
  added: number;
  changed: number;
  unchanged: number;
}

/** What one statement carries. */
const BATCH = { rows: 5000, characters: 4_000_000 };

export function* batchesOf<Row extends Pick<FittedRow, "cells">>(rows: Row[]): Generator<Row[]> {
  let [start, size] = [0, 0];
  for (const [at, { cells }] of rows.entries()) {
    for (const slot in cells) size += (cells[slot]?.length ?? 0) + 8;
    if (at + 1 - start < BATCH.rows && size < BATCH.characters && at + 1 < rows.length) continue;
    yield rows.slice(start, at + 1);
    [start, size] = [at + 1, 0];
  }
}

export function columnsChanged({ name }: StoredTable): Refusal {
  return new Refusal("conflict", `The columns of ${name} have just been changed. Try again.`);
}

/** Refuses, by row and column, rows that `upsertRows` would refuse. It writes nothing. */
export async function checkRows(
  table: Layout & { name: string },
  given: GivenRows,
  rowNumbers?: readonly number[],
): Promise<FittedRow[]> {
  const fitted = await inTurns(fitRows(table, given, rowNumbers));
  if (!fitted.ok) throw rowsRefused(fitted.issues);
  if (fitted.value.length > TABLE_LIMITS.rows) throw tableFull(table.name);
  return fitted.value;
}

/**
 * Adds the rows whose key is new, and gives the others the cells that are given: all of them, or none. It joins `db`
 * when that is a transaction, which must be rolled back if this throws. It checks no rights.
 */
export async function upsertRows(
  db: Db,
  table: StoredTable,
  given: GivenRows,
  rowNumbers?: readonly number[],
): Promise<Upserted> {
  const checked = await checkRows(table, given, rowNumbers);
  const [first = []] = batchesOf(checked);
  const hold = first.length === checked.length ? "beside_others" : "alone";
  return holdingTable(db, table, hold, async (trx, current) =>
    putRows(trx, current, current.revision === table.revision ? checked : await checkRows(current, given, rowNumbers)),
  );
}

/** Past this many new rows, Postgres would plan its reads for the table that was. */
const ANALYZED_FROM = 20_000;

/** For whoever holds the table. */
export async function putRows(trx: Db, table: StoredTable, rows: FittedRow[]): Promise<Upserted> {
  let [added, changed] = [0, 0];
  for (const batch of batchesOf(rows)) {
    // Rows are numbered in the order given, and locked in the order of their keys.
    const written = await sql<{ added: number; changed: number }>`
      with given as materialized (
        select *, nextval('stored_rows_seq_seq') as seq
        from json_to_recordset(${JSON.stringify(batch)}::json) as given (key text, lookup bigint, cells jsonb)
      ), written as (
        insert into stored_rows as kept (table_id, key, seq, lookup, cells)
        select ${table.id}, key, seq, lookup, cells from given order by key collate "C"
        on conflict (table_id, key) do update set cells = kept.cells || excluded.cells, lookup = excluded.lookup
        where exists (select from jsonb_each_text(excluded.cells) cell where value <> coalesce(kept.cells ->> cell.key, ''))
        returning xmax = 0 as is_new
      )
      select count(*) filter (where is_new) as added, count(*) filter (where not is_new) as changed from written
    `.execute(trx);
    added += written.rows[0]?.added ?? 0;
    changed += written.rows[0]?.changed ?? 0;
  }
  if (added + changed > 0) await countWrite(trx, table, added);
  if (added >= ANALYZED_FROM) await sql`analyze (skip_locked) stored_rows (table_id, key, seq, lookup)`.execute(trx);
  return { added, changed, unchanged: rows.length - added - changed };
}

/**
 * Deletes the rows that meet a condition, and gives their number. A blank condition is refused, since it holds for every
 * row. It joins `db` when that is a transaction, and checks no rights.
 */
export async function deleteRows(db: Db, table: StoredTable, filter: RowFilter): Promise<number> {
  if (!filter.condition?.trim()) {
    const message = "Give a condition for the rows to delete. To delete them all, write true.";
    throw new Refusal("invalid", message, [{ path: "condition", message }]);
  }
  const planned = rowCondition(table, filter);
  return holdingTable(db, table, planned.lookups ? "beside_others" : "alone", async (trx, current) => {
    const { lookups, keep } = current.revision === table.revision ? planned : rowCondition(current, filter);
    if (planned.lookups && !lookups) throw columnsChanged(current);
    let deleted = 0;
    const batches = lookups ? [await rowsByLookup(trx, current, lookups, "lock")] : eachBatch(trx, current);
    for await (const batch of batches) {
      const seqs = (await keep(trx, batch)).map(({ seq }) => seq);
      deleted += await deleteBySeq(trx, current, seqs);
    }
    if (deleted > 0) await countWrite(trx, current, -deleted);
    return deleted;
  });
}

/** For whoever holds the table, and counts the write. */
export async function deleteBySeq(trx: Db, table: StoredTable, seqs: number[]): Promise<number> {
  if (seqs.length === 0) return 0;
  const { numDeletedRows } = await trx
    .deleteFrom("stored_rows")
    .where("table_id", "=", table.id)
    .where("seq", "=", sql<number>`any(${seqs})`)
    .executeTakeFirstOrThrow();
  return Number(numDeletedRows);
}
