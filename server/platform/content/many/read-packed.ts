import mime from "mime";
import type { DataType } from "../../../../shared/app/data-type.ts";
import { ok, type Result, refused } from "../../../../shared/result.ts";
import type { Content } from "../content.ts";
import { cleanMime } from "../file-label.ts";
import { openFile } from "../read-upload.ts";
import { readOffThread } from "../reading/read-off-thread.ts";
import type { PackedFile } from "./list-zip.ts";

/** Reads one of a field's files, just as a field of that type would read it alone. */
export async function readPacked(file: PackedFile, type: DataType): Promise<Result<Content>> {
  const { name, comment } = file;
  const label = { name, mime: cleanMime(mime.getType(name) ?? undefined), reading: {}, languages: comment || null };
  const opened = openFile(label, await file.bytes(), type);
  const read = "kind" in opened ? opened : await readOffThread(opened);
  switch (read.kind) {
    case "unreadable":
      return refused(...read.issues);
    case "content":
      return ok(read.content);
    case "table":
      return read.found.issues.length > 0
        ? refused(...read.found.issues)
        : ok({ format: "csv", table: read.found.table });
  }
}
