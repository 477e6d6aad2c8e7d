import type { DataType } from "../../../shared/app/data-type.ts";
import { type Json, stringifyJson } from "../../../shared/json.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import type { ToolFile } from "../../../shared/run/tool-file.ts";
import { wholeIssue } from "../../../shared/table/issue-list.ts";
import { tableToRecords } from "../../../shared/table/records.ts";
import { writeCsv } from "../../../shared/table/stored-csv.ts";
import { bytesToText } from "./bytes-to-text.ts";
import { type Content, encodeContent } from "./content.ts";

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

/** Code comes first, so that a reference which is only quoted is passed over. */
const CODE_OR_PICTURE = /^```[\s\S]*?^```|`[^`\n]*`|(!\[(?:\\.|[^[\]\\\n]){0,1000}\]\( *)(file:\w+)(?=[ )])/gm;

export function canEmbed({ mime }: Pick<ToolFile, "mime">): boolean {
  return mime === "image/png" || mime === "image/jpeg";
}

/** Markdown with the picture itself in place of each `![…](file:NAME)`. */
export function embedPictures(markdown: string, find: (handle: string) => ToolFile | undefined): Result<Content> {
  const faults = new Set<string>();
  const files = new Map<string, ToolFile | undefined>();
  let size = markdown.length;
  const text = markdown.replace(CODE_OR_PICTURE, (match, opening?: string, handle?: string) => {
    if (!handle) return match;
    const file = files.get(handle) ?? find(handle);
    files.set(handle, file);
    size += file?.base64.length ?? 0;
    if (!file) faults.add(`There is no picture ${handle}.`);
    else if (!canEmbed(file)) faults.add(`Markdown shows only PNG and JPEG pictures, and ${handle} is ${file.mime}.`);
    else if (size > LIMITS.fileBytes)
      faults.add(`With its pictures it is larger than ${LIMITS.fileBytes / 2 ** 20} MB.`);
    else return `${opening}data:${file.mime};base64,${file.base64}`;
    return match;
  });
  return faults.size > 0 ? refused(...[...faults].map(wholeIssue)) : ok({ format: "markdown", text });
}
