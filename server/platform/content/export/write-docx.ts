import { Document, type ILevelsOptions, type ISectionOptions, type IStylesOptions, Packer } from "docx";
import { Typesetter } from "../typeset/typesetter.ts";
import { HEADING_POINTS, INDENT, INK, type Marker } from "./blocks.ts";
import { docxBlock, MONOSPACE, numberingOf, TWIPS } from "./docx-content.ts";
import { layOutSections, type Section } from "./page-layout.ts";
import { readBlocks } from "./read-blocks.ts";

/** Columns are measured in the PDF's fonts, and the reader's may be wider. */
const TABLE_TYPE = { usual: 10, smallest: 8.5, slack: 1.08 };

const HEADINGS = Object.entries(HEADING_POINTS).map(([level, points]) => [
  `heading${level}`,
  {
    run: { size: points * 2, bold: true, color: INK.text },
    paragraph: { keepNext: true, outlineLevel: Number(level) - 1, spacing: { before: 240, after: 80 } },
  },
]);

/** Named styles, so that the reader can restyle the document. Sizes are in half points. */
const STYLES: IStylesOptions = {
  default: {
    document: {
      run: { font: { ascii: "Calibri", hAnsi: "Calibri", cs: "Arial" }, size: 22 },
      paragraph: { spacing: { after: 140 } },
    },
    listParagraph: { paragraph: { spacing: { after: 60 } } },
    ...Object.fromEntries(HEADINGS),
  },
  paragraphStyles: [
    { id: "Normal", name: "Normal", quickFormat: true },
    { id: "Quote", name: "Quote", basedOn: "Normal", run: { color: INK.muted } },
    { id: "Cell", name: "Cell", basedOn: "Normal", run: { size: 20 }, paragraph: { spacing: { after: 0 } } },
    {
      id: "Code",
      name: "Code",
      basedOn: "Normal",
      run: { font: MONOSPACE, size: 18 },
      paragraph: { shading: { type: "clear", fill: INK.fill } },
    },
  ],
};

export function writeDocx(markdown: string, title: string): Promise<Uint8Array> {
  const blocks = readBlocks(markdown);
  const markers = blocks.flatMap((block) => (block.kind === "paragraph" ? (block.marker ?? []) : []));
  const numberings = new Map(markers.map((marker) => [numberingOf(marker), marker]));
  return Packer.toBuffer(
    new Document({
      title,
      creator: "Stagecraft",
      lastModifiedBy: "Stagecraft",
      styles: STYLES,
      numbering: { config: [...numberings].map(([reference, marker]) => ({ reference, levels: levelsOf(marker) })) },
      sections: layOutSections(blocks, new Typesetter(markdown), TABLE_TYPE).map(sectionOf),
    }),
  );
}

function sectionOf({ page, blocks }: Section): ISectionOptions {
  const [width, height, margin] = [page.width * TWIPS, page.height * TWIPS, page.margin * TWIPS];
  // The library takes an upright page's sides, and swaps them itself.
  const size =
    width > height ? ({ width: height, height: width, orientation: "landscape" } as const) : { width, height };
  return {
    properties: { page: { size, margin: { top: margin, right: margin, bottom: margin, left: margin } } },
    children: blocks.flatMap((block) => docxBlock(block, page)),
  };
}

function levelsOf(marker: Marker): ILevelsOptions[] {
  const step = INDENT * TWIPS;
  return Array.from({ length: 9 }, (_, level): ILevelsOptions => {
    const style = { paragraph: { indent: { left: (level + 1) * step, hanging: step } } };
    if (marker.kind === "number")
      return { level, style, format: "decimal", text: `%${level + 1}.`, start: marker.start };
    return {
      level,
      style,
      format: "bullet",
      text: marker.kind === "bullet" ? "•" : marker.done ? "☑" : "☐",
    };
  });
}
