import { writeFile } from "node:fs/promises";
import type { Format } from "../../../shared/app/data-type.ts";
import { type Json, parseJsonText, stringifyJson } from "../../../shared/json.ts";
import { csvInParts, readStoredCsv, writeCsv } from "../../../shared/table/stored-csv.ts";
import type { Table } from "../../../shared/table/table.ts";

/** An artifact or an upload, parsed. */
export type Content =
  | { format: "csv"; table: Table }
  | { format: "json"; value: Json }
  | { format: "markdown" | "html" | "code"; text: string }
  | { format: "image" | "file"; name: string; mime: string; bytes: Uint8Array; languages?: string };

/** Where some content's bytes are, and what they are. */
export interface StoredContent {
  format: Format;
  name: string;
  mime: string;
  size: number;
  rows: number | null;
  blob_hash: string;
  /** Of whoever uploaded a `file`, which is stored unread and may be read as text later. */
  languages?: string | null;
}

export function isStored(content: Content | StoredContent): content is StoredContent {
  return "blob_hash" in content;
}

/** Measured on tables and JSON of short values, where each value costs more than its text. */
const BYTES_IN_MEMORY: Record<Format, number> = { csv: 5, json: 6, markdown: 3, html: 3, code: 3, image: 2, file: 2 };

/** About how much memory content takes while it is loaded. */
export function loadedSize({ format, size }: Pick<StoredContent, "format" | "size">): number {
  return size * BYTES_IN_MEMORY[format];
}

/** The same while a file is read as that format, when its bytes and its text are held too. */
export function parsingSize(format: Format, size: number): number {
  return loadedSize({ format, size }) + size * 5;
}

export interface EncodedContent {
  bytes: Uint8Array;
  mime: string;
  /** The file name that a download gets. */
  name: string;
  rows: number | null;
  languages?: string;
}

const TEXT_FILES = {
  csv: { mime: "text/csv", extension: "csv" },
  json: { mime: "application/json", extension: "json" },
  markdown: { mime: "text/markdown", extension: "md" },
  html: { mime: "text/html", extension: "html" },
  code: { mime: "text/plain", extension: "txt" },
} as const;

export function describeText(format: keyof typeof TEXT_FILES, defId: string): { mime: string; name: string } {
  const { mime, extension } = TEXT_FILES[format];
  return { mime, name: `${defId}.${extension}` };
}

function textFile(format: keyof typeof TEXT_FILES, text: string, defId: string): EncodedContent {
  return { ...describeText(format, defId), bytes: Buffer.from(text), rows: null };
}

/** The bytes that are stored. Equal content gives equal bytes, and so one blob. */
export function encodeContent(content: Content, defId: string): EncodedContent {
  switch (content.format) {
    case "csv":
      return { ...textFile("csv", writeCsv(content.table), defId), rows: content.table.rows.length };
    case "json":
      return textFile("json", stringifyJson(content.value, null, 2), defId);
    case "markdown":
    case "html":
    case "code":
      return textFile(content.format, content.text, defId);
    case "image":
    case "file":
      return { bytes: content.bytes, mime: content.mime, name: content.name, rows: null, languages: content.languages };
  }
}

export function decodeContent(stored: {
  format: Format;
  bytes: Uint8Array;
  mime: string;
  name: string;
  languages?: string | null;
}): Content {
  const { format, bytes, mime, name } = stored;
  if (format === "image" || format === "file")
    return { format, name, mime, bytes, languages: stored.languages ?? undefined };
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  if (format === "csv") return { format, table: readStoredCsv(text) };
  return format === "json" ? { format, value: parseJsonText(text) } : { format, text };
}

/** What is recorded of content, but for where its bytes are. */
export type FileFacts = Omit<StoredContent, "size" | "blob_hash">;

/** Writes the bytes that are stored to a file, by which they leave a thread. */
export async function writeContent(path: string, content: Content, defId: string): Promise<FileFacts> {
  const { format } = content;
  if (format === "csv") {
    await writeFile(path, csvInParts(content.table));
    return { format, ...describeText(format, defId), rows: content.table.rows.length };
  }
  const { bytes, ...facts } = encodeContent(content, defId);
  await writeFile(path, bytes);
  return { format, ...facts };
}
