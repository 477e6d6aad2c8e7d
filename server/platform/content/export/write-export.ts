import type { Column } from "../../../../shared/app/data-type.ts";
import { withoutImageBytes } from "../../../../shared/embedded-image.ts";
import type { ExportFormat } from "../../../../shared/files.ts";
import { ok, type Result, reasonOf, refused } from "../../../../shared/result.ts";
import { wholeIssue } from "../../../../shared/table/issue-list.ts";
import { readStoredCsv } from "../../../../shared/table/stored-csv.ts";

/** About 200 pages. */
const LONGEST_DOCUMENT = 500_000;

export interface ExportJob {
  format: ExportFormat;
  /** The stored bytes of a `csv` or `markdown`. */
  bytes: Uint8Array;
  title: string;
  columns: Column[];
}

/** The writers are large, and each loads only when needed. */
export async function writeExport({ format, bytes, title, columns }: ExportJob): Promise<Result<Uint8Array>> {
  const text = new TextDecoder().decode(bytes);
  if (format === "xlsx") return (await import("./write-xlsx.ts")).writeXlsx(readStoredCsv(text), columns, title);
  if (withoutImageBytes(text).length > LONGEST_DOCUMENT) {
    const limit = LONGEST_DOCUMENT.toLocaleString("en");
    return refused(
      wholeIssue(`This text has more than ${limit} characters, which is the limit. Download it as it is.`),
    );
  }
  const write =
    format === "pdf" ? (await import("./write-pdf.ts")).writePdf : (await import("./write-docx.ts")).writeDocx;
  try {
    return ok(await write(text, title));
  } catch (error) {
    const reason = reasonOf(error).split("\n")[0];
    return refused(wholeIssue(`This text could not be laid out (${reason}). Download it as it is.`));
  }
}
