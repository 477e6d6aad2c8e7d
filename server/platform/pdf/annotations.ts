import { glyphsOf, UNKNOWN } from "./glyphs.ts";
import { type Box, overlap, type Page } from "./pdfium.ts";
import { type Entry, textInOrder } from "./reading-order.ts";

const TYPE = { link: 2, freeText: 3, strikeOut: 12, stamp: 13, ink: 15, popup: 16, widget: 20, watermark: 24 };
const FIELD = { checkBox: 2, radioButton: 3, comboBox: 4, listBox: 5, text: 6, signature: 7 };
const FLAG = { hidden: 1 << 1, noView: 1 << 5 };
const PASSWORD_FIELD = 1 << 13;
const NORMAL_APPEARANCE = 0;

/** What lies over a page's own content. */
export interface Annotations {
  /** Filled-in values and typed text, which belong where they stand. */
  entries: Entry[];
  /** Stamps and comments, which follow the page's text. */
  remarks: string[];
  /** Handwriting, or a stamp that is only a picture. */
  hasDrawing: boolean;
}

/** `textIn` gives the page's own text in a box. */
export function annotationsOf(page: Page, textIn: (boxes: Box[]) => string): Annotations {
  const found: Annotations = { entries: [], remarks: [], hasDrawing: false };
  eachAnnotation(page, (annotation) => {
    const { type, box } = annotation;
    if (type === TYPE.link || type === TYPE.popup || !annotation.isShown()) return;
    const contents = annotation.string("Contents");
    if (type === TYPE.widget || type === TYPE.freeText) {
      const text = type === TYPE.widget ? fieldText(annotation) : annotation.asShown(contents);
      if (text) found.entries.push({ text, box });
    } else if (type === TYPE.stamp || type === TYPE.watermark) {
      const shown = annotation.appearanceText();
      const name = annotation.hasAppearance() ? "" : annotation.string("Name");
      const text = [...new Set([shown || name, contents])].filter(Boolean).join(". ");
      if (text) found.remarks.push(`[Stamp: ${text}]`);
      found.hasDrawing ||= !shown && annotation.hasAppearance();
    } else {
      const marked = textIn(annotation.markedBoxes()).replaceAll("\n", " ");
      if (type === TYPE.strikeOut && marked) found.remarks.push(`[Struck out: ${marked}]`);
      if (contents) found.remarks.push(marked ? `[Comment on “${marked}”: ${contents}]` : `[Comment: ${contents}]`);
      found.hasDrawing ||= type === TYPE.ink;
    }
  });
  return found;
}

/** Gives an appearance to typed text that has none, as a viewer would. */
export function drawTypedText(page: Page): void {
  eachAnnotation(page, (annotation) => {
    if (annotation.type === TYPE.freeText && !annotation.hasAppearance())
      page.pdf.api.EPDFAnnot_GenerateAppearance(annotation.handle);
  });
}

function eachAnnotation(page: Page, use: (annotation: Annotation) => void): void {
  const { api } = page.pdf;
  for (let index = 0, count = api.FPDFPage_GetAnnotCount(page.handle); index < count; index++) {
    const handle = api.FPDFPage_GetAnnot(page.handle, index);
    if (!handle) continue;
    use(new Annotation(page, handle));
    api.FPDFPage_CloseAnnot(handle);
  }
}

function fieldText(annotation: Annotation): string {
  const { handle, page } = annotation;
  const { pdf } = page;
  const { api, form } = pdf;
  const value = tidy(pdf.string((at, size) => api.FPDFAnnot_GetFormFieldValue(form, handle, at, size)));
  const isOn = (): boolean => {
    const state = annotation.string("AS") || annotation.string("V");
    return state ? state !== "Off" : api.FPDFAnnot_IsChecked(form, handle);
  };
  switch (api.FPDFAnnot_GetFormFieldType(form, handle)) {
    case FIELD.checkBox:
      return isOn() ? "[x]" : "[ ]";
    case FIELD.radioButton:
      return isOn() ? "(x)" : "( )";
    case FIELD.comboBox:
    case FIELD.listBox: {
      const options = Array.from({ length: api.FPDFAnnot_GetOptionCount(form, handle) }, (_, index) => index);
      const labels = options
        .filter((index) => api.FPDFAnnot_IsOptionSelected(form, handle, index))
        .map((index) => pdf.string((at, size) => api.FPDFAnnot_GetOptionLabel(form, handle, index, at, size)));
      return tidy(labels.join(", ")) || value;
    }
    case FIELD.text:
      if (api.FPDFAnnot_GetFormFieldFlags(form, handle) & PASSWORD_FIELD) return "*".repeat(value.length);
      return annotation.asShown(value);
    case FIELD.signature:
      return annotation.appearanceText() || (api.FPDFAnnot_HasKey(handle, "V") ? "[Signed]" : "");
    default:
      return annotation.appearanceText();
  }
}

function tidy(text: string): string {
  return text
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]/gu, "")
    .trim();
}

class Annotation {
  readonly page: Page;
  readonly handle: number;
  readonly type: number;
  readonly box: Box;

  constructor(page: Page, handle: number) {
    const { pdf } = page;
    this.page = page;
    this.handle = handle;
    this.type = pdf.api.FPDFAnnot_GetSubtype(handle);
    this.box = pdf.box((at) => pdf.api.FPDFAnnot_GetRect(handle, at));
  }

  string(key: string): string {
    const { pdf } = this.page;
    return tidy(pdf.string((at, size) => pdf.api.FPDFAnnot_GetStringValue(this.handle, key, at, size)));
  }

  isShown(): boolean {
    const flags = this.page.pdf.api.FPDFAnnot_GetFlags(this.handle);
    return !(flags & (FLAG.hidden | FLAG.noView)) && overlap(this.box, this.page.box) > 0;
  }

  hasAppearance(): boolean {
    return this.page.pdf.api.EPDFAnnot_HasAppearanceStream(this.handle, NORMAL_APPEARANCE);
  }

  appearanceText(): string {
    const { pdf } = this.page;
    const { api } = pdf;
    const document = this.hasAppearance() && api.EPDFAnnot_ExportAppearanceAsDocument(this.handle);
    if (!document) return "";
    const handle = api.FPDF_LoadPage(document, 0);
    const text = textInOrder({ glyphs: glyphsOf({ pdf, handle }) });
    api.FPDF_ClosePage(handle);
    api.FPDF_CloseDocument(document);
    return text.includes(UNKNOWN) ? "" : text;
  }

  /**
   * A format may show 0.075 as 7.5%. An appearance that adds nothing has only wrapped, spaced or cut the value, and
   * one of a value beyond Latin-1 is often drawn in a font that lacks its letters.
   */
  asShown(value: string): string {
    if (/[^\n\t -ÿ€]/.test(value)) return value;
    const shown = this.appearanceText();
    const squeeze = (text: string): string => text.replace(/[\s|]/g, "");
    return squeeze(value).includes(squeeze(shown)) ? value : shown;
  }

  /** The stretches of text that a highlight or the like marks. */
  markedBoxes(): Box[] {
    const { pdf } = this.page;
    return Array.from({ length: pdf.api.FPDFAnnot_CountAttachmentPoints(this.handle) }, (_, index) => {
      const points = [...pdf.floats((at) => pdf.api.FPDFAnnot_GetAttachmentPoints(this.handle, index, at))].slice(0, 8);
      const [xs, ys] = [points.filter((_, at) => at % 2 === 0), points.filter((_, at) => at % 2 === 1)];
      return { left: Math.min(...xs), right: Math.max(...xs), bottom: Math.min(...ys), top: Math.max(...ys) };
    });
  }
}
