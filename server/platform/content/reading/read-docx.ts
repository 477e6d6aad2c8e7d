import { UnreadableFile, unlessUnreadable } from "../../../../shared/files.ts";
import { ok, type Result } from "../../../../shared/result.ts";
import { OfficePackage, pathOfKind } from "./office/office-package.ts";
import type { DocumentText } from "./read-file.ts";
import { Paper } from "./word/colours.ts";
import { Controls } from "./word/controls.ts";
import { readImported } from "./word/imported.ts";
import { Numbering } from "./word/numbering.ts";
import { readBody } from "./word/read-body.ts";
import type { Source } from "./word/story.ts";
import { Styles } from "./word/styles.ts";
import { writeMarkdown } from "./word/write-markdown.ts";

const TEXT_PARTS = /\.(?:xml|rels|x?html?|mht(?:ml)?|txt)$/i;
const NOTES = [
  ["revision", "This document has tracked changes. It was read as if all were accepted."],
  ["picture", "Pictures and embedded objects are marked where they stand, but what they show is not read."],
] as const;

/** A Word document as Markdown that says what Word shows. */
export function readDocx(bytes: Uint8Array): Promise<Result<DocumentText>> {
  return unlessUnreadable(OfficePackage.open(bytes, TEXT_PARTS).then(readPackage).then(ok));
}

async function readPackage(file: OfficePackage): Promise<DocumentText> {
  const main = file.part(pathOfKind(file.relationshipsOf(""), "officeDocument")) ?? file.part("word/document.xml");
  if (!main) throw new Error("its text is missing");
  const styles = new Styles(file.ofKind(main, "styles")?.root);
  const source: Source = {
    file,
    styles,
    numbering: new Numbering(file.ofKind(main, "numbering")?.root, styles),
    controls: new Controls(file, main),
    paper: new Paper(file, main),
    imported: await readImported(file, main),
    met: new Set(),
  };
  const text = writeMarkdown(readBody(source, main));
  const { met } = source;
  if (!met.has("text") || !text) {
    throw new UnreadableFile(
      met.has("picture")
        ? "This Word document has pictures but no text. Save it as a PDF, whose pages are read as pictures."
        : "This Word document has no text.",
    );
  }
  return { text, notes: NOTES.filter(([what]) => met.has(what)).map(([, note]) => note) };
}
