import type { DataType } from "../../../shared/app/data-type.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import { checkTableInSteps } from "../../../shared/table/check-table.ts";
import { quote, wholeIssue } from "../../../shared/table/issue-list.ts";
import { inTurns } from "../json/in-turns.ts";
import { checkJson } from "./check-json.ts";
import type { Content } from "./content.ts";

/**
 * Checks content against a type, and returns it in that type's spelling. A `file` type takes anything as it is,
 * and many files are checked one by one, when each is read.
 */
export async function conform(content: Content, type: DataType): Promise<Result<Content>> {
  if (type.multiple) {
    const isPacked = content.format === "file" && content.mime === "application/zip";
    return isPacked ? ok(content) : refused(wholeIssue(`Expected many files, got one ${content.format}.`));
  }
  if (type.format === "file") return ok(content);
  if (content.format !== type.format) return refused(wholeIssue(`Expected ${type.format}, got ${content.format}.`));
  switch (content.format) {
    case "csv": {
      const table = await inTurns(checkTableInSteps(content.table, type.columns));
      return table.ok ? ok({ format: "csv", table: table.value }) : table;
    }
    case "json": {
      const value = await checkJson(content.value, type.schema);
      return value.ok ? ok(content) : value;
    }
    case "image":
      return content.mime.startsWith("image/")
        ? ok(content)
        : refused(wholeIssue(`Expected an image, but ${quote(content.name)} is ${content.mime}.`));
    case "markdown":
    case "html":
    case "code":
      return ok(content);
  }
}
