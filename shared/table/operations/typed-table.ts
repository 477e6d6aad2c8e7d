import Big from "big.js";
import type { Column, ColumnType } from "../../app/data-type.ts";
import { LIMITS } from "../../limits.ts";
import { memoize } from "../../memoize.ts";
import { type ColumnReading, readColumn, tableMark } from "../cell-value.ts";
import { quote, quoteAll } from "../issue-list.ts";
import { type Amount, readAmount } from "../number-cell.ts";
import { mapLazily, type Steps } from "../steps.ts";
import type { RowSource, Table } from "../table.ts";

export interface TypedRows extends RowSource {
  declared?: Column[];
  /** Its port's id, or its file's name. */
  name?: string;
}

export interface TypedTable extends Table {
  declared?: Column[];
  name?: string;
}

/** The data does not allow what was asked. The message is for the App's author. */
export class TableFault extends Error {}

export function columnIndex({ columns }: RowSource, name: string): number {
  const at = columns.indexOf(name);
  if (at < 0) throw new TableFault(`The table has no column ${quote(name)}. It has: ${quoteAll(columns)}.`);
  return at;
}

export function declaredType({ declared }: TypedRows, name: string): ColumnType {
  return declared?.find((column) => column.name === name)?.type ?? "string";
}

/** `index` counts rows from 0. */
export function cellFault(index: number, column: string, cause: string): TableFault {
  return new TableFault(`Row ${index + 1}, column ${quote(column)}: ${cause}.`);
}

/** Many columns of one table may ask for it. */
const markOf = memoize((table: RowSource) => ({ mark: tableMark(table) }));

/** A declared column is in standard spelling already. */
export function* readNamedColumn(table: TypedRows, name: string): Steps<ColumnReading> {
  const type = declaredType(table, name);
  if (type === "number" || type === "date") return { kind: type === "date" ? type : "amount", decimal_mark: "point" };
  const at = columnIndex(table, name);
  return yield* readColumn(
    mapLazily(table.rows, (row) => row[at] ?? ""),
    () => markOf(table).mark,
  );
}

/** Gives a row's amount in the column, or undefined for an empty cell. Throws on any other. */
export function* amountsIn(
  table: TypedRows,
  name: string,
): Steps<(row: string[], index: number) => Amount | undefined> {
  const at = columnIndex(table, name);
  const { decimal_mark } = yield* readNamedColumn(table, name);
  return (row, index) => {
    const cell = row[at]?.trim();
    if (!cell) return undefined;
    const amount = readAmount(cell, decimal_mark) ?? { fault: `expected a number, got ${quote(cell)}` };
    if ("fault" in amount) throw cellFault(index, name, amount.fault);
    return amount;
  };
}

/** A tool can make far more than it is given, by repeating a long cell in many rows. Each cell counts its comma. */
const MOST_MADE = { bytes: 200 * 1024 * 1024, cells: 50_000_000 };

export function sizeOf(cells: readonly string[]): number {
  return cells.reduce((sum, cell) => sum + cell.length + 1, 0);
}

/** Adds up what a tool makes, and stops it at the limit. */
export function sizeLimit(advice: string): (bytes: number, cells?: number) => void {
  const made = { bytes: 0, cells: 0 };
  return (bytes, cells = 1) => {
    made.bytes += bytes;
    made.cells += cells;
    if (made.bytes <= MOST_MADE.bytes && made.cells <= MOST_MADE.cells) return;
    const limit =
      made.bytes > MOST_MADE.bytes
        ? `${MOST_MADE.bytes / 1024 / 1024} MB`
        : `${MOST_MADE.cells.toLocaleString("en")} cells`;
    throw new TableFault(`The result would have more than ${limit}, which is the limit. ${advice}`);
  };
}

export function tooManyRows(advice: string): TableFault {
  const limit = LIMITS.tableRows.toLocaleString("en");
  return new TableFault(`The result would have more than ${limit} rows, which is the limit. ${advice}`);
}

/** Halves round away from zero, as in a spreadsheet. */
export function decimalCell(value: Big, decimals: number | undefined): string {
  const rounded = decimals === undefined ? value : value.round(decimals, Big.roundHalfUp);
  return rounded.eq(0) ? "0" : rounded.toString();
}

export function keyOf(row: readonly string[], indexes: readonly number[], fold = (cell: string) => cell): string {
  return JSON.stringify(indexes.map((at) => fold((row[at] ?? "").trim())));
}
