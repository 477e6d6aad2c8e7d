import type { Format } from "../../../shared/app/data-type.ts";
import { parseJsonText, stringifyJson } from "../../../shared/json.ts";
import { readStoredCsv, writeCsv } from "../../../shared/table/stored-csv.ts";
import type { Content } from "./content.ts";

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
