import { LIMITS } from "../../../shared/limits.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import type { ToolFile } from "../../../shared/run/tool-file.ts";
import { wholeIssue } from "../../../shared/table/issue-list.ts";
import type { Content } from "./content.ts";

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
