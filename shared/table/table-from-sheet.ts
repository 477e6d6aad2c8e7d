import type { Column } from "../app/data-type.ts";
import type { Issue } from "../result.ts";
import type { Notation } from "./cell-value.ts";
import { checkTable } from "./check-table.ts";
import { matchColumns, uniqueNames } from "./column-names.ts";
import { settleDateOrder } from "./date-cell.ts";
import { findHeader, isEmptyRow } from "./find-header.ts";
import { IssueList, quote, wholeIssue } from "./issue-list.ts";
import { DECIMAL_MARKS, type DecimalMark, settleDecimalMark, spellNumber } from "./number-cell.ts";
import type { Reading } from "./reading.ts";
import type { Table } from "./table.ts";

/** A file's rows as they stand, with titles, gaps and all. */
export interface Sheet {
  rows: string[][];
  /** How numbers were typed. Where a comma is the delimiter, it is seldom the decimal mark. */
  numbers: "likely_standard" | "local";
  /** Whether a spreadsheet stores this cell as a value. Its `1.234` is then a decimal, whatever was typed in others. */
  isStored?: (row: number, column: number) => boolean;
  /** What a spreadsheet hides, by index. These are empty in `rows`. */
  hiddenRows?: ReadonlyMap<number, string[]>;
}

export interface SheetTable {
  /** As far as it could be read. It fits its declaration only when there are no issues. */
  table: Table;
  issues: Issue[];
  header_row: number;
  /** The file's own column names, in the table's order. */
  headings: string[];
  empty_rows: number;
  short_rows: number;
  total_left_out: boolean;
}

interface Body {
  rows: string[][];
  rowNumbers: number[];
  short: number;
  issues: IssueList;
}

/**
 * Some programs leave out a row's empty last cells, and people type a space after each comma. A row that is too long
 * has shifted, and cannot be trusted.
 */
function readBody(sheet: Sheet, headerAt: number): Body {
  const header = sheet.rows[headerAt] ?? [];
  const width = header.length;
  const isSpaced = width > 1 && header.every((heading, at) => /^ \S/.test(heading) === at > 0);
  const body: Body = { rows: [], rowNumbers: [], short: 0, issues: new IssueList() };
  sheet.rows.forEach((row, index) => {
    if (index <= headerAt || isEmptyRow(row)) return;
    if (row.length < width) body.short++;
    if (row.length > width && !isEmptyRow(row.slice(width))) {
      const extra = quote(row.slice(width).join(" "));
      body.issues.add(
        `Row ${index + 1} has ${row.length} cells and the header has ${width}, so ${extra} has no column. Put quotes around a cell that holds the separator.`,
      );
    }
    const cells = row.length === width ? row : header.map((_, at) => row[at] ?? "");
    body.rows.push(isSpaced ? cells.map((cell) => cell.replace(/^ /, "")) : cells);
    body.rowNumbers.push(index + 1);
  });
  return body;
}

/** Leaves out the columns that have neither a heading nor a value. */
function trimColumns(header: string[], rows: string[][]): { found: Table; origins: number[] } {
  const used = header.map((heading, at) => heading !== "" || rows.some((row) => row[at]?.trim()));
  const keep = (row: string[]): string[] => row.filter((_, at) => used[at]);
  return {
    found: { columns: uniqueNames(keep(header)), rows: used.includes(false) ? rows.map(keep) : rows },
    origins: used.flatMap((isUsed, at) => (isUsed ? [at] : [])),
  };
}

function applyMatches(headings: string[], matches: Reading["matches"] = []): string[] {
  const renamed = headings.map((heading) => {
    const match = matches.find((candidate) => candidate.heading === heading);
    if (match) return match.column;
    const isDisplaced = matches.some((other) => other.column === heading && headings.includes(other.heading));
    return isDisplaced ? `${heading}_2` : heading;
  });
  return uniqueNames(renamed);
}

/** By a cell's place in the table. */
type IsStored = (row: number, column: number) => boolean;

function* typedCells({ columns, rows }: Table, names: string[], isStored: IsStored): Generator<string> {
  for (const name of names) {
    const at = columns.indexOf(name);
    if (at < 0) continue;
    for (const [index, row] of rows.entries()) if (!isStored(index, at)) yield (row[at] ?? "").trim();
  }
}

function numberColumns(declared: readonly Column[]): string[] {
  return declared.filter((column) => column.type === "number").map((column) => column.name);
}

/** Only three decimals can be taken for thousands. With a fourth, a stored number reads one way under any mark. */
function withPlainDecimals({ columns, rows }: Table, declared: readonly Column[], isStored: IsStored): Table {
  const places = numberColumns(declared).map((name) => columns.indexOf(name));
  const respell = (row: string[], index: number): string[] =>
    places.reduce((cells, at) => {
      const isOpen = /\.\d{3}%?$/.test(cells[at] ?? "") && isStored(index, at);
      return isOpen ? cells.with(at, (cells[at] ?? "").replace(/%?$/, "0$&")) : cells;
    }, row);
  return { columns, rows: rows.map(respell) };
}

/** One decimal mark holds for the whole file. Each date column must settle its own order. */
function notationsOf(
  table: Table,
  declared: readonly Column[],
  sheet: Sheet,
  reading: Reading,
  isStored: IsStored,
): (name: string) => Notation {
  const fallback = sheet.numbers === "local" ? undefined : "standard";
  const mark =
    reading.decimal_mark ?? settleDecimalMark(typedCells(table, numberColumns(declared), isStored)) ?? fallback;
  return (name) => {
    const isDate = declared.some((column) => column.name === name && column.type === "date");
    const order = isDate ? (reading.date_order ?? settleDateOrder(typedCells(table, [name], isStored))) : undefined;
    return { decimal_mark: mark === "mixed" ? undefined : mark, date_order: order === "mixed" ? undefined : order };
  };
}

/** Finds the table in a file as people save it, and checks it against the declared columns. */
export function tableFromSheet(sheet: Sheet, declared: readonly Column[], reading: Reading): SheetTable {
  const headerAt = reading.header_row ? reading.header_row - 1 : findHeader(sheet.rows, declared);
  const header = (sheet.rows[headerAt] ?? []).map((heading) => heading.trim());
  const body = readBody(sheet, headerAt);
  const lastRow = body.rowNumbers.at(-1) ?? headerAt + 1;
  const hidden = [...(sheet.hiddenRows ?? [])].filter(([at]) => at > headerAt && at < lastRow).map(([, row]) => row);
  const hasTotal = !reading.total_row && endsWithTotal(body.rows, hidden);
  const { found, origins } = trimColumns(header, hasTotal ? body.rows.slice(0, -1) : body.rows);
  const facts = {
    header_row: Math.max(headerAt + 1, 1),
    headings: found.columns,
    empty_rows: lastRow - (headerAt + 1) - body.rows.length - hidden.length,
    short_rows: body.short,
    total_left_out: hasTotal,
  };
  if (isEmptyRow(header)) {
    const message =
      headerAt < 0 ? "The file has no rows." : `Row ${headerAt + 1} is empty, so it cannot be the header.`;
    return { ...facts, table: { columns: [], rows: [] }, issues: [wholeIssue(message)] };
  }

  const names = matchColumns(applyMatches(found.columns, reading.matches), declared);
  if (!names.ok) return { ...facts, table: found, issues: names.issues };
  const table = { columns: names.value, rows: found.rows };
  if (!body.issues.isEmpty) return { ...facts, table, issues: body.issues.toIssues() };

  const isStored: IsStored = (row, column) =>
    sheet.isStored?.((body.rowNumbers[row] ?? 0) - 1, origins[column] ?? 0) ?? false;
  const notationOf = notationsOf(table, declared, sheet, reading, isStored);
  const spelled = sheet.isStored ? withPlainDecimals(table, declared, isStored) : table;
  const checked = checkTable(spelled, declared, { notationOf, rowNumbers: body.rowNumbers });
  return checked.ok ? { ...facts, table: checked.value, issues: [] } : { ...facts, table, issues: checked.issues };
}

const LABEL = /^(?:(?:grand )?totals?|sum|summe|gesamt|totale|totaal|итого|合計|合计|總計|总计|합계):?$/i;

function sumsUp(above: readonly string[][], last: readonly string[], at: number, mark: DecimalMark): boolean {
  const numberIn = (row: readonly string[]): number => {
    const cell = row[at]?.trim();
    return cell ? Number(spellNumber(cell, mark)) : 0;
  };
  const total = numberIn(last);
  return total !== 0 && Math.abs(above.reduce((sum, row) => sum + numberIn(row), 0) - total) < 0.011;
}

/**
 * Taken as data, a total would double every sum. It must both say so and add up: a company may be called Total. A
 * spreadsheet's SUM counts the `hidden` rows too, and its SUBTOTAL does not.
 */
function endsWithTotal(rows: readonly string[][], hidden: readonly string[][]): boolean {
  const last = rows.at(-1) ?? [];
  const label = last.find((cell) => cell.trim() !== "") ?? "";
  if (rows.length + hidden.length < 3 || !LABEL.test(label.trim())) return false;
  const above = rows.slice(0, -1);
  const addsUp = (terms: readonly string[][]): boolean =>
    last.some((_, at) => DECIMAL_MARKS.some((mark) => sumsUp(terms, last, at, mark)));
  return addsUp(above) || (hidden.length > 0 && addsUp([...above, ...hidden]));
}
