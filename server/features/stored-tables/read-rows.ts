import { type RawBuilder, sql } from "kysely";
import pLimit from "p-limit";
import { type Db, keepingAlive } from "../../platform/db/index.ts";
import type { Layout } from "./fit-rows.ts";
import type { Cells } from "./tables.ts";
import { talliesOf } from "./tallies.ts";

export interface StoredRow {
  seq: number;
  cells: Cells;
}

/** In the order of the table's columns. */
export function cellsOf({ slots }: Layout, { cells }: StoredRow): string[] {
  return slots.map((slot) => cells[slot] ?? "");
}

export function charactersIn({ cells }: StoredRow): number {
  let size = 0;
  for (const slot in cells) size += (cells[slot]?.length ?? 0) + 8;
  return size;
}

/** A batch is a few milliseconds of work. The first is small, and the later ones go by how long the rows have been. */
const BATCH = { first: 101, rows: 2000, characters: 2_000_000 };

/** A table's rows in the order added. One that is written meanwhile is met once at most. */
export async function* eachBatch(
  db: Db,
  table: Layout,
  { after = 0, search }: { after?: number; search?: string } = {},
): AsyncGenerator<StoredRow[]> {
  for (let [last, limit] = [after, BATCH.first]; ; ) {
    const rows = await db
      .selectFrom("stored_rows")
      .select(["seq", "cells"])
      .where("table_id", "=", table.id)
      .where("seq", ">", last)
      .where(holdsText(search))
      .orderBy("seq")
      .limit(limit)
      .execute();
    if (rows.length > 0) yield rows;
    if (rows.length < limit) return;
    last = rows.at(-1)?.seq ?? last;
    const average = rows.reduce((size, row) => size + charactersIn(row), 1) / rows.length;
    limit = Math.min(BATCH.rows, limit * 4, Math.ceil(BATCH.characters / average));
  }
}

/** Each keeps a connection for as long as it reads. */
const snapshots = pLimit(3);

/** Batches that a write came between may have half of it. They are then read again, from a snapshot. */
export async function atOneMoment<Found>(db: Db, { id }: Layout, read: (db: Db) => Promise<Found>): Promise<Found> {
  const writes = async (): Promise<number | undefined> => (await talliesOf(db, [id])).get(id)?.writes;
  const before = await writes();
  const found = await read(db);
  if ((await writes()) === before) return found;
  const snapshot = db.transaction().setIsolationLevel("repeatable read");
  return snapshots(() => snapshot.execute((trx) => keepingAlive(trx, () => read(trx))));
}

/** In the order added. */
export async function rowsByLookup(
  db: Db,
  table: Layout,
  lookups: number[],
  mode: "read" | "lock",
  search?: string,
): Promise<StoredRow[]> {
  const rows = await db
    .selectFrom("stored_rows")
    .select(["seq", "cells"])
    .where("lookup", "=", sql<number>`any(${lookups})`)
    // Written so that no statistics can lead Postgres through the whole table's part of another index.
    .where(sql`table_id || ''`, "=", table.id)
    .where(holdsText(search))
    .$if(mode === "lock", (query) => query.orderBy("key").forUpdate())
    .execute();
  return rows.sort((a, b) => a.seq - b.seq);
}

export async function rowsBySeq(db: Db, table: Layout, seqs: number[]): Promise<Map<number, StoredRow>> {
  const rows = await db
    .selectFrom("stored_rows")
    .select(["seq", "cells"])
    .where("table_id", "=", table.id)
    .where("seq", "=", sql<number>`any(${seqs})`)
    .execute();
  return new Map(rows.map((row) => [row.seq, row]));
}

export async function rowsByKey(db: Db, table: Layout, keys: { key: string }[]): Promise<Map<string, Cells>> {
  const rows = await db
    .selectFrom("stored_rows")
    .select(["key", "cells"])
    .where("table_id", "=", table.id)
    .where("key", "=", sql<string>`any(${keys.map(({ key }) => key)})`)
    .execute();
  return new Map(rows.map(({ key, cells }) => [key, cells]));
}

/** Whether a cell holds the text, in any case. The cases are spelled out, as `ilike` goes by the database's locale. */
export function holdsText(search = ""): RawBuilder<boolean> {
  const text = search.trim();
  if (text === "") return sql.lit(true);
  // The row's JSON is quick to look through, but it has the slots and the quotes too.
  return sql`(cells::text collate "C" ~ ${patternOf(JSON.stringify(text).slice(1, -1))}
    and exists (select from jsonb_each_text(cells) where value collate "C" ~ ${patternOf(text)}))`;
}

function patternOf(text: string): string {
  const escaped = (letter: string): string => `\\U${letter.codePointAt(0)?.toString(16).padStart(8, "0")}`;
  return [...text]
    .map((letter) => {
      const cases = new Set([letter, letter.toLowerCase(), letter.toUpperCase()]);
      return `[${[...cases].flatMap((each) => ([...each].length === 1 ? escaped(each) : [])).join("")}]`;
    })
    .join("");
}
