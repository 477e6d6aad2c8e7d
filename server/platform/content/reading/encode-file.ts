import type { Format } from "../../../../shared/app/data-type.ts";
import { ok, type Result, refused } from "../../../../shared/result.ts";
import { type EncodedContent, encodeContent } from "../encode-content.ts";
import type { ReadFile } from "./read-file.ts";

export type EncodedFile = EncodedContent & { format: Format };

/** What is stored of a file that was read for the field `fieldId`. */
export function encodeFile(read: ReadFile, fieldId: string): Result<EncodedFile> {
  switch (read.kind) {
    case "unreadable":
      return refused(...read.issues);
    case "content":
      return ok({ format: read.content.format, ...encodeContent(read.content, fieldId) });
    case "table": {
      const { table, issues } = read.found;
      if (issues.length > 0) return refused(...issues);
      return ok({ format: "csv", ...encodeContent({ format: "csv", table }, fieldId) });
    }
  }
}
