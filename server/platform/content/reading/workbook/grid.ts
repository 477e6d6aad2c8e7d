import { spellNumber } from "../../../../../shared/table/number-cell.ts";
import { type CellKind, type Place, type Range, SHEET_COLUMNS, type SheetContent } from "./scan-sheet.ts";

/** A few cells far apart would be padded until memory ran out. */
const MOST_GAPS_PER_CELL = 50;
const FREE_GAPS = 2_000_000;
const KINDS: CellKind[] = ["text", "amount", "value"];

/** What a person sees of a sheet, without the rows and columns that hold nothing. */
export interface Grid {
  rows: string[][];
  /** Where each row and each column stands in the sheet, from 0. */
  rowPlaces: number[];
  columnPlaces: number[];
  kindAt(row: number, column: number): CellKind;
  /** Among these rows and columns. Each has its value in its first cell, and nothing in the others. */
  merges: Range[];
  /** The hidden rows that hold something, by where they stand in the sheet. */
  hiddenRows: Map<number, string[]>;
  /** The first texts of each hidden column that holds something. */
  hiddenColumns: string[][];
}

function ascending(numbers: Iterable<number>): number[] {
  return [...numbers].sort((a, b) => a - b);
}

function firstShown(hidden: Set<number>): (from: number) => number {
  const next = new Map<number, number>();
  for (const at of ascending(hidden).reverse()) next.set(at, next.get(at + 1) ?? at + 1);
  return (from) => next.get(from) ?? from;
}

/** The index of the first of the sorted `numbers` that is at least `least`. */
export function firstFrom(numbers: number[], least: number): number {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((numbers[middle] ?? 0) < least) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Only a merged range's first cell shows, though the others may keep values. It shows even when its own row or column
 * is hidden, so it moves to the first that is not. No range is walked cell by cell, as one may span the whole sheet.
 */
function settleMerges({ cells, merges, hiddenRows, hiddenColumns }: SheetContent): void {
  if (merges.length === 0) return;
  const [shownRow, shownColumn] = [firstShown(hiddenRows), firstShown(hiddenColumns)];
  const waiting = merges.toSorted((a, b) => a.top - b.top);
  const latest = new Int32Array(SHEET_COLUMNS).fill(-1);
  let begun = 0;
  cells.rows.forEach((row, index) => {
    for (let next = waiting[begun]; next && next.top <= row; next = waiting[++begun]) {
      latest.fill(begun, next.left, next.right + 1);
    }
    const column = cells.columns[index] ?? 0;
    const merge = waiting[latest[column] ?? -1];
    if (!merge || row < merge.top || row > merge.bottom) return;
    if (row !== merge.top || column !== merge.left) cells.texts[index] = "";
    else if (shownRow(row) <= merge.bottom && shownColumn(column) <= merge.right) {
      cells.rows[index] = shownRow(row);
      cells.columns[index] = shownColumn(column);
    }
  });
}

/** Undefined when the cells lie too far apart. The cells at `also` get a place even if they are empty. */
export function layOut(content: SheetContent, also: Place[] = []): Grid | undefined {
  settleMerges(content);
  const { cells } = content;
  const usedRows = new Set(also.map(({ row }) => row));
  const usedColumns = new Set(also.map(({ column }) => column));
  const hiddenRows = new Map<number, string[]>();
  const hiddenColumns = new Map<number, string[]>();
  const forEachCell = (visit: (row: number, column: number, text: string, index: number) => void): void =>
    cells.texts.forEach((text, index) => {
      if (text) visit(cells.rows[index] ?? 0, cells.columns[index] ?? 0, text, index);
    });

  forEachCell((row, column, text) => {
    if (content.hiddenColumns.has(column)) {
      const texts = hiddenColumns.get(column) ?? [];
      if (texts.length < 5) hiddenColumns.set(column, [...texts, text]);
    } else if (content.hiddenRows.has(row)) {
      if (!hiddenRows.has(row)) hiddenRows.set(row, []);
    } else {
      usedRows.add(row);
      usedColumns.add(column);
    }
  });
  const [rowPlaces, columnPlaces] = [ascending(usedRows), ascending(usedColumns)];
  const width = columnPlaces.length;
  if ((rowPlaces.length + hiddenRows.size) * width > FREE_GAPS + cells.texts.length * MOST_GAPS_PER_CELL) {
    return undefined;
  }

  const emptyRow = (): string[] => new Array<string>(width).fill("");
  const rows = rowPlaces.map(emptyRow);
  for (const row of hiddenRows.keys()) hiddenRows.set(row, emptyRow());
  const kinds = new Uint8Array(rows.length * width);
  const columnIndexes = new Map(columnPlaces.map((column, at) => [column, at]));
  let rowAt = 0;
  forEachCell((row, column, text, index) => {
    const at = columnIndexes.get(column);
    if (at === undefined) return;
    const hidden = hiddenRows.get(row);
    if (!hidden && rowPlaces[rowAt] !== row) rowAt = firstFrom(rowPlaces, row);
    const target = hidden ?? rows[rowAt];
    if (target) target[at] = text;
    if (!hidden) kinds[rowAt * width + at] = KINDS.indexOf(cells.kinds[index] ?? "text");
  });

  const merges = content.merges
    .map(({ top, left, bottom, right }) => ({
      top: firstFrom(rowPlaces, top),
      left: firstFrom(columnPlaces, left),
      bottom: firstFrom(rowPlaces, bottom + 1) - 1,
      right: firstFrom(columnPlaces, right + 1) - 1,
    }))
    .filter(({ top, left, bottom, right }) => bottom >= top && right >= left && bottom + right > top + left)
    .filter(({ top, left }) => rows[top]?.[left]);
  const area = merges.reduce((sum, { top, left, bottom, right }) => sum + (bottom - top + 1) * (right - left + 1), 0);
  if (area > 2 * rows.length * width) throw new Error("its merged cells overlap");

  const kindAt = (row: number, column: number): CellKind => KINDS[kinds[row * width + column] ?? 0] ?? "text";
  return { rows, rowPlaces, columnPlaces, kindAt, merges, hiddenRows, hiddenColumns: [...hiddenColumns.values()] };
}

/** Whether a cell could be added up. A number is often typed as text. */
export function isAmount(grid: Grid, row: number, column: number): boolean {
  const kind = grid.kindAt(row, column);
  const text = grid.rows[row]?.[column]?.trim() ?? "";
  if (kind !== "text") return kind === "amount";
  return !/^0\d|%$/.test(text) && typeof spellNumber(text, "point") === "string";
}

/** Writes `text` into the cells of a range that hold nothing. */
export function fill({ rows }: Grid, { top, left, bottom, right }: Range, text: string): void {
  for (const row of rows.slice(top, bottom + 1)) {
    for (let column = left; column <= right; column++) row[column] ||= text;
  }
}

/** The rows that hold one merged cell and nothing else: titles, bands between groups of rows, and footnotes. */
export function bannerRows({ rows, merges }: Grid): Set<number> {
  const across = new Set(merges.filter(({ left, right }) => right > left).map(({ top }) => top));
  for (const { top, bottom } of merges) {
    if (bottom > top) for (let row = top; row <= bottom; row++) across.delete(row);
  }
  return new Set([...across].filter((row) => rows[row]?.filter(Boolean).length === 1));
}
