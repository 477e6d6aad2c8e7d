import type { Format } from "../../../shared/app/data-type.ts";
import type { Json } from "../../../shared/json.ts";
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
