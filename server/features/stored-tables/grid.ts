// A table as its page has it: rows by their place, with ids that stay when a key is edited.
import { type RawBuilder, sql } from "kysely";
import type { RowEdit } from "../../../shared/stored-tables/changes.ts";
import { quote, quoteAll } from "../../../shared/table/issue-list.ts";
import type { Db } from "../../platform/db/index.ts";
import { invalidAt, Refusal } from "../../platform/rpc/index.ts";
import type { StoredTable } from "./access.ts";
import { cellInWords, noSuchColumn } from "./conditions.ts";
import { type FittedRow, slotsOf } from "./fit-rows.ts";
import { holdingTable } from "./locks.ts";
import { cellsOf, holdsText, rowsBySeq, type StoredRow } from "./read-rows.ts";
import { countWrite, rowCountOf } from "./tallies.ts";
import { batchesOf, checkRows, columnsChanged, deleteBySeq } from "./write-rows.ts";

interface WindowQuery {
  offset: number;
  limit: number;
  search?: string;
  sort?: string;
  descending?: boolean;
}

interface RowWindow {
  revision: number;
  total: number;
  rows: { id: number; cells: string[] }[];
}

/** Postgres sorts these, by the column's type, since a scroll bar may ask for any place among a million rows. */
export async function readWindow(db: Db, table: StoredTable, query: WindowQuery): Promise<RowWindow> {
  const { offset, limit, search, sort, descending } = query;
  const matching = db.selectFrom("stored_rows").where("table_id", "=", table.id).where(holdsText(search));
  const order =
    sort === undefined
      ? sql`seq`
      : sql`${sortValue(table, sort)} ${sql.raw(descending ? "desc" : "asc")} nulls last, seq`;
  const seqs = await matching.select("seq").orderBy(order).limit(limit).offset(offset).execute();
  const found = await rowsBySeq(
    db,
    table,
    seqs.map(({ seq }) => seq),
  );
  async function count(): Promise<number> {
    if (seqs.length < limit && (seqs.length > 0 || offset === 0)) return offset + seqs.length;
    if (!search?.trim()) return rowCountOf(db, table.id);
    return (await matching.select(sql<number>`count(*)`.as("total")).executeTakeFirstOrThrow()).total;
  }
  const rows = seqs.flatMap(({ seq }) => found.get(seq) ?? []);
  return {
    revision: table.revision,
    total: await count(),
    rows: rows.map((row) => ({ id: row.seq, cells: cellsOf(table, row) })),
  };
}

/** A date that names an offset which Postgres can read. */
const IN_A_ZONE = String.raw`^[1-9].* .*[+-](0\d|1[0-5]):\d\d$`;

function sortValue(table: StoredTable, name: string): RawBuilder<unknown> {
  const column = table.columns.find((each) => each.name === name);
  if (!column) throw noSuchColumn(table, name, "sort");
  const cell = sql`nullif(cells ->> ${slotsOf(table, [name])[0]}::text, '')`;
  if (column.type === "number") return sql`${cell}::float8`;
  if (column.type !== "date") return sql`${cell} collate as_people_read`;
  const inUtc = sql`to_char(${cell}::timestamptz at time zone 'UTC', 'YYYY-MM-DD HH24:MI:SS.US')`;
  return sql`(case when length(${cell}) > 20 and ${cell} ~ ${IN_A_ZONE} then ${inUtc} else rtrim(${cell}, 'Z') end) collate "C"`;
}

/** Applies all of an edit or none, and gives the edit that takes it back. It never overwrites another row. */
export function editRows(db: Db, found: StoredTable, revision: number, edit: RowEdit): Promise<RowEdit> {
  return holdingTable(db, found, "alone", async (trx, table) => {
    if (table.revision !== revision) throw columnsChanged(table);
    const ids = [...edit.change.map(({ id }) => id), ...edit.remove];
    const returning = edit.add.flatMap(({ id }) => id ?? []);
    if (new Set([...ids, ...returning]).size < ids.length + returning.length)
      throw invalidAt("change", "An edit names each row once.");
    if ([...edit.change, ...edit.add].some(({ cells }) => cells.length > table.slots.length))
      throw invalidAt("change", "A row has more cells than the table has columns.");
    const stored = await rowsBySeq(trx, table, [...ids, ...returning]);
    const changed = edit.change.map((change) => ({
      ...change,
      row: requireUnchanged(table, stored.get(change.id), change.was),
    }));
    const removed = edit.remove.flatMap((id) => stored.get(id) ?? []);

    const keySlots = slotsOf(table, table.key);
    const given = [...changed, ...edit.add.map((added) => ({ ...added, row: undefined }))];
    const fitted = await checkRows(table, {
      columns: table.columns.map(({ name }) => name),
      rows: given.map(({ cells, row }) =>
        table.slots.map((slot, at) => cells[at] ?? (keySlots.includes(slot) ? row?.cells[slot] : undefined)),
      ),
    });
    if (fitted.length < given.length) throw new Refusal("conflict", "Two of these rows would have the same key.");
    const rows = fitted.map(({ key, lookup, cells }, at) => {
      const { id, row } = given[at] ?? {};
      const isTaken = !row && id !== undefined && stored.has(id);
      return { key, lookup, cells: { ...row?.cells, ...cells }, seq: isTaken ? undefined : id };
    });

    // Out and in again, so that two rows can swap their keys.
    await deleteBySeq(trx, table, ids);
    const seqs = await insertRows(trx, table, rows);
    await countWrite(trx, table, edit.add.length - removed.length);
    return {
      change: changed.map(({ id, cells, row }, index) => {
        const touched = (of: string[]): (string | null)[] =>
          cells.map((cell, at) => (cell === null ? null : (of[at] ?? "")));
        const now = { seq: id, cells: rows[index]?.cells ?? {} };
        return { id, cells: touched(cellsOf(table, row)), was: touched(cellsOf(table, now)) };
      }),
      add: removed.map((row) => ({ id: row.seq, cells: cellsOf(table, row) })),
      remove: seqs.slice(changed.length),
    };
  });
}

function requireUnchanged(table: StoredTable, row: StoredRow | undefined, was: (string | null)[] = []): StoredRow {
  if (!row) throw new Refusal("conflict", "That row has been deleted meanwhile.");
  const cells = cellsOf(table, row);
  const at = was.findIndex((cell, place) => cell !== null && cell !== cells[place]);
  if (at < 0) return row;
  const cell = cellInWords(table, row, table.columns[at]?.name ?? "");
  throw new Refusal(
    "conflict",
    `${cell} has been changed to ${quote(cells[at] ?? "")} meanwhile, so it was left as it is.`,
  );
}

/** Gives each row's `seq`. One that asks for a number which was never given out gets a new one. */
async function insertRows(trx: Db, table: StoredTable, rows: (FittedRow & { seq?: number })[]): Promise<number[]> {
  const seqs = new Map<string, number>();
  for (const batch of batchesOf(rows)) {
    const inserted = await sql<{ key: string; seq: number }>`
      insert into stored_rows (table_id, key, seq, lookup, cells)
      select ${table.id}, key,
        case when seq <= (select last_value from stored_rows_seq_seq) then seq else nextval('stored_rows_seq_seq') end,
        lookup, cells
      from json_to_recordset(${JSON.stringify(batch)}::json) as given (key text, seq bigint, lookup bigint, cells jsonb)
      on conflict (table_id, key) do nothing
      returning key, seq
    `.execute(trx);
    for (const { key, seq } of inserted.rows) seqs.set(key, seq);
  }
  return rows.map(({ key, cells }) => {
    const seq = seqs.get(key);
    if (seq !== undefined) return seq;
    const taken = quoteAll(slotsOf(table, table.key).map((slot) => cells[slot] ?? ""));
    throw new Refusal("conflict", `Another row has the key ${taken} already, so nothing was changed.`);
  });
}
