import Papa from "papaparse";
import type { Table } from "../../../shared/table/table.ts";
import { type Cursor, KEEP_COLUMN } from "./grid-cursor.ts";
import { type CellText, cellAt, type TableEdits, withCells } from "./table-edits.ts";

/** A rectangle of cells, edges included. `top` and `bottom` are positions among the rows shown. */
export interface Block {
  top: number;
  bottom: number;
  left: number;
  right: number;
}

export interface ShownTable {
  table: Table;
  /** The indexes of the rows that pass the filter, in the order of the sort, and then of the added ones. */
  shown: number[];
  edits: TableEdits;
}

/** What a spreadsheet would run as a formula. A signed number is not one. */
const FORMULA = /^(?:[=@]|[+-](?![\d.]*$))/;

export function blockBetween(a: Cursor, b: Cursor): Block {
  return {
    top: Math.min(a.position, b.position),
    bottom: Math.max(a.position, b.position),
    left: Math.min(a.column, b.column),
    right: Math.max(a.column, b.column),
  };
}

export function isInBlock({ top, bottom, left, right }: Block, { position, column }: Cursor): boolean {
  return position >= top && position <= bottom && column >= left && column <= right;
}

export function rowsOf(shown: number[], { top, bottom }: Block): number[] {
  return shown.slice(top, bottom + 1);
}

function columnsOf({ left, right }: Block): number[] {
  return Array.from({ length: right - left + 1 }, (_, at) => left + at).filter((column) => column !== KEEP_COLUMN);
}

export function fillBlock(
  { table, shown, edits }: ShownTable,
  block: Block,
  textFor: (column: number) => string,
): TableEdits {
  const texts = columnsOf(block).map((column) => ({ column, text: textFor(column) }));
  return withCells(
    table,
    edits,
    rowsOf(shown, block).flatMap((row) => texts.map((cell) => ({ row, ...cell }))),
  );
}

/** Tab-separated, as spreadsheets exchange cells. A block of checkboxes alone stands for its whole rows. */
export function copyBlock({ table, shown, edits }: ShownTable, block: Block): string {
  const columns = block.right === KEEP_COLUMN ? [...table.columns.keys()] : columnsOf(block);
  const rows = rowsOf(shown, block).map((row) => columns.map((column) => cellAt(table, edits, { row, column })));
  return clipboardText(rows);
}

export function clipboardText(rows: string[][]): string {
  return Papa.unparse(rows, { delimiter: "\t", newline: "\n", escapeFormulae: FORMULA });
}

export function clipboardLines(pasted: string): string[][] {
  const body = pasted.replace(/\r?\n$/, "");
  const { data, errors } = Papa.parse<string[]>(body, { delimiter: "\t" });
  // Prose that begins with a quotation mark is not a quoted cell.
  return (errors.length > 0 ? body.split(/\r?\n/).map((line) => line.split("\t")) : data).map((line) =>
    line.map((text) => (text.startsWith("'") && FORMULA.test(text.slice(1)) ? text.slice(1) : text)),
  );
}

/** One value fills the block. More are laid down from its first cell, and those past the last row become new rows. */
export function pasteBlock(into: ShownTable, block: Block, pasted: string): TableEdits {
  const { table, shown, edits } = into;
  const lines = clipboardLines(pasted);
  const [first = []] = lines;
  if (lines.length <= 1 && first.length <= 1) return fillBlock(into, block, () => first[0] ?? "");
  const left = Math.max(0, block.left);
  const cells = lines.flatMap((line, down): CellText[] => {
    const position = block.top + down;
    const row = shown[position] ?? table.rows.length + edits.added + position - shown.length;
    return line.slice(0, table.columns.length - left).map((text, across) => ({ row, column: left + across, text }));
  });
  return withCells(table, edits, cells);
}
