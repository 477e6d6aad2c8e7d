import { z } from "zod";
import type { Column } from "../../../shared/app/data-type.ts";
import { spellCell } from "../../../shared/table/spell-cell.ts";
import type { Table } from "../../../shared/table/table.ts";

/** What a reviewer changed. Rows and columns are indexes into the table as it arrived, which is never altered. */
export const tableEditsSchema = z.object({
  dropped: z.array(z.number()),
  /** New text, by row and then by column. */
  cells: z.record(z.string(), z.record(z.string(), z.string())),
  /** How many rows follow the table's own. They begin empty, and one that stays so is not sent. */
  added: z.number(),
});
export type TableEdits = z.output<typeof tableEditsSchema>;

export const NO_EDITS: TableEdits = { dropped: [], cells: {}, added: 0 };

export interface CellPlace {
  row: number;
  column: number;
}

export type CellText = CellPlace & { text: string };

export function cellAt(table: Table, edits: TableEdits, { row, column }: CellPlace): string {
  return edits.cells[row]?.[column] ?? table.rows[row]?.[column] ?? "";
}

/** Writing a cell's original text takes its edit away. Writing past the last row adds rows. */
export function withCells(table: Table, edits: TableEdits, written: readonly CellText[]): TableEdits {
  const cells = { ...edits.cells };
  let { added } = edits;
  for (const { row, column, text } of written) {
    const ofRow: Record<string, string> = { ...cells[row], [column]: text };
    if (text === (table.rows[row]?.[column] ?? "")) delete ofRow[column];
    if (Object.keys(ofRow).length > 0) cells[row] = ofRow;
    else delete cells[row];
    added = Math.max(added, row + 1 - table.rows.length);
  }
  return { ...edits, cells, added };
}

export function withKept(edits: TableEdits, rows: readonly number[], isKept: boolean): TableEdits {
  const dropped = new Set(edits.dropped);
  for (const row of rows) isKept ? dropped.delete(row) : dropped.add(row);
  return { ...edits, dropped: [...dropped] };
}

export function isEdited({ dropped, cells, added }: TableEdits): boolean {
  return dropped.length > 0 || added > 0 || Object.keys(cells).length > 0;
}

/** The indexes of the rows after a table's own `arrived` rows. */
export function addedRows(arrived: number, added: number): number[] {
  return Array.from({ length: added }, (_, at) => arrived + at);
}

/** How many of the rows that arrived, and of the new ones, would go on. */
export function countRows(arrived: number, edits: TableEdits): { kept: number; added: number } {
  const droppedNew = new Set(edits.dropped.filter((row) => row >= arrived));
  return {
    kept: arrived - edits.dropped.length + droppedNew.size,
    added: addedRows(arrived, edits.added).filter((row) => edits.cells[row] && !droppedNew.has(row)).length,
  };
}

/** The edited cells of the rows that are kept. */
export function editedCells(edits: TableEdits): CellText[] {
  const dropped = new Set(edits.dropped);
  const found: CellText[] = [];
  for (const [key, cells] of Object.entries(edits.cells)) {
    const row = Number(key);
    if (dropped.has(row)) continue;
    for (const [column, text] of Object.entries(cells)) found.push({ row, column: Number(column), text });
  }
  return found;
}

/** Why the server would refuse this text in this column. */
export function faultOf(text: string, column: Column | undefined): string | undefined {
  const spelled = column && spellCell(text, column);
  return typeof spelled === "object" ? spelled.fault : undefined;
}

function editedRow(row: string[], cells: Record<string, string> | undefined): string[] {
  return cells ? row.map((cell, column) => cells[column] ?? cell) : row;
}

export function applyEdits({ columns, rows }: Table, edits: TableEdits): Table {
  const dropped = new Set(edits.dropped);
  const blank = columns.map(() => "");
  const written = addedRows(rows.length, edits.added).filter((row) => edits.cells[row]);
  const sent = [...rows.keys(), ...written].filter((row) => !dropped.has(row));
  return { columns, rows: sent.map((row) => editedRow(rows[row] ?? blank, edits.cells[row])) };
}

/** A row's cells as edited. An added one begins empty. */
export function rowAt({ columns, rows }: Table, edits: TableEdits, row: number): string[] {
  return editedRow(rows[row] ?? columns.map(() => ""), edits.cells[row]);
}

/** Of the rows that are not shown, those that would go on. */
export function hiddenKept({ rows }: Table, edits: TableEdits, shown: readonly number[]): number[] {
  const isOut = new Uint8Array(rows.length + edits.added);
  for (const row of [...shown, ...edits.dropped]) isOut[row] = 1;
  return [...isOut.keys()].filter((row) => !isOut[row] && (row < rows.length || edits.cells[row]));
}
