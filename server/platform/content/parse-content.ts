import { z } from "zod";
import type { DataType } from "../../../shared/app/data-type.ts";
import { asJsonInSteps, isExactNumber, stringifyJson } from "../../../shared/json.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { parseJson } from "../../../shared/parse-json.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import { checkTableInSteps } from "../../../shared/table/check-table.ts";
import { quote, wholeIssue } from "../../../shared/table/issue-list.ts";
import { tableFromRecords } from "../../../shared/table/records.ts";
import { tableFromTextInSteps } from "../../../shared/table/table-from-text.ts";
import { inTurns } from "../json/index.ts";
import { checkJson } from "./check-json.ts";
import type { Content } from "./content.ts";
import { cleanFileName, cleanMime } from "./named-file.ts";

const TOO_DEEP = wholeIssue(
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
