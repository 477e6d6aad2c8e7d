import {
  ExternalHyperlink,
  ImageRun,
  type IParagraphOptions,
  Paragraph,
  type ParagraphChild,
  Table,
  TableCell,
  TableRow,
  TextRun,
} from "docx";
import type { Direction } from "../../../../shared/text-direction.ts";
import { embeddingLevels } from "../typeset/typesetter.ts";
import {
  type Alignment,
  type Cell,
  fitPicture,
  INDENT,
  INK,
  indentOf,
  type Marker,
  type Picture,
  type Span,
} from "./blocks.ts";
import { CELL_PADDING, type FittedBlock, type FittedTable, type Page, roomAt } from "./page-layout.ts";

/** Word measures in twentieths of a point. */
export const TWIPS = 20;
export const MONOSPACE = "Consolas";

/** In a right-to-left paragraph, Word's "left" is the side where reading starts. */
const MIRRORED: Record<Alignment, Alignment> = { left: "right", center: "center", right: "left" };
/** In characters. A row with a longer cell may not fit on one page, and Word cuts off what it may not divide. */
const LONGEST_UNDIVIDED = 300;
const LINE = { style: "single", size: 4, color: INK.line } as const;

/** The name of the numbering that draws a marker. Each numbered list has its own, so that each starts afresh. */
export function numberingOf(marker: Marker): string {
  if (marker.kind === "number") return `list-${marker.list}`;
  if (marker.kind === "task") return marker.done ? "done" : "open";
  return "bullet";
}

export function docxBlock(block: FittedBlock, page: Page): (Paragraph | Table)[] {
  const { direction } = block;
  const left = indentOf(block) * TWIPS;
  const placed: IParagraphOptions = {
    ...(left > 0 && { indent: { left } }),
    ...(direction === "rtl" && { bidirectional: true }),
    style: block.quoted ? "Quote" : block.depth > 0 ? "ListParagraph" : "Normal",
  };
  switch (block.kind) {
    case "paragraph": {
      const { marker, depth, spans } = block;
      const listed = marker && {
        numbering: { reference: numberingOf(marker), level: Math.min(depth - 1, 8) },
        indent: { left, hanging: INDENT * TWIPS },
      };
      return [new Paragraph({ ...placed, ...listed, children: runsOf(spans, direction) })];
    }
    case "heading":
      return [new Paragraph({ ...placed, style: `Heading${block.level}`, children: runsOf(block.spans, direction) })];
    case "code":
      return [new Paragraph({ ...placed, style: "Code", children: runsOf([{ text: block.text }], direction) })];
    case "picture":
      return [new Paragraph({ ...placed, children: [imageOf(block.picture, roomAt(block, page), page)] })];
    case "rule":
      return [new Paragraph({ ...placed, border: { bottom: LINE } })];
    case "table": {
      const caption = new TextRun({ text: block.caption, size: block.size * 2, color: INK.muted });
      const above = new Paragraph({ ...placed, keepNext: true, spacing: { after: 40 }, children: [caption] });
      // Word joins two tables that have no paragraph between them.
      return [...(block.caption ? [above] : []), table(block, left, page), new Paragraph({ spacing: { after: 0 } })];
    }
  }
}

function imageOf(picture: Picture, roomInPoints: number, page: Page): ImageRun {
  const { type, bytes, alt } = picture;
  const { width, height } = fitPicture(picture, roomInPoints, page.height - 2 * page.margin);
  const transformation = { width: (width * 96) / 72, height: (height * 96) / 72 };
  return new ImageRun({ type, data: bytes, transformation, altText: { name: alt, description: alt } });
}

function runsOf(spans: Span[], direction: Direction, points?: number): ParagraphChild[] {
  const levels = embeddingLevels(spans.map(({ text }) => text).join(""), direction);
  let offset = 0;
  return spans.flatMap(({ text, link, code, ...style }): ParagraphChild[] => {
    const look = {
      ...style,
      ...(points && { size: points * 2 }),
      ...(code && { font: MONOSPACE }),
      ...(link && { style: "Hyperlink" }),
    };
    const runs = byDirection(text, levels.subarray(offset, offset + text.length)).flatMap(({ text, rightToLeft }) =>
      text
        .split("\n")
        .map(
          (line, at) =>
            new TextRun({ ...look, ...(rightToLeft && { rightToLeft }), text: line, break: at > 0 ? 1 : 0 }),
        ),
    );
    offset += text.length;
    return link ? [new ExternalHyperlink({ link, children: runs })] : runs;
  });
}

/** Word orders spaces, brackets and numbers by the run that they are in, and not by the letters around them. */
function byDirection(text: string, levels: Uint8Array): { text: string; rightToLeft: boolean }[] {
  const starts = [...levels.keys()].filter((at) => levels[at] !== levels[at - 1]);
  return starts.map((start, at) => {
    const [part, level = 0] = [text.slice(start, starts[at + 1]), levels[start]];
    return { text: part, rightToLeft: level % 2 === 1 || (level > 0 && /^[\p{Nd}.,:/%]+$/u.test(part)) };
  });
}

function table({ rows, widths, size, direction }: FittedBlock & FittedTable, left: number, page: Page): Table {
  const columnWidths = widths.map((width) => Math.round(width * TWIPS));
  const cellOf = ({ spans, pictures, direction, alignment }: Cell, at: number, isHeader: boolean): TableCell => {
    const text = runsOf(spans, direction, size);
    const images = pictures.map((picture) => [imageOf(picture, (widths[at] ?? 0) - 2 * CELL_PADDING, page)]);
    const lines = text.length === 0 && images.length > 0 ? images : [text, ...images];
    const side = direction === "rtl" ? { bidirectional: true, alignment: MIRRORED[alignment] } : { alignment };
    return new TableCell({
      width: { size: columnWidths[at] ?? 0, type: "dxa" },
      children: lines.map((children) => new Paragraph({ style: "Cell", ...side, children })),
      ...(isHeader && { shading: { type: "clear", fill: INK.fill } }),
    });
  };
  const isShort = ({ spans, pictures }: Cell): boolean =>
    pictures.length === 0 &&
    spans.reduce((length, { text }) => length + text.replaceAll("\n", " ".repeat(20)).length, 0) < LONGEST_UNDIVIDED;
  return new Table({
    layout: "fixed",
    width: { size: columnWidths.reduce((sum, width) => sum + width, 0), type: "dxa" },
    indent: { size: left, type: "dxa" },
    columnWidths,
    ...(direction === "rtl" && { visuallyRightToLeft: true }),
    margins: { top: 50, bottom: 50, left: CELL_PADDING * TWIPS, right: CELL_PADDING * TWIPS },
    borders: { top: LINE, bottom: LINE, left: LINE, right: LINE, insideHorizontal: LINE, insideVertical: LINE },
    rows: rows.map(
      (row, index) =>
        new TableRow({
          ...(index === 0 && { tableHeader: true }),
          ...(row.every(isShort) && { cantSplit: true }),
          children: row.map((cell, at) => cellOf(cell, at, index === 0)),
        }),
    ),
  });
}
