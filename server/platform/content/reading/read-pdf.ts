import { UnreadableFile, unlessUnreadable } from "../../../../shared/files.ts";
import { LIMITS } from "../../../../shared/limits.ts";
import { ok, type Result } from "../../../../shared/result.ts";
import { drawWithin, Pdf, readPage } from "../../pdf/index.ts";
import { embedScannedPage, pageRanges } from "../scanned-pages.ts";
import type { DocumentText } from "./read-file.ts";

/** The text that holds them is decoded and stored whole, and a larger one would hold up the server. */
const ROOM_FOR_SCANS = 40 * 2 ** 20;

const XFA_ONLY =
  "This PDF is an XFA form, whose pages only Adobe Acrobat or Reader can show. Open it there, and print it to a new PDF.";
const REMEDY = "Split it, or run it through text recognition (OCR).";

/** A PDF as Markdown, in which a page that its text does not do justice to is also a picture. */
export function readPdf(bytes: Uint8Array): Promise<Result<DocumentText>> {
  return unlessUnreadable(Pdf.open(bytes).then(readPages).then(ok));
}

function readPages(pdf: Pdf): DocumentText {
  if (pdf.isXfaOnly) throw new UnreadableFile(XFA_ONLY);
  if (pdf.pageCount > LIMITS.pdfPages) {
    const [pages, most] = [pdf.pageCount, LIMITS.pdfPages].map((count) => count.toLocaleString("en"));
    throw new UnreadableFile(`This PDF has ${pages} pages, and the limit is ${most}. Split it into parts.`);
  }
  const texts: string[] = [];
  const pictured: number[] = [];
  for (let number = 1; number <= pdf.pageCount; number++) {
    const { text, needsPicture } = pdf.withPage(number, readPage);
    texts.push(text);
    if (needsPicture && pictured.push(number) > LIMITS.scannedPages)
      throw new UnreadableFile(
        `This PDF has more than ${LIMITS.scannedPages} scanned pages, which is the limit. ${REMEDY}`,
      );
  }
  const scans = drawScans(pdf, pictured);
  if (scans.size === 0 && !texts.some(Boolean)) throw new UnreadableFile("This PDF has only blank pages.");

  const pages = texts.map((text, index) => [text, scans.get(index + 1)].filter(Boolean).join("\n\n"));
  return {
    text: pages.map((page, index) => page || `[Page ${index + 1} is blank.]`).join("\n\n"),
    notes:
      scans.size > 0
        ? [`Scanned, and so read only by a model that takes images: page ${pageRanges([...scans.keys()])}.`]
        : [],
  };
}

function drawScans(pdf: Pdf, numbers: number[]): Map<number, string> {
  const scans = new Map<number, string>();
  let size = 0;
  for (const { number, jpeg, isBlank } of drawWithin(pdf, numbers, ROOM_FOR_SCANS)) {
    if (isBlank) continue;
    const scan = embedScannedPage(number, jpeg);
    scans.set(number, scan);
    size += scan.length;
    if (size > LIMITS.fileBytes)
      throw new UnreadableFile(
        `This PDF's scanned pages come to more than ${LIMITS.fileBytes / 2 ** 20} MB, which is the limit. ${REMEDY}`,
      );
  }
  return scans;
}
