import { annotationsOf } from "./annotations.ts";
import { type Glyph, glyphsOf, UNKNOWN } from "./glyphs.ts";
import { hiddenTexts, objectsOf, type PageObject, pictureShare, picturesShowWriting } from "./page-objects.ts";
import type { Box, Page } from "./pdfium.ts";
import { textInOrder } from "./reading-order.ts";

/** A scanner may stamp its name or a date on a page as text, and the page is a scan all the same. */
const LONGEST_STAMP = 80;
/** With no more text than this, a page is about its large picture, whatever that shows. */
const LONGEST_CAPTION = 400;
const LARGE_PICTURE = 0.15;
/** More shapes than a frame and a few rules have: they may be writing that was turned into outlines. */
const MANY_PATHS = 40;
/** Past this share of unknown glyphs, what is left of the text would only mislead. */
const MOST_UNKNOWN = 0.3;
/** PDFium's own fonts have these. It draws nothing for other letters of a font that is not embedded. */
const BUILT_IN_LETTERS = /^[ -ÿ]*$/;
const THICKEST_RULE = 3;
/** The text rendering mode that draws nothing. */
const INVISIBLE = 3;

interface PageReading {
  text: string;
  /** The text is not all that the page says. */
  needsPicture: boolean;
}

export function readPage(page: Page): PageReading {
  const objects = objectsOf(page);
  const { glyphs, recognised } = shownGlyphs(page, objects);
  const { entries, remarks, hasDrawing } = annotationsOf(page, (boxes) =>
    boxes.length > 0 ? textInOrder({ glyphs: glyphs.filter((glyph) => boxes.some((box) => holds(box, glyph))) }) : "",
  );
  const unknown = glyphs.filter(({ text }) => text === UNKNOWN).length;
  const paths = objects.filter(({ kind }) => kind === "path").map(({ box }) => box);
  const body = textInOrder({
    glyphs: unknown > glyphs.length * MOST_UNKNOWN ? withoutUnknownRuns(glyphs) : glyphs,
    entries,
    rules: paths.filter((box) => Math.min(box.right - box.left, box.top - box.bottom) <= THICKEST_RULE),
    turns: page.pdf.api.FPDFPage_GetRotation(page.handle),
  });
  const text = [body, remarks.join("\n")].filter(Boolean).join("\n\n");

  function picturesSayMore(): boolean {
    const share = pictureShare(page, objects);
    if (glyphs.length === 0) return objects.length > 0;
    if (glyphs.length <= LONGEST_STAMP) return share > 0 || paths.length > MANY_PATHS;
    if (share < LARGE_PICTURE || recognised > LONGEST_STAMP) return false;
    return glyphs.length <= LONGEST_CAPTION || picturesShowWriting(page, objects);
  }
  return { text, needsPicture: unknown > 0 || hasDrawing || picturesSayMore() };
}

/** Hidden text on a picture is kept: that is how text recognition (OCR) stores what the picture says. */
function shownGlyphs(page: Page, objects: PageObject[]): { glyphs: Glyph[]; recognised: number } {
  const { api } = page.pdf;
  const all = glyphsOf(page).filter((glyph) => holds(page.box, glyph));
  const drawing = new Set(all.map(({ object }) => object));
  const foreign = new Set(all.filter(({ text }) => !BUILT_IN_LETTERS.test(text)).map(({ object }) => object));
  const canBeDrawn = (handle: number): boolean =>
    !foreign.has(handle) || api.FPDFFont_GetIsEmbedded(api.FPDFTextObj_GetFont(handle)) === 1;
  const texts = objects.filter(({ handle }) => drawing.has(handle));
  const hidden = new Set(hiddenTexts(page, texts).map(({ handle }) => handle));
  const isInvisible = (handle: number): boolean => api.FPDFTextObj_GetTextRenderMode(handle) === INVISIBLE;

  const order = new Map(objects.map(({ handle }, index) => [handle, index]));
  const pictures = pictureShare(page, objects) < LARGE_PICTURE ? [] : objects.filter(({ kind }) => kind === "picture");
  const isRecognised = (glyph: Glyph): boolean =>
    pictures.some(
      ({ handle, box }) =>
        holds(box, glyph) &&
        (isInvisible(glyph.object) ||
          isClear(page, glyph.object) ||
          (order.get(handle) ?? 0) > (order.get(glyph.object) ?? 0)),
    );
  let recognised = 0;
  const glyphs = all.filter((glyph) => {
    if (!hidden.has(glyph.object)) return true;
    if (!isRecognised(glyph)) return !canBeDrawn(glyph.object) && !isInvisible(glyph.object);
    recognised++;
    return true;
  });
  return { glyphs, recognised };
}

function isClear({ pdf }: Page, object: number): boolean {
  return pdf.integers((at) => pdf.api.FPDFPageObj_GetFillColor(object, at, at + 4, at + 8, at + 12))[3] === 0;
}

function holds(area: Box, { box }: Glyph): boolean {
  const [x, y] = [(box.left + box.right) / 2, (box.bottom + box.top) / 2];
  return x >= area.left && x <= area.right && y >= area.bottom && y <= area.top;
}

/** A font without a map may still hit a letter by chance, so all that is drawn with an unknown glyph goes. */
function withoutUnknownRuns(glyphs: Glyph[]): Glyph[] {
  const spoilt = new Set(glyphs.filter(({ text }) => text === UNKNOWN).map(({ object }) => object));
  return glyphs.filter(({ object }) => !spoilt.has(object));
}
