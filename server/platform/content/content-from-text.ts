import type { DataType } from "../../../shared/app/data-type.ts";
import { asJsonInSteps } from "../../../shared/json.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { parseJson } from "../../../shared/parse-json.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import { wholeIssue } from "../../../shared/table/issue-list.ts";
import { tableFromTextInSteps } from "../../../shared/table/table-from-text.ts";
import { inTurns } from "../json/in-turns.ts";
import { conform } from "./conform.ts";
import type { Content } from "./content.ts";

export const TOO_DEEP = wholeIssue(
  `This JSON is nested deeper than the limit of ${LIMITS.jsonDepth.toLocaleString("en")} levels. Make it flatter.`,
);

async function jsonFromText(text: string): Promise<Result<Content>> {
  const parsed = parseJson(text);
  if (!parsed.ok)
    return refused(...parsed.issues.map(({ message }) => wholeIssue(`This is not valid JSON. ${message}`)));
  const value = await inTurns(asJsonInSteps(parsed.value, LIMITS.jsonDepth));
  return value === undefined ? refused(TOO_DEEP) : ok({ format: "json", value });
}

/** Reads and checks what a model or a reviewer wrote. */
export async function contentFromText(text: string, type: DataType): Promise<Result<Content>> {
  switch (type.format) {
    case "csv": {
      const table = await inTurns(tableFromTextInSteps(text, type.columns));
      return table.ok ? ok({ format: "csv", table: table.value }) : table;
    }
    case "json": {
      const content = await jsonFromText(text);
      return content.ok ? conform(content.value, type) : content;
    }
    case "markdown":
    case "html":
    case "code":
      return ok({ format: type.format, text });
    case "image":
      return /<svg[\s>]/.test(text)
        ? ok({ format: "image", name: "image.svg", mime: "image/svg+xml", bytes: Buffer.from(text) })
        : refused(wholeIssue("An image can be written as text only in SVG."));
    case "file":
      return ok({ format: "file", name: "file.txt", mime: "text/plain", bytes: Buffer.from(text) });
  }
}
