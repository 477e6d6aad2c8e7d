import { z } from "zod";
import { type JsonObject, jsonIn } from "../../../shared/json.ts";
import type { SortColumn } from "../../../shared/stored-tables/stored-table.ts";
import { recordReader } from "../../../shared/table/records.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Page, pageInput, toPage } from "../../platform/rpc/index.ts";
import type { StoredTable } from "./access.ts";
import { findStoredRows } from "./find-rows.ts";
import { slotsOf } from "./fit-rows.ts";
import { cellsOf, rowsBySeq, type StoredRow } from "./read-rows.ts";
import { badCursor } from "./stored-tables.ts";

export const searchSchema = z.string().max(200).optional().describe("Text that some cell holds, in any case");

export const rowPageSchema = z.object({
  condition: z.string().optional().describe('As in `table_filter`: item.status == "open" && item.total > 100'),
  sort: z.string().optional().describe("Columns, with a minus for descending: -total,name"),
  search: searchSchema,
  ...pageInput,
});

/** The last row of a page, with the cells that it was sorted by, so that the next page follows even if that row goes. */
const cursorSchema = z.object({ seq: z.int().min(0), cells: z.record(z.string(), z.string()).optional() });

/** A cursor goes in a header, which proxies allow a few kilobytes. */
const LONGEST_CURSOR = 1000;

export async function pageOfRows(
  db: Db,
  table: StoredTable,
  { condition, search, limit, cursor, ...query }: z.output<typeof rowPageSchema>,
  signal: AbortSignal,
): Promise<Page<JsonObject>> {
  const sort = readSort(table, query.sort ?? "");
  const after = cursor ? await readCursor(db, table, cursor) : undefined;
  const rows = await findStoredRows(db, table, { condition, search, sort, after, signal, limit: limit + 1 });
  const slots = slotsOf(
    table,
    sort.map(({ column }) => column),
  );
  const page = toPage(rows, limit, ({ seq, cells }) => {
    const whole = Buffer.from(
      JSON.stringify({ seq, cells: Object.fromEntries(slots.map((slot) => [slot, cells[slot]])) }),
    );
    return (whole.length > LONGEST_CURSOR ? Buffer.from(JSON.stringify({ seq })) : whole).toString("base64url");
  });
  const names = table.columns.map(({ name }) => name);
  const toRecord = recordReader(names, table.columns);
  return { ...page, items: page.items.map((row) => toRecord(cellsOf(table, row))) };
}

/** A column's own name may have a comma or a minus. */
function readSort({ columns }: StoredTable, text: string): SortColumn[] {
  const isColumn = (name: string): boolean => columns.some((column) => column.name === name);
  const parts =
    isColumn(text) || isColumn(text.replace(/^-/, "")) ? [text] : text.split(",").map((part) => part.trim());
  return [...new Set(parts)]
    .filter(Boolean)
    .map((part) =>
      isColumn(part) || !part.startsWith("-") ? { column: part } : { column: part.slice(1), descending: true },
    );
}

async function readCursor(db: Db, table: StoredTable, cursor: string): Promise<StoredRow> {
  const read = cursorSchema.safeParse(jsonIn(Buffer.from(cursor, "base64url").toString())).data;
  const row =
    read &&
    (read.cells ? { seq: read.seq, cells: read.cells } : (await rowsBySeq(db, table, [read.seq])).get(read.seq));
  if (!row) throw badCursor();
  return row;
}
