import { LIMITS } from "../../../shared/limits.ts";
import { type SortColumn, TABLE_LIMITS } from "../../../shared/stored-tables/stored-table.ts";
import { keyOrder, type SortKey, sortKeys } from "../../../shared/table/cell-order.ts";
import type { ColumnReading } from "../../../shared/table/cell-value.ts";
import { unitClash } from "../../../shared/table/number-cell.ts";
import type { TypedTable } from "../../../shared/table/operations/typed-table.ts";
import { atOnce, mapInSteps, sortInSteps } from "../../../shared/table/steps.ts";
import type { Db } from "../../platform/db/index.ts";
import { inTurns } from "../../platform/json/index.ts";
import { invalidAt, Refusal } from "../../platform/rpc/index.ts";
import type { StoredTable } from "./access.ts";
import { declaredReading, readStoredColumn } from "./column-readings.ts";
import { cellInWords, noSuchColumn, type RowFilter, rowCondition } from "./conditions.ts";
import { slotsOf } from "./fit-rows.ts";
import { atOneMoment, cellsOf, charactersIn, eachBatch, rowsByLookup, type StoredRow } from "./read-rows.ts";
import { columnsChanged } from "./write-rows.ts";

export interface RowQuery extends RowFilter {
  /** As `by` in `table_sort`. Ties, and all rows without it, come in the order added. */
  sort?: SortColumn[];
  /** Without it, more rows than an artifact can hold are refused. */
  limit?: number;
  /** Text that some cell holds, in any case. */
  search?: string;
  /** Only rows that come after this one. It needs just the cells that are sorted by. */
  after?: StoredRow;
  signal?: AbortSignal;
}

/** Checks no rights. */
export async function findRows(db: Db, table: StoredTable, query: RowQuery = {}): Promise<TypedTable> {
  const found = await findStoredRows(db, table, query);
  const rows = await inTurns(mapInSteps(found, (row) => cellsOf(table, row)));
  return { columns: table.columns.map(({ name }) => name), rows, declared: table.columns };
}

export async function findStoredRows(db: Db, table: StoredTable, query: RowQuery): Promise<StoredRow[]> {
  const { sort = [], search, after, signal } = query;
  const limit = Math.min(query.limit ?? Infinity, LIMITS.tableRows + 1);
  const unknown = sort.find(({ column }) => !table.columns.some(({ name }) => name === column));
  if (unknown) throw noSuchColumn(table, unknown.column, "sort");
  const { lookups, keep } = rowCondition(table, query);
  const from = sort.length > 0 ? 0 : (after?.seq ?? 0);

  async function* matches(db: Db): AsyncGenerator<StoredRow[]> {
    const batches = lookups
      ? slices(await rowsByLookup(db, table, lookups, "read", search))
      : eachBatch(db, table, { after: from, search });
    for await (const batch of batches) {
      signal?.throwIfAborted();
      const later = batch.filter(({ seq }) => seq > from);
      yield await keep(db, later);
    }
  }

  const read = (db: Db): Promise<StoredRow[]> =>
    sort.length > 0 ? firstInOrder(db, table, matches(db), sort, limit, after) : first(matches(db), limit);
  const found = await (lookups ? read(db) : atOneMoment(db, table, read));
  if (found.length > LIMITS.tableRows) throw tooMuch(`${LIMITS.tableRows.toLocaleString("en")} rows`);
  await requireSameColumns(db, table);
  return found;
}

/** A reader takes no lock, so it may have met cells of another type, or looked under another key. */
export async function requireSameColumns(db: Db, table: StoredTable): Promise<void> {
  const now = await db.selectFrom("stored_tables").select("revision").where("id", "=", table.id).executeTakeFirst();
  if (now?.revision !== table.revision) throw columnsChanged(table);
}

async function* slices(rows: StoredRow[]): AsyncGenerator<StoredRow[]> {
  for (let at = 0; at < rows.length; at += 2000) {
    if (at > 0) await new Promise(setImmediate);
    yield rows.slice(at, at + 2000);
  }
}

function tooMuch(amount: string): Refusal {
  return new Refusal(
    "too_large",
    `That finds more than ${amount}, which is the limit. Narrow the condition, or give a lower limit.`,
  );
}

function requireRoom(characters: number): void {
  if (characters > TABLE_LIMITS.foundCharacters)
    throw tooMuch(`${TABLE_LIMITS.foundCharacters / 1e6} million characters`);
}

async function first(batches: AsyncIterable<StoredRow[]>, limit: number): Promise<StoredRow[]> {
  const found: StoredRow[] = [];
  let size = 0;
  for await (const batch of batches) {
    for (const row of batch.slice(0, limit - found.length)) {
      found.push(row);
      size += charactersIn(row);
    }
    requireRoom(size);
    if (found.length >= limit) break;
  }
  return found;
}

interface SortedRow {
  row: StoredRow;
  keys: SortKey[];
}

/** Holds about twice the limit at most. */
async function firstInOrder(
  db: Db,
  table: StoredTable,
  batches: AsyncIterable<StoredRow[]>,
  sort: SortColumn[],
  limit: number,
  after: StoredRow | undefined,
): Promise<StoredRow[]> {
  let sorter: Sorter | undefined;
  let best: SortedRow[] = [];
  let worst: SortedRow | undefined;
  let size = 0;
  async function trim(order: Sorter["order"]): Promise<void> {
    best = (await inTurns(sortInSteps(best, order))).slice(0, limit);
    worst = best[limit - 1];
    size = best.reduce((sum, { row }) => sum + charactersIn(row), 0);
    requireRoom(size);
  }
  for await (const batch of batches) {
    if (batch.length === 0) continue;
    sorter ??= await sorterFor(db, table, sort);
    const [start] = after ? sorter.read([after]) : [];
    for (const each of sorter.read(batch)) {
      if ((start && sorter.order(each, start) <= 0) || (worst && sorter.order(each, worst) > 0)) continue;
      best.push(each);
      size += charactersIn(each.row);
    }
    if (best.length > limit * 2 || size > TABLE_LIMITS.foundCharacters * 1.5) await trim(sorter.order);
  }
  if (sorter) await trim(sorter.order);
  return best.map(({ row }) => row);
}

interface Sorter {
  read(rows: StoredRow[]): SortedRow[];
  order(a: SortedRow, b: SortedRow): number;
}

async function sorterFor(db: Db, table: StoredTable, sort: SortColumn[]): Promise<Sorter> {
  const columns: { column: string; slot: string; reading: ColumnReading; order: ReturnType<typeof keyOrder> }[] = [];
  for (const { column, descending } of sort) {
    const reading = declaredReading(table, column) ?? (await readStoredColumn(db, table, column));
    columns.push({ column, slot: slotsOf(table, [column])[0] ?? "", reading, order: keyOrder(reading, descending) });
  }
  const refuse = (row: StoredRow, column: string, fault: string): Refusal =>
    invalidAt("sort", `${cellInWords(table, row, column)}: ${fault}.`);
  return {
    // A cell at a time, since `sortKeys` heeds zones only if all that it is given have one, and batches would differ.
    read: (rows) =>
      rows.map((row) => ({
        row,
        keys: columns.flatMap(({ column, slot, reading }) => {
          const keys = atOnce(sortKeys([row.cells[slot] ?? ""], reading));
          if (keys[0]?.fault) throw refuse(row, column, keys[0].fault);
          return keys;
        }),
      })),
    order(first, second): number {
      for (const [at, { column, reading, order }] of columns.entries()) {
        const [a, b] = [first.keys[at], second.keys[at]];
        if (!a || !b) continue;
        if (reading.kind === "amount" && a.value?.kind === "amount" && b.value?.kind === "amount") {
          const clash = unitClash(b.value.unit, a.value.unit);
          if (clash) throw refuse(first.row, column, `${clash}. Sort by currency first`);
        }
        const found = order(a, b);
        if (found) return found;
      }
      return first.row.seq - second.row.seq;
    },
  };
}
