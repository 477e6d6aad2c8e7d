import type { DataType } from "../../../../shared/app/data-type.ts";
import { UnreadableFile } from "../../../../shared/files.ts";
import { type Issue, ok, type Result, reasonOf } from "../../../../shared/result.ts";
import { wholeIssue } from "../../../../shared/table/issue-list.ts";
import type { Reading } from "../../../../shared/table/reading.ts";
import { bytesToText } from "../bytes-to-text.ts";
import type { Content } from "../content.ts";
import { fileKind } from "./file-kind.ts";
import { type FileTable, readTextTable } from "./read-table-file.ts";
import { describeWrongKind } from "./wrong-kind.ts";

export interface ReadJob {
  bytes: Uint8Array;
  type: DataType;
  reading: Reading;
  /** Those that its uploader reads. */
  languages?: string | null;
  /** The whole file is checked, but only this many rows are wanted back, to be shown. */
  firstRows?: number;
}

/** A document as Markdown, and what its reader should know about how it was read. */
export interface DocumentText {
  text: string;
  notes: string[];
}

/** How a text file's bytes were read, and some of its text by which a person can tell whether that was right. */
interface Decoded {
  encoding: string;
  excerpt: string;
}

export type ReadFile =
  | { kind: "table"; found: FileTable; row_count: number }
  | { kind: "content"; content: Content; notes: string[]; decoded?: Decoded }
  | { kind: "unreadable"; issues: Issue[] };

const PREVIEW_CHARACTERS = 10_000;
const EXCERPT_CHARACTERS = 120;

export function unreadable(message: string): ReadFile {
  return { kind: "unreadable", issues: [wholeIssue(message)] };
}

function cellStart(cell: string): string {
  return cell.length > PREVIEW_CHARACTERS ? `${cell.slice(0, PREVIEW_CHARACTERS)}…` : cell;
}

function asTable(result: Result<FileTable>, firstRows: number | undefined): ReadFile {
  if (!result.ok) return { kind: "unreadable", issues: result.issues };
  const { columns, rows } = result.value.table;
  const table = {
    columns,
    rows: firstRows === undefined ? rows : rows.slice(0, firstRows).map((row) => row.map(cellStart)),
  };
  return { kind: "table", found: { ...result.value, table }, row_count: rows.length };
}

function asContent(result: Result<Content>, notes: string[] = []): ReadFile {
  return result.ok ? { kind: "content", content: result.value, notes } : { kind: "unreadable", issues: result.issues };
}

async function readText({ bytes, type, reading, languages }: ReadJob): Promise<ReadFile> {
  const { contentFromText } = await import("../parse-content.ts");
  const read = bytesToText(bytes, reading.encoding, languages);
  if (!read) return unreadable(describeWrongKind("binary", type.format));
  const file = asContent(await contentFromText(read.text, type));
  // Plain English letters read the same in every encoding that is guessed.
  const telling = read.text.search(/\P{ASCII}/u);
  if (file.kind !== "content" || (telling < 0 && !reading.encoding)) return file;
  const start = Math.max(0, telling - EXCERPT_CHARACTERS / 4, read.text.lastIndexOf("\n", telling) + 1);
  return { ...file, decoded: { encoding: read.encoding, excerpt: read.text.slice(start, start + EXCERPT_CHARACTERS) } };
}

function asMarkdown(read: Result<DocumentText>): ReadFile {
  return read.ok ? asContent(ok({ format: "markdown", text: read.value.text }), read.value.notes) : asContent(read);
}

async function readKind(job: ReadJob): Promise<ReadFile> {
  const { bytes, type, reading, firstRows } = job;
  const kind = await fileKind(bytes);
  const declared = type.columns ?? [];
  if (type.format === "csv" && kind === "xlsx") {
    const { readWorkbookTable } = await import("./read-workbook.ts");
    return asTable(await readWorkbookTable(bytes, declared, reading), firstRows);
  }
  if (type.format === "markdown") {
    if (kind === "pdf") return asMarkdown(await (await import("./read-pdf.ts")).readPdf(bytes));
    if (kind === "docx") return asMarkdown(await (await import("./read-docx.ts")).readDocx(bytes));
    if (kind === "xlsx") return asMarkdown(await (await import("./read-workbook.ts")).readWorkbookText(bytes));
  }
  if (kind !== "text") return unreadable(describeWrongKind(kind, type.format));
  return type.format === "csv"
    ? asTable(readTextTable(bytes, declared, reading, job.languages), firstRows)
    : readText(job);
}

/** Parses a file for a field of a text format. A thread loads only the reader that it needs, since most are large. */
export async function readFile(job: ReadJob): Promise<ReadFile> {
  try {
    return await readKind(job);
  } catch (error) {
    if (error instanceof UnreadableFile) return unreadable(error.message);
    return unreadable(
      `This file is damaged or protected by a password (${reasonOf(error).replace(/\.$/, "")}). Save it again.`,
    );
  }
}
