import { isAscii } from "node:buffer";
import { readFile, writeFile } from "node:fs/promises";
import { getBOMEncoding } from "@exodus/bytes/encoding.js";
import { stringifyJson } from "../../../shared/json.ts";
import type { PageArguments } from "../../../shared/kinds/tool/conversions/page-table.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import { wholeIssue } from "../../../shared/table/issue-list.ts";
import { TableFault } from "../../../shared/table/operations/typed-table.ts";
import { csvInParts } from "../../../shared/table/stored-csv.ts";
import { bytesToText } from "../../platform/content/index.ts";
import { decodeAs, isPlainUtf8, labelWithin } from "../http-text.ts";
import { readPage } from "./read-page.ts";
import { readXml, type XmlRules } from "./read-xml.ts";

export type MarkupWork = { kind: "xml"; rules: XmlRules } | { kind: "page"; args: Omit<PageArguments, "page"> };

interface MarkupJob {
  work: MarkupWork;
  path: string;
  /** It was text already, and is now UTF-8, whatever it says of itself. */
  isDecoded: boolean;
  languages: string | undefined;
  /** For JSON text, or a stored csv. */
  output: string;
}

export default async function readMarkup({
  work,
  output,
  ...source
}: MarkupJob): Promise<Result<{ repeated: string[] }>> {
  const bytes = await readFile(source.path);
  const text = source.isDecoded ? bytes.toString() : decode(bytes, work.kind, source.languages);
  if (text === undefined)
    return refused(wholeIssue(`This file is not ${work.kind === "xml" ? "XML" : "a web page"}, or any other text.`));
  try {
    if (work.kind === "page") {
      await writeFile(output, csvInParts(readPage(text, work.args)));
      return ok({ repeated: [] });
    }
    const { value, repeated } = readXml(text, work.rules);
    await writeFile(output, stringifyJson(value));
    return ok({ repeated });
  } catch (error) {
    if (error instanceof TableFault) return refused(wholeIssue(error.message));
    throw error;
  }
}

/** An editor saves a file in another encoding without changing its declaration, so the bytes overrule that. */
function decode(bytes: Uint8Array, kind: MarkupWork["kind"], languages: string | undefined): string | undefined {
  const marked = getBOMEncoding(bytes);
  if (marked) return decodeAs(bytes, marked);
  const declared = labelWithin(bytes, kind === "page" ? "text/html" : "application/xml");
  if (isPlainUtf8(bytes)) return decodeAs(bytes, (isAscii(bytes) && declared) || "utf-8");
  const text = declared && decodeAs(bytes, declared);
  return text && !/[\0\uFFFD]/.test(text) ? text : bytesToText(bytes, undefined, languages)?.text;
}
