import { createHash } from "node:crypto";
import { createFont, type TTF } from "fonteditor-core";
import { EM } from "../typeset/fonts.ts";
import { type Cluster, outlineOf } from "../typeset/typesetter.ts";

/** TrueType counts glyphs in 16 bits. */
const MOST_GLYPHS = 0xffff;
const BOUNDS = { xMin: -1000, yMin: -1000, xMax: 3000, yMax: 2000 };
const METRICS = { Ascent: 950, Descent: -250, CapHeight: 720, StemV: 80, ItalicAngle: 0 };
const SYMBOLIC = 4;

interface EmbeddedFont {
  id: string;
  dictionary: PDFKit.PDFKitReference;
  /** A cluster's code is its place here, counted from 1, since glyph 0 is for missing characters. */
  clusters: Cluster[];
}

/**
 * Embeds fonts in which each glyph is a whole cluster. A PDF maps a glyph to text, and shaping breaks that: one dot
 * serves many Arabic letters, and an Indic vowel is drawn before its consonant. A cluster has exactly one text, so what
 * is copied or searched is what was written.
 */
export class PdfFonts {
  readonly #document: PDFKit.PDFDocument;
  readonly #fonts = new Map<string, EmbeddedFont>();
  readonly #codes = new Map<Cluster, string>();

  constructor(document: PDFKit.PDFDocument) {
    this.#document = document;
  }

  /** Draws clusters of one font from left to right. `y` is the baseline. */
  show(clusters: Cluster[], x: number, y: number, size: number): void {
    if (!clusters[0]) return;
    const font = this.#fontNamed(clusters[0].typeface.name);
    this.#document.page.fonts[font.id] = font.dictionary;
    const codes = clusters.map((cluster) => this.#codeOf(cluster, font)).join("");
    // The library's y runs downwards.
    this.#document.addContent(`BT /${font.id} ${size} Tf 1 0 0 -1 ${x.toFixed(2)} ${y.toFixed(2)} Tm <${codes}> Tj ET`);
  }

  /** Once, after the last text. */
  embed(): void {
    for (const [name, { dictionary, clusters }] of this.#fonts) {
      const file = trueTypeOf(clusters);
      const BaseFont = `${subsetTag(file)}+${name}`;
      const FontFile2 = this.#write({ Length1: file.length }, file);
      const FontBBox = Object.values(BOUNDS);
      const descriptor = { Type: "FontDescriptor", FontName: BaseFont, Flags: SYMBOLIC, FontBBox, FontFile2 };
      const glyphs = this.#write({
        Type: "Font",
        Subtype: "CIDFontType2",
        BaseFont,
        // The library writes a string as a name, and bytes as a string.
        CIDSystemInfo: { Registry: Buffer.from("Adobe"), Ordering: Buffer.from("Identity"), Supplement: 0 },
        FontDescriptor: this.#write({ ...descriptor, ...METRICS }),
        CIDToGIDMap: "Identity",
        W: [1, clusters.map(({ advance }) => advance)],
      });
      const ToUnicode = this.#write({}, Buffer.from(unicodeMapOf(clusters)));
      Object.assign(dictionary.data, { BaseFont, DescendantFonts: [glyphs], ToUnicode });
      dictionary.end(undefined);
    }
  }

  #fontNamed(name: string): EmbeddedFont {
    const font = this.#fonts.get(name) ?? {
      id: `T${this.#fonts.size}`,
      dictionary: this.#document.ref({ Type: "Font", Subtype: "Type0", Encoding: "Identity-H" }),
      clusters: [],
    };
    this.#fonts.set(name, font);
    return font;
  }

  #codeOf(cluster: Cluster, font: EmbeddedFont): string {
    const code = this.#codes.get(cluster) ?? hex(font.clusters.push(cluster));
    if (font.clusters.length >= MOST_GLYPHS) throw new Error("it has too many different characters");
    this.#codes.set(cluster, code);
    return code;
  }

  #write(dictionary: object, stream?: Buffer): PDFKit.PDFKitReference {
    const reference = this.#document.ref(dictionary);
    reference.end(stream);
    return reference;
  }
}

/** Six capitals. A program that merges PDFs takes fonts of one name for the same font. */
function subsetTag(file: Buffer): string {
  const digest = createHash("sha256").update(file).digest();
  return String.fromCharCode(...digest.subarray(0, 6).map((byte) => 65 + (byte % 26)));
}

function hex(unit: number): string {
  return unit.toString(16).padStart(4, "0");
}

function unicodeMapOf(clusters: Cluster[]): string {
  const entries = clusters.map(({ text, isRightToLeft }, at) => {
    // A reader turns right-to-left text round character by character, and so would turn round each cluster.
    const drawn = isRightToLeft ? [...text].reverse().join("") : text;
    return `<${hex(at + 1)}> <${Buffer.from(drawn, "utf16le").swap16().toString("hex")}>`;
  });
  // A block holds 100 entries at most.
  const blocks = Array.from({ length: Math.ceil(entries.length / 100) }, (_, at) => {
    const block = entries.slice(at * 100, at * 100 + 100);
    return `${block.length} beginbfchar\n${block.join("\n")}\nendbfchar`;
  });
  return [
    "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
    "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
    "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
    "1 begincodespacerange <0000> <ffff> endcodespacerange",
    ...blocks,
    "endcmap CMapName currentdict /CMap defineresource pop end end",
  ].join("\n");
}

function trueTypeOf(clusters: Cluster[]): Buffer {
  const font = createFont();
  const tables = font.get();
  tables.head.unitsPerEm = EM;
  tables.glyf = [...tables.glyf.slice(0, 1), ...clusters.map(glyphOf)];
  return font.write({ type: "ttf", toBuffer: true });
}

/** The fonts are TrueType, so their curves are quadratic: every point but a command's last is off the curve. */
function glyphOf(cluster: Cluster): TTF.Glyph {
  const contours: TTF.Contour[] = [];
  for (const { type, points } of outlineOf(cluster)) {
    if (type === "M") contours.push([]);
    for (const [at, { x, y }] of points.entries()) {
      contours.at(-1)?.push({ x: Math.round(x), y: Math.round(y), onCurve: at === points.length - 1 });
    }
  }
  const points = contours.length > 0 ? contours.flat() : [{ x: 0, y: 0 }];
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const box = { xMin: Math.min(...xs), yMin: Math.min(...ys), xMax: Math.max(...xs), yMax: Math.max(...ys) };
  return {
    ...box,
    contours,
    advanceWidth: Math.max(cluster.advance, 0),
    leftSideBearing: box.xMin,
    name: "",
    unicode: [],
  };
}
