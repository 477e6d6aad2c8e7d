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
import {
  type Block,
  type Cell,
  fitPicture,
  INK,
  indentOf,
  type Marker,
  PAGE,
  type Picture,
  roomAt,
  type Span,
  type TableBlock,
} from "./blocks.ts";

/** Word measures in twentieths of a point. */
export const TWIPS = 20;
export const MONOSPACE = "Consolas";

const CELL_MARGIN = 100;
const LINE = { style: "single", size: 4, color: INK.line } as const;

/** The name of the numbering that draws a marker. Each numbered list has its own, so that each starts afresh. */
export function numberingOf(marker: Marker): string {
  if (marker.kind === "number") return `list-${marker.list}`;
  if (marker.kind === "task") return marker.done ? "done" : "open";
  return "bullet";
}

export function docxBlock(block: Block): (Paragraph | Table)[] {
  const left = indentOf(block) * TWIPS;
  const placed: IParagraphOptions = {
    ...(left > 0 && { indent: { left } }),
    style: block.quoted ? "Quote" : block.depth > 0 ? "ListParagraph" : "Normal",
  };
  switch (block.kind) {
    case "paragraph": {
      const { marker, depth, spans } = block;
      const listed = marker && {
        numbering: { reference: numberingOf(marker), level: Math.min(depth - 1, 8) },
        indent: { left, hanging: PAGE.indent * TWIPS },
      };
      return [new Paragraph({ ...placed, ...listed, children: runsOf(spans) })];
    }
    case "heading":
      return [new Paragraph({ ...placed, style: `Heading${block.level}`, children: runsOf(block.spans) })];
    case "code":
      return [new Paragraph({ ...placed, style: "Code", children: runsOf([{ text: block.text }]) })];
    case "picture":
      return [new Paragraph({ ...placed, children: [imageOf(block.picture, roomAt(block))] })];
    case "rule":
      return [new Paragraph({ ...placed, border: { bottom: LINE } })];
    case "table":
      // Word joins two tables that have no paragraph between them.
      return [table(block, left, roomAt(block) * TWIPS), new Paragraph({ spacing: { after: 0 } })];
  }
}

function imageOf(picture: Picture, roomInPoints: number): ImageRun {
  const { type, bytes, alt } = picture;
  const { width, height } = fitPicture(picture, roomInPoints);
  const transformation = { width: (width * 96) / 72, height: (height * 96) / 72 };
  return new ImageRun({ type, data: bytes, transformation, altText: { name: alt, description: alt } });
}

function runsOf(spans: Span[]): ParagraphChild[] {
  return spans.flatMap(({ text, link, code, ...style }): ParagraphChild[] => {
    const look = { ...style, ...(code && { font: MONOSPACE }), ...(link && { style: "Hyperlink" }) };
    const runs = text.split("\n").map((line, at) => new TextRun({ ...look, text: line, break: at > 0 ? 1 : 0 }));
    return link ? [new ExternalHyperlink({ link, children: runs })] : runs;
  });
}

function table({ rows, columns }: TableBlock, left: number, room: number): Table {
  const cell = ({ spans, pictures }: Cell, at: number, isHeader: boolean): TableCell => {
    const text = runsOf(isHeader ? spans.map((span) => ({ ...span, bold: true })) : spans);
    const width = Math.max((columns[at]?.share ?? 0) * room - 2 * CELL_MARGIN, TWIPS) / TWIPS;
    const images = pictures.map((picture) => [imageOf(picture, width)]);
    const lines = text.length === 0 && images.length > 0 ? images : [text, ...images];
    return new TableCell({
      children: lines.map((children) => new Paragraph({ style: "Cell", alignment: columns[at]?.alignment, children })),
      ...(isHeader && { shading: { type: "clear", fill: INK.fill } }),
    });
  };
  return new Table({
    layout: "fixed",
    width: { size: room, type: "dxa" },
    indent: { size: left, type: "dxa" },
    columnWidths: columns.map(({ share }) => Math.round(share * room)),
    margins: { top: 50, bottom: 50, left: CELL_MARGIN, right: CELL_MARGIN },
    borders: { top: LINE, bottom: LINE, left: LINE, right: LINE, insideHorizontal: LINE, insideVertical: LINE },
    rows: rows.map(
      (row, index) =>
        new TableRow({
          ...(index === 0 && { tableHeader: true }),
          children: row.map((content, at) => cell(content, at, index === 0)),
        }),
    ),
  });
}
