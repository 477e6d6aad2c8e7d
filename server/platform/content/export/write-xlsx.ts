import Big from "big.js";
import writeExcelFile, { type Cell } from "write-excel-file/node";
import type { Column } from "../../../../shared/app/data-type.ts";
import { ok, type Result, refused } from "../../../../shared/result.ts";
import { readCell } from "../../../../shared/table/cell-value.ts";
import { hasCents } from "../../../../shared/table/cents.ts";
import { type DateValue, instantOf, isMonth, type TimeValue } from "../../../../shared/table/date-cell.ts";
import { quote, wholeIssue } from "../../../../shared/table/issue-list.ts";
import { type Amount, areCodes } from "../../../../shared/table/number-cell.ts";
import { readNamedColumn, type TypedTable } from "../../../../shared/table/operations/typed-table.ts";
import { atOnce } from "../../../../shared/table/steps.ts";
import type { Table } from "../../../../shared/table/table.ts";

/** The workbook is built in memory. */
const MOST_CELLS = 2_000_000;
/** Excel's own limits. It offers to repair a file that passes them. */
const MOST_COLUMNS = 16_384;
const LONGEST_CELL = 32_767;
const LONGEST_SHEET_NAME = 31;
/** Excel counts a 29 February 1900, so it has no right number for an earlier day. */
const FIRST_DAY = "1900-03-01";

const DIGITS_KEPT = 15;
const DAY_SECONDS = 24 * 60 * 60;

export async function writeXlsx(table: Table, declared: Column[], title: string): Promise<Result<Uint8Array>> {
  const misfit = misfitOf(table);
  if (misfit) return refused(wholeIssue(`${misfit} Download it as CSV.`));
  const { columns, rows } = table;
  const typed = { ...table, declared };
  const writers = columns.map((name, at) =>
    cellWriter(
      typed,
      name,
      rows.map((row) => row[at] ?? ""),
    ),
  );
  const header = columns.map((name): Cell => ({ value: escaped(name), fontWeight: "bold" }));
  const body = rows.map((row) => row.map((text, at) => (text === "" ? null : (writers[at]?.(text) ?? textCell(text)))));
  const sample = [columns, ...rows.slice(0, 200)];
  const widths = columns.map((_, at) => Math.max(...sample.map((row) => textWidth(row[at] ?? "")), 6) + 3);
  const workbook = writeExcelFile(
    [header, ...body],
    {
      sheet: title.replace(/[[\]/\\:*?']/g, " ").slice(0, LONGEST_SHEET_NAME),
      stickyRowsCount: 1,
      columns: widths.map((width) => ({ width: Math.min(width, 60) })),
    },
    { fontFamily: "Calibri", fontSize: 11 },
  );
  return ok(await workbook.toBuffer());
}

function misfitOf({ columns, rows }: Table): string | undefined {
  if (columns.length > MOST_COLUMNS) return "This table has more columns than a sheet can hold.";
  if (columns.length * rows.length > MOST_CELLS) {
    return `This table has more than ${MOST_CELLS.toLocaleString("en")} cells, which is the limit for xlsx.`;
  }
  for (const [index, row] of rows.entries()) {
    const column = columns[row.findIndex((text) => text.length > LONGEST_CELL)];
    if (column !== undefined) return `Row ${index + 1}, column ${quote(column)} is longer than a sheet's cell can be.`;
  }
  return undefined;
}

/**
 * A column with no declared type is read as sorting reads it, unless it holds codes such as `00742`. Its writer gives
 * undefined for a cell that stays text.
 */
function cellWriter(table: TypedTable, name: string, cells: string[]): (text: string) => Cell | undefined {
  const type = table.declared?.find((column) => column.name === name)?.type;
  if (type === "boolean") return (text) => text === "true";
  if (type === "string") return () => undefined;
  const reading = atOnce(readNamedColumn(table, name));
  if (!type && reading.kind === "amount" && areCodes(cells)) return () => undefined;
  const isMoney = reading.kind === "amount" && hasCents(cells);
  return (text) => {
    const value = reading.kind === "text" ? undefined : readCell(text.trim(), reading, reading.kind);
    if (value?.kind !== reading.kind || "fault" in value) return undefined;
    if (value.kind === "amount") return amountCell(value, text.trim(), isMoney);
    return value.kind === "date" ? dateCell(value, text) : timeCell(value, text);
  };
}

/** Its format shows the unit, the grouping and the decimals as they were typed. */
function amountCell({ digits, written, unit }: Amount, text: string, isMoney: boolean): Cell | undefined {
  const exact = new Big(digits);
  const value = exact.toNumber();
  // A double's last digits are noise, but an id's are not.
  if (exact.c.length > DIGITS_KEPT && Math.abs(value) >= 10 ** (DIGITS_KEPT - 2)) return undefined;
  if (/\de/i.test(text) || (!unit && !isMoney && text === digits && /^-?\d{1,11}(?:\.\d*[1-9])?$/.test(text)))
    return value;
  const [whole = "", fraction = ""] = written.replace("-", "").split(".");
  const decimals = Math.min(isMoney ? 2 : fraction.length, DIGITS_KEPT);
  const number = (text.includes(whole) ? "0" : "#,##0") + (decimals > 0 ? `.${"0".repeat(decimals)}` : "");
  const format = withUnit(number, unit, text);
  return { value, format: text.includes("(") ? `${format};(${format})` : format };
}

function withUnit(number: string, unit: string, text: string): string {
  if (unit === "" || unit === "%") return number + unit;
  const space = /\s/.test(text.replace(/(?<=\d)\s(?=\d)/g, "")) ? " " : "";
  return text.indexOf(unit) < text.search(/\d/) ? `"${unit}${space}"${number}` : `${number}"${space}${unit}"`;
}

/** A sheet's dates have no zone, so the cell holds what the clock showed, and its format names the zone. */
function dateCell(date: DateValue, text: string): Cell | undefined {
  // `2011-12` may be a season, and `20270315` an id.
  if (isMonth(date) || date.day < FIRST_DAY || /^\d+$/.test(text)) return undefined;
  const time = " hh:mm:ss.000".slice(0, date.time ? date.time.length + 1 : 0);
  const format = `yyyy-mm-dd${time}${date.zone && `"${date.zone}"`}`;
  return { value: new Date(instantOf(date, false)), type: Date, format };
}

function timeCell({ seconds }: TimeValue, text: string): Cell | undefined {
  const shown = /:.*:/.test(text) ? `mm:ss${Number.isInteger(seconds) ? "" : ".000"}` : "mm";
  const hours = /^\s*0\d/.test(text) ? "hh" : "h";
  return { value: seconds / DAY_SECONDS, format: /m/i.test(text) ? `h:${shown} AM/PM` : `[${hours}]:${shown}` };
}

/** The text format keeps `00742` and `=A1` as they are even after someone edits the cell. */
function textCell(text: string): Cell {
  return { value: escaped(text), type: String, format: "@", wrap: text.includes("\n") };
}

/** A reader takes `_x0041_` for an escape, unless its underscore is itself escaped. XML would lose a control character. */
function escaped(text: string): string {
  return text.replace(
    /_(?=x[\da-f]{4}_)|(?![\t\r\n])\p{Cc}/giu,
    (sign) => `_x${sign.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`,
  );
}

/** In Latin characters, of which a Chinese, Japanese or Korean one takes about two. */
function textWidth(text: string): number {
  return text.length + (text.match(/[\u2E80-\uD7A3\uFF01-\uFF60]/g)?.length ?? 0);
}
