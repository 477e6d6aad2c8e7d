import { Typesetter } from "../typeset/typesetter.ts";
import { type Cell, HEADING_POINTS, INK, indentOf, type Marker, startSide } from "./blocks.ts";
import { CELL_PADDING, type FittedBlock, type FittedTable, layOutSections, roomAt } from "./page-layout.ts";
import { PdfPages, type Strip, type TextLook } from "./pdf-pages.ts";
import { readBlocks } from "./read-blocks.ts";

const TABLE_TYPE = { usual: 9, smallest: 8, slack: 1 };
const CODE_PADDING = 6;
/** Above and below a row's text. */
const ROW_PADDING = 2.5;
/** As a share of the page. A taller header is not repeated. */
const TALLEST_HEADER = 1 / 3;
const MARKER = { room: 100, gap: 5 };
/** The least height in which a row that must be divided is begun. */
const SHORTEST_PART = 60;

const MISSING_NOTICE: FittedBlock = {
  kind: "paragraph",
  spans: [
    {
      text: "This PDF has no font for some of its characters, and shows boxes for them. The DOCX download keeps them.",
      italics: true,
    },
  ],
  depth: 0,
  quoted: true,
  direction: "ltr",
};

export function writePdf(markdown: string, title: string): Promise<Uint8Array> {
  const typesetter = new Typesetter(markdown);
  const pages = new PdfPages(title, typesetter);
  for (const { page, blocks } of layOutSections(readBlocks(markdown), typesetter, TABLE_TYPE)) {
    pages.addPage(page);
    for (const block of blocks) drawBlock(block, pages);
    // A heading that nothing follows.
    pages.reserve(0);
  }
  if (typesetter.lacksSome) drawBlock(MISSING_NOTICE, pages);
  return pages.finish();
}

function drawBlock(block: FittedBlock, pages: PdfPages): void {
  const { direction, quoted, depth } = block;
  const width = roomAt(block, pages.page);
  const left = pages.page.margin + (direction === "rtl" ? 0 : indentOf(block));
  const color = quoted ? INK.muted : INK.text;
  const look: TextLook = { width, size: 10, leading: 1.5, color, direction, alignment: startSide(direction) };
  switch (block.kind) {
    case "paragraph": {
      const lines = pages.text(block.spans, look);
      pages.flow(
        lines.map((line, at) => (at === 0 && block.marker ? withMarker(line, block.marker, look, pages) : line)),
        left,
      );
      break;
    }
    case "heading": {
      const spans = block.spans.map((span) => ({ ...span, bold: true }));
      const lines = pages.text(spans, { ...look, size: HEADING_POINTS[block.level], leading: 1.4 });
      pages.hold([gap(8), ...lines, gap(4)], left);
      return;
    }
    case "code":
      pages.flow(codePanel(block.text, look, pages), left);
      break;
    case "picture":
      pages.flow([pages.picture(block.picture, width, look.alignment)], left);
      break;
    case "rule":
      pages.flow([shaded(gap(0.7), width, INK.line, pages)], left);
      break;
    case "table":
      drawTable(block, left, look, pages);
      break;
  }
  pages.y += block.kind === "paragraph" && depth > 0 ? 4 : 8;
}

function gap(height: number): Strip {
  return { height, baseline: 0, draw: () => {} };
}

/** The marker hangs outside the line, on the side where reading starts. */
function withMarker(line: Strip, marker: Marker, look: TextLook, pages: PdfPages): Strip {
  const isRightToLeft = look.direction === "rtl";
  // The right-to-left mark puts a number's full stop on its left.
  const text = (isRightToLeft && marker.kind === "number" ? "\u200F" : "") + markerText(marker);
  const [sign] = pages.text([{ text }], { ...look, width: MARKER.room, alignment: isRightToLeft ? "left" : "right" });
  const shift = isRightToLeft ? look.width + MARKER.gap : -MARKER.room - MARKER.gap;
  return {
    ...line,
    draw(left, top): void {
      sign?.draw(left + shift, top + line.baseline - sign.baseline);
      line.draw(left, top);
    },
  };
}

function markerText(marker: Marker): string {
  if (marker.kind === "number") return `${marker.number}.`;
  if (marker.kind === "task") return marker.done ? "☑" : "☐";
  return "•";
}

function codePanel(text: string, look: TextLook, pages: PdfPages): Strip[] {
  const lines = pages.text([{ text, code: true }], { ...look, width: look.width - 2 * CODE_PADDING, size: 8.5 });
  return lines.map((line, at) => {
    const [above, below] = [at === 0 ? CODE_PADDING : 0, at === lines.length - 1 ? CODE_PADDING : 0];
    const padded: Strip = {
      height: above + line.height + below,
      baseline: above + line.baseline,
      draw: (left, top) => line.draw(left + CODE_PADDING, top + above),
    };
    return shaded(padded, look.width, INK.fill, pages);
  });
}

function shaded(strip: Strip, width: number, color: string, { document }: PdfPages): Strip {
  return {
    ...strip,
    draw(left, top): void {
      // Shades that only touch would show a seam.
      document.rect(left, top, width, strip.height + 0.3).fill(`#${color}`);
      strip.draw(left, top);
    },
  };
}

/** The header stands again on each page. A row is divided only if it is too tall for a page of its own. */
function drawTable({ rows, widths, size, caption }: FittedTable, left: number, look: TextLook, pages: PdfPages): void {
  const setRow = (row: Cell[]): Strip[][] =>
    row.map(({ spans, pictures, direction, alignment }, at) => {
      const width = (widths[at] ?? 0) - 2 * CELL_PADDING;
      const hasText = spans.length > 0 || pictures.length === 0;
      return [
        ...(hasText ? pages.text(spans, { ...look, width, size, leading: 1.4, direction, alignment }) : []),
        ...pictures.map((picture) => pages.picture(picture, width, alignment, pages.capacity * (1 - TALLEST_HEADER))),
      ];
    });

  const drawRow = (cells: Strip[][], fill?: string): void => {
    const height = rowHeight(cells);
    if (fill) pages.document.rect(left, pages.y, look.width, height).fill(`#${fill}`);
    let before = 0;
    for (const [at, width] of widths.entries()) {
      const x = left + (look.direction === "rtl" ? look.width - before - width : before);
      pages.document.rect(x, pages.y, width, height).lineWidth(0.5).stroke(`#${INK.line}`);
      let top = pages.y + ROW_PADDING;
      for (const strip of cells[at] ?? []) {
        strip.draw(x + CELL_PADDING, top);
        top += strip.height;
      }
      before += width;
    }
    pages.y += height;
  };

  const header = setRow(rows[0] ?? []);
  const captionLines = caption ? pages.text([{ text: caption }], { ...look, size, color: INK.muted }) : [];
  const headHeight = heightOf(captionLines) + rowHeight(header);
  const isRepeated = headHeight < pages.capacity * TALLEST_HEADER;
  const roomForRows = pages.capacity - (isRepeated ? headHeight : 0);
  const turnPage = (): void => {
    pages.addPage();
    if (!isRepeated) return;
    pages.flow(captionLines, left);
    drawRow(header, INK.fill);
  };

  const firstRow = rowHeight(setRow(rows[1] ?? []));
  pages.reserve(headHeight + (firstRow <= roomForRows ? firstRow : SHORTEST_PART));
  pages.flow(captionLines, left);
  for (const [index, row] of rows.entries()) {
    let cells = setRow(row);
    const height = rowHeight(cells);
    if (height > pages.remaining && (height <= roomForRows || pages.remaining < SHORTEST_PART)) turnPage();
    for (let isFresh = false; cells.some((strips) => strips.length > 0); isFresh = true) {
      if (isFresh) turnPage();
      // On a new page something is always placed, so that this ends.
      const counts = cells.map((strips) => Math.max(countFitting(strips, pages.remaining), Number(isFresh)));
      drawRow(
        cells.map((strips, at) => strips.slice(0, counts[at])),
        index === 0 ? INK.fill : undefined,
      );
      cells = cells.map((strips, at) => strips.slice(counts[at]));
    }
  }
}

function countFitting(strips: Strip[], room: number): number {
  let used = 2 * ROW_PADDING;
  const first = strips.findIndex(({ height }) => {
    used += height;
    return used > room + 0.001;
  });
  return first < 0 ? strips.length : first;
}

function rowHeight(cells: Strip[][]): number {
  return Math.max(0, ...cells.map(heightOf)) + 2 * ROW_PADDING;
}

function heightOf(strips: Strip[]): number {
  return strips.reduce((sum, { height }) => sum + height, 0);
}
