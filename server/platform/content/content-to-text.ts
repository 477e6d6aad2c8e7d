import { stringifyJson } from "../../../shared/json.ts";
import { writeCsv } from "../../../shared/table/stored-csv.ts";
import { bytesToText } from "./bytes-to-text.ts";
import type { Content } from "./content.ts";

/** Content as a prompt shows it. Undefined for an image, and for a file that is not text. */
export function contentToText(content: Content): string | undefined {
  switch (content.format) {
    case "csv":
      return writeCsv(content.table, "\n");
    case "json":
      return stringifyJson(content.value, null, 2);
    case "markdown":
    case "html":
    case "code":
      return content.text;
    case "file":
      return content.mime === "application/pdf"
        ? undefined
        : bytesToText(content.bytes, undefined, content.languages)?.text;
    case "image":
      return undefined;
  }
}
