import { buffer } from "node:stream/consumers";
import PDFDocument from "pdfkit";
import type { Direction } from "../../../../shared/text-direction.ts";
import { EM } from "../typeset/fonts.ts";
import { type Cluster, type Line, type Typesetter, wrap } from "../typeset/typesetter.ts";
import { type Alignment, fitPicture, INK, type Picture, type Span } from "./blocks.ts";
import { type Page, PORTRAIT } from "./page-layout.ts";
import { PdfFonts } from "./pdf-fonts.ts";

/** A line of text or a picture: what a page break cannot divide. Lengths are in points, from the top left. */
export interface Strip {
  height: number;
  /** Down from its top. */
  baseline: number;
  draw(left: number, top: number): void;
}

export interface TextLook {
  width: number;
  size: number;
  /** The height of a line, in ems. */
  leading: number;
  color: string;
  direction: Direction;
  alignment: Alignment;
}

const SHIFTS: Record<Alignment, number> = { left: 0, center: 0.5, right: 1 };
/** In ems, from the middle of a line down to its baseline. */
const BASELINE = 0.35;
/** In ems. A line grows for stacked marks, as in Thai or Myanmar, up to this much on each side of its baseline. */
const TALLEST_INK = 2;

/** A PDF being written from top to bottom. */
export class PdfPages {
  readonly document: PDFKit.PDFDocument;
  /** Where the next thing goes. */
  y = 0;
  #page = PORTRAIT;
  readonly #pages: Page[] = [];
  readonly #held: { strip: Strip; left: number }[] = [];
  readonly #typesetter: Typesetter;
  readonly #fonts: PdfFonts;

  constructor(title: string, typesetter: Typesetter) {
    const info = { Title: title, Creator: "Stagecraft" };
    this.document = new PDFDocument({ info, autoFirstPage: false, bufferPages: true });
    this.#typesetter = typesetter;
    this.#fonts = new PdfFonts(this.document);
  }

  get page(): Page {
    return this.#page;
  }

  /** The height that an empty page holds. */
  get capacity(): number {
    return this.#page.height - 2 * this.#page.margin;
  }

  get remaining(): number {
    return this.#page.height - this.#page.margin - this.y;
  }

  addPage(page = this.#page): void {
    this.document.addPage({ size: [page.width, page.height], margin: 0 });
    this.#pages.push(page);
    this.#page = page;
    this.y = page.margin;
  }

  /** Keeps a heading back, to go on the page of whatever is placed next. */
  hold(strips: Strip[], left: number): void {
    for (const strip of strips) this.#held.push({ strip, left });
  }

  /** Places what is held. First turns the page, unless `height` also fits on this one or it is still empty. */
  reserve(height: number): void {
    const held = this.#held.splice(0);
    if (held.length === 0 && height === 0) return;
    const needed = held.reduce((sum, { strip }) => sum + strip.height, height);
    if (needed > this.remaining && this.y > this.#page.margin) this.addPage();
    for (const { strip, left } of held) this.flow([strip], left);
    if (held.length > 0 && height > this.remaining) this.addPage();
  }

  flow(strips: Strip[], left: number): void {
    for (const { height, draw } of strips) {
      this.reserve(height);
      draw(left, this.y);
      this.y += height;
    }
  }

  text(spans: Span[], look: TextLook): Strip[] {
    const { width, size, leading, direction, alignment } = look;
    return wrap(this.#typesetter.words(spans, direction), width / size).map((line) => {
      const reach = (side: "ascent" | "descent", usual: number): number =>
        line.clusters.reduce((most, { cluster }) => Math.max(most, Math.min(cluster[side] / EM, TALLEST_INK)), usual);
      const baseline = size * reach("ascent", leading / 2 + BASELINE);
      const shift = SHIFTS[alignment] * (width - line.width * size);
      return {
        height: baseline + size * reach("descent", leading / 2 - BASELINE),
        baseline,
        draw: (left, top) => this.#drawLine(line, left + shift, top + baseline, look),
      };
    });
  }

  picture(picture: Picture, room: number, alignment: Alignment, tallest = this.capacity): Strip {
    const { width, height } = fitPicture(picture, room, tallest);
    const shift = SHIFTS[alignment] * (room - width);
    return {
      height,
      baseline: height,
      draw: (left, top) => this.document.image(picture.bytes, left + shift, top, { width, height }),
    };
  }

  /** Numbers the pages, and gives the file. */
  finish(): Promise<Uint8Array> {
    const count = this.#pages.length;
    for (const [index, { width, height, margin }] of count > 1 ? this.#pages.entries() : []) {
      this.document.switchToPage(index);
      const look = { width, size: 8, leading: 1, color: INK.muted, direction: "ltr", alignment: "center" } as const;
      this.text([{ text: `${index + 1} / ${count}` }], look)[0]?.draw(0, height - 0.6 * margin);
    }
    this.#fonts.embed();
    this.document.end();
    return buffer(this.document);
  }

  #drawLine({ clusters }: Line<Span>, left: number, baseline: number, { size, color }: TextLook): void {
    const runs: { style: Span; font: string; clusters: Cluster[]; width: number }[] = [];
    for (const { cluster, style } of clusters) {
      const [last, font] = [runs.at(-1), cluster.typeface.name];
      const run = last?.style === style && last.font === font ? last : { style, font, clusters: [], width: 0 };
      if (run !== last) runs.push(run);
      run.clusters.push(cluster);
      run.width += (cluster.advance / EM) * size;
    }
    let x = left;
    for (const { style, clusters, width } of runs) {
      const stroke = (ems: number): unknown => this.document.rect(x, baseline + ems * size, width, size / 18).fill();
      this.document.fillColor(`#${style.link ? INK.link : color}`);
      this.#fonts.show(clusters, x, baseline, size);
      if (style.strike) stroke(-0.3);
      if (style.link) {
        stroke(0.14);
        this.document.link(x, baseline - size, width, 1.3 * size, style.link);
      }
      x += width;
    }
  }
}
