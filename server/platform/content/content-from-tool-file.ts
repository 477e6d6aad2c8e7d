import type { DataType } from "../../../shared/app/data-type.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import type { ToolFile } from "../../../shared/run/tool-file.ts";
import type { Content } from "./content.ts";
import { contentFromValue } from "./content-from-value.ts";
import { fromToolFile } from "./file-of-tool.ts";
import { readOffThread } from "./reading/read-off-thread.ts";

/** The file itself as an `image` or a `file`. For any other format it is read, as an upload would be. */
export async function contentFromToolFile(toolFile: ToolFile, type: DataType): Promise<Result<Content>> {
  const file = fromToolFile(toolFile);
  if (type.format === "image" || type.format === "file") return contentFromValue(file, type);
  const read = await readOffThread({ bytes: file.bytes, type, reading: {} });
  if (read.kind === "unreadable") return refused(...read.issues);
  if (read.kind === "content") return ok(read.content);
  const { table, issues } = read.found;
  return issues.length > 0 ? refused(...issues) : ok({ format: "csv", table });
}
