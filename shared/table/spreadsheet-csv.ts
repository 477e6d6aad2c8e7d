import { readAmount } from "./number-cell.ts";
import { streamStoredRows, writeCsvRow } from "./stored-csv.ts";
import type { Table } from "./table.ts";

const FORMULA_START = /^\s*[=+\-@＝＋－＠]/;
const DASHES = /^[\s-]*$/;
/** With no letter there is no function or reference to call. */
const PHONE_NUMBER = /^\s*\+[\d\s()./-]*$/;
/** Two numbers with no operator between them are no sum. `+1-555-0100` is one, and would be shown as -654. */
const NO_ARITHMETIC = /[\d)]\s+[\d(]|\d\(|\)\d|\.\d+\./;

function couldRun(cell: string): boolean {
  if (!FORMULA_START.test(cell) || DASHES.test(cell) || readAmount(cell.trim(), "point")) return false;
  return !(PHONE_NUMBER.test(cell) && NO_ARITHMETIC.test(cell));
}

function asText(cell: string): string {
  return couldRun(cell) ? `'${cell}` : cell;
}

function isGuarded(cell: string): boolean {
  return cell.startsWith("'") && couldRun(cell.replace(/^'+/, ""));
}

/** For a file that is to be read back: a cell that only looks guarded gets an apostrophe for `fromSpreadsheetCell` to take. */
export function keepingApostrophe(cell: string): string {
  return isGuarded(cell) ? `'${cell}` : cell;
}

export function fromSpreadsheetCell(cell: string): string {
  return isGuarded(cell) ? cell.slice(1) : cell;
}

function writeRows(rows: string[][]): string {
  return rows.map((row) => `${writeCsvRow(row.map(asText))}\r\n`).join("");
}

/** A stored csv for opening in a spreadsheet: the BOM tells Excel that it is UTF-8, and no cell starts a formula. */
export async function* spreadsheetCsv(stored: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  yield "\uFEFF";
  for await (const rows of streamStoredRows(stored)) yield writeRows(rows);
}

/** The same, of a table at hand. */
export function writeSpreadsheetCsv({ columns, rows }: Table): string {
  return `\uFEFF${writeRows([columns])}${writeRows(rows)}`;
}
