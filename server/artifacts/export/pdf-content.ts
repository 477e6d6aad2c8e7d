import type { Content, ContentText, CustomTableLayout } from "pdfmake/interfaces.js";
import {
  type Block,
  fitPicture,
  HEADING_POINTS,
  INK,
  indentOf,
  type Marker,
  PAGE,
  type Picture,
  roomAt,
  type Span,
  type TableBlock,
} from "./blocks.ts";
import type { PdfFonts } from "./pdf-fonts.ts";

const LINE = `#${INK.line}`;
const FILL = `#${INK.fill}`;
const PADDING = 5;
const HAIRLINE = 0.5;

const GRID: CustomTableLayout = {
  hLineWidth: () => HAIRLINE,
  vLineWidth: () => HAIRLINE,
  hLineColor: LINE,
  vLineColor: LINE,
  paddingLeft: () => PADDING,
  paddingRight: () => PADDING,
  paddingTop: () => 3,
  paddingBottom: () => 2,
  fillColor: (row) => (row === 0 ? FILL : null),
};
const PANEL: CustomTableLayout = { ...GRID, hLineWidth: () => 0, vLineWidth: () => 0, paddingTop: () => 6 };

export function pdfText(spans: Span[], fonts: PdfFonts): ContentText {
  const text = spans.flatMap(({ link, strike, ...span }) =>
    fonts.set(span).map(
      (run): ContentText => ({
        ...run,
        ...(link && { link, color: `#${INK.link}`, decoration: "underline" }),
        ...(strike && { decoration: "lineThrough" }),
      }),
    ),
  );
  return { text };
}

export function pdfBlock(block: Block, fonts: PdfFonts): Content {
  const hanging = block.kind === "paragraph" && block.marker ? PAGE.indent : 0;
  const above = block.kind === "heading" ? 8 : 0;
  const below = block.kind === "heading" || (block.kind === "paragraph" && block.depth > 0) ? 4 : 8;
  return {
    stack: [body(block, fonts)],
    margin: [indentOf(block) - hanging, above, 0, below],
    ...(block.quoted && { color: `#${INK.muted}` }),
  };
}

function body(block: Block, fonts: PdfFonts): Content {
  switch (block.kind) {
    case "paragraph": {
      const text = pdfText(block.spans, fonts);
      if (!block.marker) return text;
      const marker = pdfText([{ text: markerText(block.marker) }], fonts);
      const isWide = block.marker.kind === "number" && block.marker.number > 9;
      const width = isWide ? "auto" : PAGE.indent - 4;
      return {
        columns: [
          { ...marker, width },
          { ...text, width: roomAt(block) },
        ],
        columnGap: 4,
      };
    }
    case "heading":
      return { ...pdfText(emboldened(block.spans), fonts), fontSize: HEADING_POINTS[block.level] };
    case "code": {
      const text = pdfText([{ text: block.text, code: true }], fonts);
      const cell = { ...text, fontSize: 8.5, lineHeight: 1.1, preserveLeadingSpaces: true };
      return { table: { widths: [roomAt(block) - 2 * PADDING], body: [[cell]] }, layout: PANEL };
    }
    case "picture":
      return imageOf(block.picture, roomAt(block));
    case "rule":
      return { canvas: [{ type: "line", x1: 0, y1: 4, x2: roomAt(block), y2: 4, lineWidth: 1, lineColor: LINE }] };
    case "table":
      return table(block, roomAt(block), fonts);
  }
}

function table({ rows, columns }: TableBlock, room: number, fonts: PdfFonts): Content {
  const widths = columns.map(({ share }) => Math.max(share * room - 2 * PADDING - HAIRLINE, 1));
  const cells = rows.map((row, index) =>
    row.map(({ spans, pictures }, at) => {
      const text = pdfText(index === 0 ? emboldened(spans) : spans, fonts);
      const images = pictures.map((picture) => imageOf(picture, widths[at] ?? room));
      return { ...(images.length > 0 ? { stack: [text, ...images] } : text), alignment: columns[at]?.alignment };
    }),
  );
  const fontSize = columns.length > 8 ? 7 : 9;
  return { table: { headerRows: 1, widths, body: cells }, layout: GRID, fontSize, lineHeight: 1.15 };
}

function imageOf(picture: Picture, room: number): Content {
  return {
    image: `data:image/${picture.type};base64,${picture.bytes.toString("base64")}`,
    ...fitPicture(picture, room),
  };
}

function emboldened(spans: Span[]): Span[] {
  return spans.map((span) => ({ ...span, bold: true }));
}

function markerText(marker: Marker): string {
  if (marker.kind === "number") return `${marker.number}.`;
  if (marker.kind === "task") return marker.done ? "☑" : "□";
  return "•";
}
