import type { Format } from "./app/data-type.ts";
import { type Result, refused } from "./result.ts";
import { wholeIssue } from "./table/issue-list.ts";

export const EXPORT_FORMATS = ["pdf", "docx", "xlsx"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

const OFFICE = "application/vnd.openxmlformats-officedocument";

export const EXPORTS: Record<ExportFormat, { from: Format; label: string; mime: string }> = {
  pdf: { from: "markdown", label: "PDF", mime: "application/pdf" },
  docx: { from: "markdown", label: "Word", mime: `${OFFICE}.wordprocessingml.document` },
  xlsx: { from: "csv", label: "Excel", mime: `${OFFICE}.spreadsheetml.sheet` },
};

/** What content of a format can be converted to. */
export function exportsOf(format: Format): ExportFormat[] {
  return EXPORT_FORMATS.filter((name) => EXPORTS[name].from === format);
}

/** The languages whose usual extension is not their name. */
const EXTENSIONS = new Map(
  Object.entries({
    bash: "sh",
    "c#": "cs",
    "c++": "cpp",
    csharp: "cs",
    golang: "go",
    javascript: "js",
    kotlin: "kt",
    markdown: "md",
    node: "js",
    perl: "pl",
    plaintext: "txt",
    powershell: "ps1",
    python: "py",
    ruby: "rb",
    rust: "rs",
    shell: "sh",
    text: "txt",
    typescript: "ts",
  }),
);

/** The extension of a file of code, by which a viewer or an editor knows its language. */
export function codeExtension(language = ""): string {
  const name = language.trim().toLowerCase();
  return EXTENSIONS.get(name) ?? (/^[a-z\d]{1,10}$/.test(name) ? name : "txt");
}

/** Whether a field of many files unpacks this upload. It goes by name, since a workbook or a slide deck is a zip too. */
export function isZipName(name: string): boolean {
  return /\.zip$/i.test(name);
}

/** Thrown from deep inside a reader. Its message names the cause and the remedy, for the person who gave the file. */
export class UnreadableFile extends Error {}

export async function unlessUnreadable<T>(reading: Promise<Result<T>>): Promise<Result<T>> {
  try {
    return await reading;
  } catch (error) {
    if (error instanceof UnreadableFile) return refused(wholeIssue(error.message));
    throw error;
  }
}
