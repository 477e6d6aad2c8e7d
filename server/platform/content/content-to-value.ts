import type { DataType } from "../../../shared/app/data-type.ts";
import type { Json } from "../../../shared/json.ts";
import { tableToRecords } from "../../../shared/table/records.ts";
import type { Content } from "./content.ts";
import { encodeContent } from "./encode-content.ts";

export type ContentValue = Json | { name: string; mime: string; bytes: Uint8Array };

/** Content that conforms to `type`, as a script sees it. `id` names the file that a `file` port makes of the rest. */
export function contentToValue(content: Content, type: DataType, id = "artifact"): ContentValue {
  if (type.format !== "file") {
    if (content.format === "csv") return tableToRecords(content.table, type.columns);
    if (content.format === "json") return content.value;
    if ("text" in content) return content.text;
  }
  const { name, mime, bytes } = encodeContent(content, id);
  return { name, mime, bytes };
}
