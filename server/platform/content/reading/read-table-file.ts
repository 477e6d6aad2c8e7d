import { isAscii } from "node:buffer";
import type { Column } from "../../../../shared/app/data-type.ts";
import { ok, type Result, refused } from "../../../../shared/result.ts";
import { wholeIssue } from "../../../../shared/table/issue-list.ts";
import type { Delimiter, Reading } from "../../../../shared/table/reading.ts";
import { MOST_COLUMNS, MOST_LINES, TOO_MANY_COLUMNS, TOO_MANY_LINES } from "../../../../shared/table/size-guard.ts";
import { splitFile } from "../../../../shared/table/split-file.ts";
import { describeBrokenQuote } from "../../../../shared/table/split-rows.ts";
import { type SheetTable, tableFromSheet } from "../../../../shared/table/table-from-sheet.ts";
import { bytesToText } from "../bytes-to-text.ts";
import type { WorkbookSource } from "./read-workbook.ts";

type TableSource = { kind: "text"; encoding: string; delimiter: Delimiter | null } | WorkbookSource;

export type FileTable = SheetTable & { source: TableSource };

const NOT_A_TABLE = wholeIssue("This is not a table. Choose a CSV, TSV or Excel (.xlsx) file.");

/** What a cell of Excel holds. */
const LONGEST_HEADING = 32_767;

/** HTML, XML or JSON. */
export function isMarkup(text: string): boolean {
  return /^\s*(?:<[!?a-z]|\{\s*"|\[\s*\{)/i.test(text);
}

/** One very wide row over many short ones would be padded until memory ran out. */
function isMostlyGaps(rows: string[][], fileBytes: number): boolean {
  const widest = rows.reduce((most, row) => Math.max(most, row.length), 0);
  return widest * rows.filter((row) => row.length > 0).length > fileBytes * 50;
}

export function readTextTable(
  bytes: Uint8Array,
  declared: Column[],
  reading: Reading,
  languages?: string | null,
): Result<FileTable> {
  const decoded = bytesToText(bytes, reading.encoding, languages);
  if (!decoded || isMarkup(decoded.text)) return refused(NOT_A_TABLE);
  const { rows, delimiter, brokenQuote } = splitFile(decoded.text, declared, reading.delimiter);
  if (rows.length > MOST_LINES) return refused(TOO_MANY_LINES);
  if (isMostlyGaps(rows, bytes.length)) return refused(NOT_A_TABLE);
  if (rows.some((row) => row.length > MOST_COLUMNS)) return refused(TOO_MANY_COLUMNS);

  const sheet = { rows: rows.slice(0, brokenQuote), numbers: delimiter === "," ? "likely_standard" : "local" } as const;
  const found = tableFromSheet(sheet, declared, reading);
  if (found.headings.some((heading) => heading.length > LONGEST_HEADING)) return refused(NOT_A_TABLE);
  const issues = brokenQuote === undefined ? found.issues : [wholeIssue(describeBrokenQuote(brokenQuote + 1))];
  const encoding = isAscii(bytes) && decoded.text.length === bytes.length ? "ascii" : decoded.encoding;
  return ok({ ...found, issues, source: { kind: "text", encoding, delimiter } });
}
