import { codePoint as dingbat } from "dingbat-to-unicode";
import type { Box, Page, Pdf } from "./pdfium.ts";

/** PDFium's mark for a hyphen that ends a line, and the soft hyphen, which a PDF holds only where it is drawn. */
const HYPHENS = new Set([0x02, 0xad, 0xfffe]);
/** Shapes of letters that Unicode also has as plain ones: ligatures, joined Arabic forms and Kangxi radicals. */
const PRESENTATION_FORM = /[\u2f00-\u2fd5\ufb00-\ufdff\ufe70-\ufefc]/g;
const NO_CHARACTER = /[\p{Cc}\p{Co}\p{Cs}\ufffd\uffff]/u;
const UNSEEN = /^[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]$/;
const DINGBAT_FONT = /wingdings(?: ?[23])?|webdings|symbol/i;
const RIGHT_TO_LEFT_MARKS = /^(?:(?=\p{M})[\u0590-\u08ff])+$/u;
const IDEOGRAPHIC = /^[\u3000-\u9fff\uff00-\uffef]$/;
export const RIGHT_TO_LEFT = /[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff]/;
export const UNKNOWN = "\ufffd";

/** One drawn shape, which may stand for several characters. */
export interface Glyph {
  /** `UNKNOWN` when the font does not say what it means. */
  text: string;
  /** The text object that draws it. */
  object: number;
  /** Where it stands on its baseline. */
  x: number;
  y: number;
  /** As wide as its advance. */
  box: Box;
  size: number;
  /** The direction of writing, in degrees against the clock. */
  angle: number;
  /** A space came before it: one that the file holds, or one that PDFium took a gap for. */
  space?: "drawn" | "inferred";
  /** Its text replaces that of several glyphs, and its box is only the first one's. */
  isCluster?: boolean;
}

/** In about the order of drawing: PDFium sorts what is drawn in one go on one line. */
export function glyphsOf({ pdf, handle }: Pick<Page, "pdf" | "handle">): Glyph[] {
  const { api } = pdf;
  const text = api.FPDFText_LoadPage(handle);
  const glyphs: Glyph[] = [];
  let space: Glyph["space"];
  let style = { object: 0, size: 0, angle: 0 };
  const unmapped = new Map<number, Glyph[]>();
  const dingbatsOf = dingbatFonts(pdf);
  for (let index = 0, count = api.FPDFText_CountChars(text); index < count; index++) {
    const code = api.FPDFText_GetUnicode(text, index);
    const character = HYPHENS.has(code) ? "-" : code > 0x10ffff ? UNKNOWN : String.fromCodePoint(code);
    const isMapped = api.FPDFText_HasUnicodeMapError(text, index) !== 1;
    if (UNSEEN.test(character)) continue;
    if (/\s/.test(character) && (isMapped || code === 32)) {
      space = api.FPDFText_IsGenerated(text, index) === 1 ? (space ?? "inferred") : "drawn";
      continue;
    }
    const object = api.FPDFText_GetTextObject(text, index);
    if (object !== style.object) {
      const [a = 1, b = 0, c = 0, d = 1] = pdf.floats((at) => api.FPDFText_GetMatrix(text, index, at));
      const size = api.FPDFText_GetFontSize(text, index);
      const angle = (Math.atan2(b, a) * 180) / Math.PI + (size < 0 ? 180 : 0);
      style = { object, size: Math.abs((size * (a * d - b * c)) / Math.hypot(a, b)), angle };
    }
    const [x = 0, y = 0] = pdf.doubles((at) => api.FPDFText_GetCharOrigin(text, index, at, at + 8));
    const box = pdf.box((at) => api.FPDFText_GetLooseCharBox(text, index, at));
    const glyph = { text: character, x, y, box, space, ...style };
    // Fonts of symbols number them as letters, or in the range for private use.
    if (isMapped && (code >> 8 === 0xf0 || code < 0x100)) {
      const typeface = dingbatsOf(object);
      if (typeface && (code > 0xff || typeface !== "symbol"))
        glyph.text = dingbat(typeface, code & 0xff)?.string ?? character;
    }
    const last = glyphs.at(-1);
    if (!isMapped) {
      const font = api.FPDFTextObj_GetFont(object);
      const ofFont = unmapped.get(font) ?? [];
      unmapped.set(font, ofFont);
      ofFont.push(glyph);
    }
    if (isMapped && last?.object === object && last.x === x && last.y === y && !/^\p{M}/u.test(last.text))
      join(last, glyph);
    else glyphs.push(glyph);
    space = undefined;
  }
  api.FPDFText_ClosePage(text);
  for (const ofFont of unmapped.values()) {
    const isAscii = readsAsWords(ofFont.map((glyph) => glyph.text).join(""));
    for (const glyph of ofFont) if (!isAscii || !/^[!-~]$/.test(glyph.text)) glyph.text = UNKNOWN;
  }
  for (const [index, glyph] of glyphs.entries()) settle(glyph, glyphs[index - 1], glyphs[index + 1]);
  return withMarksOnLetters(glyphs);
}

/** Gives the typeface of symbols that a text object is set in, if it is. */
function dingbatFonts(pdf: Pdf): (object: number) => string | undefined {
  const names = new Map<number, string | undefined>();
  return (object) => {
    const font = pdf.api.FPDFTextObj_GetFont(object);
    if (!names.has(font)) {
      const name = pdf.name((at, size) => pdf.api.FPDFFont_GetBaseFontName(font, at, size));
      names.set(font, DINGBAT_FONT.exec(name)?.[0].toLowerCase().replace(/s(\d)/, "s $1"));
    }
    return names.get(font);
  };
}

/**
 * For a font that does not say what its glyphs mean, PDFium gives their codes. Those of bitmap fonts are often ASCII,
 * and then they are mostly small letters, with as many vowels as a language has.
 */
function readsAsWords(codes: string): boolean {
  const small = codes.replace(/[^a-z]/g, "");
  const vowels = small.replace(/[^aeiou]/g, "").length / small.length;
  return small.length >= 20 && small.length > codes.length / 2 && vowels > 0.28 && vowels < 0.55;
}

/** The characters of a ligature, or of a span's replacement text, share one origin. */
function join(glyph: Glyph, { text, box, space }: Glyph): void {
  const gap = space ? " " : "";
  // PDFium reverses right-to-left text character by character, even inside a ligature.
  glyph.text =
    RIGHT_TO_LEFT.test(text) ||
    (/^[\ud800-\udbff]/.test(text) && glyph.text.length === 1 && NO_CHARACTER.test(glyph.text))
      ? text + gap + glyph.text
      : glyph.text + gap + text;
  glyph.isCluster ||= box.left !== glyph.box.left;
  glyph.box = {
    left: Math.min(box.left, glyph.box.left),
    right: Math.max(box.right, glyph.box.right),
    bottom: Math.min(box.bottom, glyph.box.bottom),
    top: Math.max(box.top, glyph.box.top),
  };
}

function settle(glyph: Glyph, before: Glyph | undefined, after: Glyph | undefined): void {
  const { text, box, size, angle } = glyph;
  glyph.text = NO_CHARACTER.test(text) ? UNKNOWN : text.replace(PRESENTATION_FORM, (form) => form.normalize("NFKC"));
  // These ligatures have characters of their own, which PDFium takes apart without reversing them.
  glyph.text = glyph.text.replace(/^([آأإا])ل$/, "ل$1").replace(/^هللا$/, "الله");
  // No cluster opens with a mark, so this one was stored in the order of drawing.
  if (/^[\p{M}\u200c]+\p{L}+$/u.test(glyph.text)) glyph.text = [...glyph.text].reverse().join("");
  // A Type 3 font has a scale of its own, so its size says little.
  const extent = Math.max(box.right - box.left, box.top - box.bottom);
  if (!(size > extent / 4) && text.length === 1) glyph.size = extent * 1.4;
  // Vertical writing: upright glyphs, one under another.
  if (Math.abs(angle) < 1 && (isUnder(before, glyph) || isUnder(glyph, after))) glyph.angle = -90;
}

function isUnder(upper: Glyph | undefined, lower: Glyph | undefined): boolean {
  if (!upper || !lower) return false;
  const [across, down] = [Math.abs(upper.x - lower.x) / upper.size, (upper.y - lower.y) / upper.size];
  if (upper.object === lower.object) return down > 2 * across + 0.5;
  if (!IDEOGRAPHIC.test(upper.text) || !IDEOGRAPHIC.test(lower.text)) return false;
  // A comma or a full stop is set off to a corner.
  const play = /\p{P}/u.test(upper.text + lower.text) ? 0.7 : 0.08;
  return across < play && Math.abs(down - 1) < play;
}

/** Arabic and Hebrew vowel marks are drawn before or after their letter, so their place must tell which that is. */
function withMarksOnLetters(glyphs: Glyph[]): Glyph[] {
  const isMark = ({ text }: Glyph): boolean => RIGHT_TO_LEFT_MARKS.test(text);
  return glyphs.filter((mark, index) => {
    if (!isMark(mark)) return true;
    const distance = ({ box, y }: Glyph): number =>
      Math.hypot((box.left + box.right - mark.box.left - mark.box.right) / 2, (y - mark.y) / 4);
    const near = glyphs.slice(Math.max(0, index - 4), index + 5).filter((glyph) => !isMark(glyph));
    const [letter] = near.sort((a, b) => distance(a) - distance(b));
    if (letter) letter.text += mark.text;
    return !letter;
  });
}
