import {
  type Clues,
  type ColumnReading,
  cluesIn,
  kindOf,
  readingFrom,
  SAMPLE_CELLS,
  tableMark,
} from "../../../shared/table/cell-value.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Layout, slotsOf } from "./fit-rows.ts";
import { cellsOf, eachBatch } from "./read-rows.ts";

/** Undefined where the cells have to show it. */
export function declaredReading({ columns }: Layout, name: string): ColumnReading | undefined {
  const type = columns.find((column) => column.name === name)?.type;
  if (type === "boolean") return { kind: "text" };
  if (type === "number" || type === "date") return { kind: type === "date" ? type : "amount", decimal_mark: "point" };
  return undefined;
}

/** What a table tool would make of a column of text, worked out a batch at a time. */
export async function readStoredColumn(db: Db, table: Layout, name: string): Promise<ColumnReading> {
  const [slot = ""] = slotsOf(table, [name]);
  const sample = new Set<string>();
  const firstRows: string[][] = [];
  for await (const batch of eachBatch(db, table)) {
    for (const row of batch) {
      if (firstRows.length < SAMPLE_CELLS) firstRows.push(cellsOf(table, row));
      const cell = row.cells[slot]?.trim();
      if (cell && sample.size < SAMPLE_CELLS) sample.add(cell);
    }
    if (sample.size >= SAMPLE_CELLS) break;
  }
  const kind = kindOf(sample);
  const parts: Clues[] = [];
  if (kind === "date" || kind === "amount") {
    for await (const batch of eachBatch(db, table)) {
      const cells = batch.map((row) => row.cells[slot]?.trim() ?? "");
      parts.push(cluesIn(cells, kind));
    }
  }
  return readingFrom(kind, parts, () => tableMark({ columns: table.columns.map(({ name }) => name), rows: firstRows }));
}
