import { z } from "zod";
import type { DataType } from "../../../shared/app/data-type.ts";
import { asJsonInSteps, isExactNumber, stringifyJson } from "../../../shared/json.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import { wholeIssue } from "../../../shared/table/issue-list.ts";
import { tableFromRecords } from "../../../shared/table/records.ts";
import { inTurns } from "../json/in-turns.ts";
import { conform } from "./conform.ts";
import type { Content } from "./content.ts";
import { contentFromText, TOO_DEEP } from "./content-from-text.ts";
import { cleanFileName, cleanMime } from "./file-label.ts";

const fileSchema = z.object({
  name: z.string().transform(cleanFileName),
  mime: z.string().optional().transform(cleanMime),
  bytes: z.union([z.instanceof(Uint8Array), z.string().transform((text) => Buffer.from(text))]),
});

function kindOf(value: unknown): string {
  if (value === null || value === undefined) return "nothing";
  if (Array.isArray(value)) return "a list";
  if (isExactNumber(value)) return "a number";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}

function expected(what: string, value: unknown): Result<never> {
  return refused(wholeIssue(`Expected ${what}, got ${kindOf(value)}.`));
}

/** Reads and checks what a script or a tool returned. A string stands for the content's text, except in `json`. */
export async function contentFromValue(value: unknown, type: DataType): Promise<Result<Content>> {
  if (typeof value === "string" && type.format !== "json") return contentFromText(value, type);
  switch (type.format) {
    case "csv": {
      if (!Array.isArray(value)) return expected("a list of rows", value);
      const table = await inTurns(tableFromRecords(value, type.columns));
      return table.ok ? ok({ format: "csv", table: table.value }) : table;
    }
    case "json": {
      if (value === undefined) return expected("a JSON value", value);
      const json = await inTurns(asJsonInSteps(value, LIMITS.jsonDepth));
      if (json !== undefined) return conform({ format: "json", value: json }, type);
      if ((await inTurns(asJsonInSteps(value))) !== undefined) return refused(TOO_DEEP);
      // What is checked must be what is stored, and storing turns NaN into null and drops undefined.
      return contentFromText(stringifyJson(value), type);
    }
    case "markdown":
    case "html":
    case "code":
      return expected("text", value);
    case "image":
    case "file": {
      const file = fileSchema.safeParse(value);
      return file.success
        ? conform({ format: type.format, ...file.data }, type)
        : expected("{ name, mime, bytes }", value);
    }
  }
}
