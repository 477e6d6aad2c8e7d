import { type Box, overlap, type Page, type Pixels } from "./pdfium.ts";

const KINDS = new Map<number, PageObject["kind"]>([
  [1, "text"],
  [2, "path"],
  [3, "picture"],
]);
const FORM_OBJECT = 5;
/** Enough for the smallest print to leave a mark. */
const LONG_SIDE = 1000;
/** Two shades that are nearer than this, of 255, look the same. */
const FAINTEST = 12;
/** How many tints the three lowest bits of red, green and blue give, beside the plain colour. */
const TINTS = 511;
/** A row of pixels through a line of writing meets ink at least so often. */
const STROKES_IN_A_LINE = 8;
/** Of a page's height: about two lines of writing. */
const LEAST_WRITING = 0.012;

export interface PageObject {
  kind: "text" | "path" | "picture";
  handle: number;
  box: Box;
}

type Transform = (x: number, y: number) => [number, number];

/** All that a page draws, however deep in form XObjects. */
export function objectsOf({ pdf, handle: page }: Page): PageObject[] {
  const { api } = pdf;
  const objects: PageObject[] = [];

  function add(handle: number, toPage: Transform): void {
    const type = api.FPDFPageObj_GetType(handle);
    const kind = KINDS.get(type);
    if (kind) {
      const own = pdf.box((at) => api.FPDFPageObj_GetBounds(handle, at, at + 4, at + 8, at + 12));
      const corners = [own.left, own.right].flatMap((x) => [toPage(x, own.bottom), toPage(x, own.top)]);
      const [xs, ys] = [corners.map(([x]) => x), corners.map(([, y]) => y)];
      const box = { left: Math.min(...xs), right: Math.max(...xs), bottom: Math.min(...ys), top: Math.max(...ys) };
      objects.push({ kind, handle, box });
    } else if (type === FORM_OBJECT) {
      const [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0] = pdf.floats((at) => api.FPDFPageObj_GetMatrix(handle, at));
      const inner: Transform = (x, y) => toPage(a * x + c * y + e, b * x + d * y + f);
      const count = api.FPDFFormObj_CountObjects(handle);
      for (let index = 0; index < count; index++) add(api.FPDFFormObj_GetObject(handle, index), inner);
    }
  }

  const count = api.FPDFPage_CountObjects(page);
  for (let index = 0; index < count; index++) add(api.FPDFPage_GetObject(page, index), (x, y) => [x, y]);
  return objects;
}

/**
 * The text objects that leave no mark: in a layer that is off, clipped, covered, or in the colour of their ground.
 * Drawing the page answers all of these at once. Each object gets a tint of its own, too slight to see, so that one
 * drawing clears nearly all of them, even where hidden text lies under other text. The rest count as hidden only if
 * the page looks the same without them.
 */
export function hiddenTexts(page: Page, texts: PageObject[]): PageObject[] {
  if (texts.length === 0) return [];
  const tinted = texts.map((object, index) => ({ object, colour: tint(page, object, 1 + (index % TINTS)) }));
  const crisp = page.render(LONG_SIDE, { crisp: true });
  const doubtful = tinted.flatMap(({ object, colour }) => {
    const distance = (offset: number): number => distanceBetween(crisp.data, offset, colour, 0);
    const standsOut =
      page.somePixel(crisp, object.box, (offset) => distance(offset) === 0) &&
      page.somePixel(crisp, object.box, (offset) => distance(offset) > FAINTEST);
    return standsOut ? [] : object;
  });
  if (doubtful.length === 0) return [];
  const [whole, without] = [page.render(LONG_SIDE), renderWithout(page, doubtful)];
  return doubtful.filter(({ box }) => !differ(page, whole, without, box));
}

function tint({ pdf }: Page, { handle }: PageObject, number: number): Uint8Array {
  const [red = 0, green = 0, blue = 0, alpha = 0] = pdf.integers((at) =>
    pdf.api.FPDFPageObj_GetFillColor(handle, at, at + 4, at + 8, at + 12),
  );
  const shade = (channel: number, shift: number): number => channel ^ ((number >> shift) & 7);
  const colour = [shade(red, 0), shade(green, 3), shade(blue, 6)] as const;
  // A colour that PDFium cannot name, such as a pattern, comes back as nothing.
  if (alpha > 0) pdf.api.FPDFPageObj_SetFillColor(handle, ...colour, alpha);
  return Uint8Array.from(colour);
}

function differ(page: Page, one: Pixels, other: Pixels, box: Box): boolean {
  return page.somePixel(one, box, (offset) => distanceBetween(one.data, offset, other.data, offset) > FAINTEST);
}

function distanceBetween(one: Uint8Array, at: number, other: Uint8Array, otherAt: number): number {
  return Math.max(
    Math.abs((one[at] ?? 0) - (other[otherAt] ?? 0)),
    Math.abs((one[at + 1] ?? 0) - (other[otherAt + 1] ?? 0)),
    Math.abs((one[at + 2] ?? 0) - (other[otherAt + 2] ?? 0)),
  );
}

function renderWithout(page: Page, objects: PageObject[]): Pixels {
  const { api } = page.pdf;
  for (const { handle } of objects) api.FPDFPageObj_SetIsActive(handle, false);
  const pixels = page.render(LONG_SIDE);
  for (const { handle } of objects) api.FPDFPageObj_SetIsActive(handle, true);
  return pixels;
}

/** The share of the page that its pictures cover. Some scanners store a page in strips. */
export function pictureShare({ box: page }: Page, objects: PageObject[]): number {
  const area = objects.reduce((sum, { kind, box }) => sum + (kind === "picture" ? overlap(box, page) : 0), 0);
  return area / overlap(page, page);
}

/** Whether the pictures hold lines of ink on paper, as a scan does and a photograph or a backdrop does not. */
export function picturesShowWriting(page: Page, objects: PageObject[]): boolean {
  const pixels = renderWithout(
    page,
    objects.filter(({ kind }) => kind !== "picture"),
  );
  const { data } = pixels;
  const rows = new Map<number, { strokes: number; paper: number; all: number }>();
  for (const { box } of objects.filter(({ kind }) => kind === "picture")) {
    page.somePixel(pixels, box, (offset, number) => {
      const row = rows.get(number) ?? { strokes: 0, paper: 0, all: 0 };
      rows.set(number, row);
      const [before = 0, last = 0, green = 0] = [data[offset - 7], data[offset - 3], data[offset + 1]];
      row.all++;
      if (green > 160) row.paper++;
      else if (last > 160 && Math.max(before, last) - green > 60) row.strokes++;
      return false;
    });
  }
  const written = [...rows.values()].filter(
    ({ strokes, paper, all }) => strokes >= STROKES_IN_A_LINE && paper > all * 0.6,
  );
  return written.length >= pixels.height * LEAST_WRITING;
}
