import type { Json } from "../../../shared/json.ts";
import type { Table } from "../../../shared/table/table.ts";

/** An artifact or an upload, parsed. */
export type Content =
  | { format: "csv"; table: Table }
  | { format: "json"; value: Json }
  | { format: "markdown" | "html" | "code"; text: string }
  | { format: "image" | "file"; name: string; mime: string; bytes: Uint8Array; languages?: string };
