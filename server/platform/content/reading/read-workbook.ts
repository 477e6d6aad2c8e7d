import type { Column } from "../../../../shared/app/data-type.ts";
import { LIMITS } from "../../../../shared/limits.ts";
import { type Issue, ok, type Result, refused } from "../../../../shared/result.ts";
import { TOO_MANY_ROWS } from "../../../../shared/table/check-table.ts";
import { foldName } from "../../../../shared/table/column-names.ts";
import { countDeclared, HEADER_SEARCH_ROWS } from "../../../../shared/table/find-header.ts";
import { quote, quoteAll, wholeIssue } from "../../../../shared/table/issue-list.ts";
import { escapeCell } from "../../../../shared/table/markdown-table.ts";
import type { Reading } from "../../../../shared/table/reading.ts";
import { tableFromSheet } from "../../../../shared/table/table-from-sheet.ts";
import type { DocumentText } from "./read-file.ts";
import type { FileTable } from "./read-table-file.ts";
import { readAnnotations } from "./workbook/annotations.ts";
import { type Grid, layOut } from "./workbook/grid.ts";
import { gridToSheet } from "./workbook/grid-to-sheet.ts";
import { openWorkbook, type SheetEntry, type Workbook } from "./workbook/open-workbook.ts";
import { addressOf, type SheetContent, scanSheet } from "./workbook/scan-sheet.ts";
import { sheetToMarkdown } from "./workbook/sheet-to-markdown.ts";

export interface WorkbookSource {
  kind: "workbook";
  sheet: string;
  /** The visible ones. */
  sheets: string[];
  /** One of these is read only when it is chosen. */
  hidden_sheets: string[];
  /** Those of the sheet that hold something, and were left out. */
  hidden_rows: number;
  hidden_columns: number;
}

/** Leaves room for titles, the header and a total. */
const MOST_ROWS = LIMITS.tableRows + HEADER_SEARCH_ROWS + 1;

function tooScattered({ name }: SheetEntry): Issue {
  return wholeIssue(`The cells of the sheet ${quote(name)} lie too far apart to be a table. Clear the stray ones.`);
}

/** Names the formulas that were written by a program, and never worked out by a spreadsheet. */
function describeUncalculated({ name }: SheetEntry, { cells, uncalculated }: SheetContent): string[] {
  const [first, ...others] = uncalculated;
  if (!first) return [];
  const address = addressOf({ row: cells.rows[first.index] ?? 0, column: cells.columns[first.index] ?? 0 });
  const more = others.length > 0 ? `, nor for ${others.length.toLocaleString("en")} more` : "";
  return [
    `The file holds no result for the formula in ${address} of the sheet ${quote(name)}${more}. Open it in a spreadsheet program, recalculate it and save it again.`,
  ];
}

/**
 * The first of the visible sheets whose header names the most declared columns, then the others that have rows under
 * the same header. Only their first rows are read.
 */
function likeliestSheets(workbook: Workbook, declared: Column[]): SheetEntry[] {
  const visible = workbook.sheets.filter(({ isHidden }) => !isHidden);
  if (visible.length < 2) return visible;
  const candidates = visible.map((entry) => {
    const grid = layOut(scanSheet(workbook, entry, HEADER_SEARCH_ROWS));
    const { sheet, headerRow = 0 } = grid ? gridToSheet(grid, declared, undefined) : {};
    const header = sheet?.rows[headerRow - 1];
    const headings = header?.map(foldName).filter(Boolean) ?? [];
    const hasRows = (sheet?.rows.length ?? 0) > headerRow;
    return { entry, headings, hasRows, score: header ? countDeclared(header, declared) : -1 };
  });
  const best = candidates.reduce((most, candidate) => (candidate.score > most.score ? candidate : most));
  const alike = candidates.filter(
    (other) => other !== best && other.hasRows && areAlike(other.headings, best.headings),
  );
  return [best, ...alike].map(({ entry }) => entry);
}

/** A month's sheet may have gained a column, or have one hidden. */
function areAlike(a: string[], b: string[]): boolean {
  const [fewer, more] = a.length < b.length ? [a, new Set(b)] : [b, new Set(a)];
  return fewer.length * 2 > more.size && fewer.every((heading) => more.has(heading));
}

/** Taking the first of them would leave the others' rows out unseen. */
function describeAlike(sheets: SheetEntry[]): Issue[] {
  if (sheets.length < 2) return [];
  const names = quoteAll(sheets.map(({ name }) => name));
  const message = `The sheets ${names} have the same columns, and a table is one sheet. Choose one, or put their rows together.`;
  return [wholeIssue(message)];
}

/** Why a column that the sheet does have is reported as missing. */
function describeHiddenColumns(grid: Grid, declared: Column[], found: string[]): string[] {
  const hidden = grid.hiddenColumns.flat();
  return declared
    .filter((column) => column.required !== false && !found.includes(column.name) && countDeclared(hidden, [column]))
    .map(({ name }) => `The column ${quote(name)} is hidden in the sheet. Unhide it, and save the file again.`);
}

/** Reads the chosen sheet, or else the likeliest, as a table. */
export async function readWorkbookTable(
  bytes: Uint8Array,
  declared: Column[],
  reading: Reading,
): Promise<Result<FileTable>> {
  const workbook = await openWorkbook(bytes, "table");
  const namesOf = (isHidden: boolean): string[] =>
    workbook.sheets.filter((sheet) => sheet.isHidden === isHidden).map(({ name }) => name);
  const chosen = reading.sheet;
  const entries = chosen ? workbook.sheets.filter(({ name }) => name === chosen) : likeliestSheets(workbook, declared);
  const [entry] = entries;
  if (!entry) {
    const missing = `The workbook has no sheet ${quote(chosen ?? "")}. It has: ${quoteAll(namesOf(false))}.`;
    return refused(wholeIssue(chosen ? missing : "The workbook has no visible sheet. Unhide one, and save it again."));
  }

  const content = scanSheet(workbook, entry, MOST_ROWS);
  if (content.isCut) return refused(TOO_MANY_ROWS);
  const grid = layOut(content);
  if (!grid) return refused(tooScattered(entry));
  const { sheet, headerRow, doubt } = gridToSheet(grid, declared, reading.header_row);
  const found = tableFromSheet(sheet, declared, { ...reading, header_row: headerRow });
  const causes = [
    ...describeUncalculated(entry, content),
    ...(doubt ? [doubt] : []),
    ...(found.issues.length > 0 ? describeHiddenColumns(grid, declared, found.table.columns) : []),
  ];
  const source: WorkbookSource = {
    kind: "workbook",
    sheet: entry.name,
    sheets: namesOf(false),
    hidden_sheets: namesOf(true),
    hidden_rows: grid.hiddenRows.size,
    hidden_columns: grid.hiddenColumns.length,
  };
  const issues = [...describeAlike(entries), ...(causes.length > 0 ? causes.map(wholeIssue) : found.issues)];
  return ok({ ...found, issues, source });
}

/** Every visible sheet under its name, with each cell as it is shown. */
export async function readWorkbookText(bytes: Uint8Array): Promise<Result<DocumentText>> {
  const workbook = await openWorkbook(bytes, "document");
  const sections: string[] = [];
  const notes: string[] = [];
  const leftOut: string[] = [];
  let isEmpty = true;
  for (const entry of workbook.sheets) {
    if (entry.isHidden) {
      leftOut.push(`the sheet ${quote(entry.name)}`);
      continue;
    }
    const content = scanSheet(workbook, entry, MOST_ROWS);
    if (content.isCut) return refused(TOO_MANY_ROWS);
    const { blocks, grid } = sheetToMarkdown(content, readAnnotations(workbook.parts, entry, content)) ?? {};
    if (!blocks || !grid) return refused(tooScattered(entry));
    isEmpty &&= blocks.length === 0;
    sections.push([`## ${escapeCell(entry.name)}`, ...blocks].join("\n\n"));
    notes.push(...describeUncalculated(entry, content));
    const hidden = [grid.hiddenRows.size > 0 && "rows", grid.hiddenColumns.length > 0 && "columns"].filter(Boolean);
    if (hidden.length > 0) leftOut.push(`${hidden.join(" and ")} of ${quote(entry.name)}`);
  }
  if (isEmpty) return refused(wholeIssue("This workbook has nothing on its visible sheets."));
  if (leftOut.length > 0) notes.push(`What is hidden is left out: ${leftOut.join(", ")}.`);
  return ok({ text: sections.join("\n\n"), notes });
}
