import type { Format } from "../../../../shared/app/data-type.ts";
import type { FileKind } from "./file-kind.ts";

const TEXT = { noun: "text", choose: "Choose a text file.", saveAs: "plain text" };

const WANTED: Partial<Record<Format, typeof TEXT>> = {
  csv: { noun: "a table", choose: "Choose a CSV, TSV or Excel (.xlsx) file.", saveAs: "CSV or .xlsx" },
  markdown: { noun: "a document", choose: "Choose a text, PDF, Word or Excel file.", saveAs: "PDF, .docx or .xlsx" },
  json: { noun: "JSON", choose: "Choose a .json file.", saveAs: "JSON" },
  html: { noun: "HTML", choose: "Choose an .html file.", saveAs: "HTML" },
};

const NOUNS = {
  xlsx: "an Excel workbook",
  docx: "a Word document",
  pdf: "a PDF",
  picture: "a picture",
  sound: "a sound recording",
  video: "a video",
  program: "a program",
  binary: "a binary file",
};

/** Says what a file is, and what to do about a field of `format` that does not take it. */
export function describeWrongKind(kind: Exclude<FileKind, "text">, format: Format): string {
  const { noun, choose, saveAs } = WANTED[format] ?? TEXT;
  switch (kind) {
    case "old_office":
      return "This is an old or password-protected Office file. Save it as .xlsx or .docx, without a password.";
    case "other_spreadsheet":
      return `This is an OpenDocument or binary (.xlsb) spreadsheet, which cannot be read. Save it as ${saveAs}.`;
    case "other_document":
      return `This is an RTF, OpenDocument or EPUB document, which cannot be read. Save it as ${saveAs}.`;
    case "apple_document":
      return `This is a Numbers, Pages or Keynote file, which cannot be read. Export it as ${saveAs}.`;
    case "presentation":
      return `This is a presentation, which cannot be read. ${format === "markdown" ? "Save it as PDF." : choose}`;
    case "database":
      return `This is a database or a binary data file, which cannot be read. Export its rows as ${format === "json" ? "JSON" : "CSV"}.`;
    case "archive":
      return `This is an archive, not ${noun}. Unpack it, and choose the file inside.`;
    case "oversized_archive":
      return "This file unpacks to far more than its size, so it was not opened. Save it as CSV or plain text.";
    default:
      return `This is ${NOUNS[kind]}, not ${noun}. ${choose}`;
  }
}
