/// <reference types="emscripten" />
import { init, type WrappedPdfiumModule } from "@embedpdf/pdfium";
import { z } from "zod";
import { UnreadableFile } from "../../../shared/files.ts";

// The numbers in this folder that PDFium defines are those of its public headers, `fpdfview.h` and its neighbours.
const ERROR = { password: 4, security: 5 };
const XFA_ONLY = 2;
const RENDER = { annotations: 0x01, rgba: 0x10, noSmoothText: 0x1000, noSmoothPath: 0x4000 };
const WHITE = 0xffffffff;
const SCRATCH_BYTES = 128;
/** So fine a grid that rounding to it moves nothing. */
const FINE_GRID = 2 ** 20;

/** The package's types leave out the views of its memory, which are replaced whenever that grows. */
interface Heap {
  HEAPU8: Uint8Array;
  HEAPU32: Uint32Array;
  HEAPF32: Float32Array;
  HEAPF64: Float64Array;
}
const heapSchema = z.custom<Heap>((module) => module instanceof Object && "HEAPU8" in module);

/** In a page's own space, where y points up. */
export interface Box {
  left: number;
  bottom: number;
  right: number;
  top: number;
}

/** RGBA, from the top left. */
export interface Pixels {
  width: number;
  height: number;
  data: Uint8Array;
}

/**
 * An open PDF. PDFium, as WebAssembly, holds the CJK character maps, reads the fax, JBIG2 and JPEG 2000 pictures that
 * scanners write, and needs nothing installed. Its memory never shrinks, so each PDF gets an instance of its own, which
 * the garbage collector frees whole.
 */
export class Pdf {
  readonly api: WrappedPdfiumModule;
  readonly handle: number;
  readonly form: number;
  readonly #heap: Heap;
  readonly #scratch: number;

  static async open(bytes: Uint8Array): Promise<Pdf> {
    return new Pdf(await init({}), bytes);
  }

  private constructor(api: WrappedPdfiumModule, bytes: Uint8Array) {
    this.api = api;
    this.#heap = heapSchema.parse(api.pdfium);
    api.PDFiumExt_Init();
    this.#scratch = api.pdfium.wasmExports.malloc(SCRATCH_BYTES);
    const file = api.pdfium.wasmExports.malloc(bytes.length);
    this.#heap.HEAPU8.set(bytes, file);
    this.handle = api.FPDF_LoadMemDocument(file, bytes.length, "");
    if (!this.handle) throw new UnreadableFile(whyClosed(api.FPDF_GetLastError()));
    this.form = api.PDFiumExt_InitFormFillEnvironment(this.handle, api.PDFiumExt_OpenFormFillInfo());
  }

  get pageCount(): number {
    return this.api.FPDF_GetPageCount(this.handle);
  }

  /** Its pages are laid out by Adobe's reader, and the file holds only a notice in their place. */
  get isXfaOnly(): boolean {
    return this.api.FPDF_GetFormType(this.handle) === XFA_ONLY;
  }

  /** `number` counts from 1. Changes to the page's objects end with the call. */
  withPage<T>(number: number, use: (page: Page) => T): T {
    const { api } = this;
    const handle = api.FPDF_LoadPage(this.handle, number - 1);
    if (!handle) throw new UnreadableFile(`Page ${number} of this PDF is damaged. Save or download the file again.`);
    // This gives an appearance to each field that lacks one.
    api.FORM_OnAfterLoadPage(handle, this.form);
    try {
      return use(new Page(this, handle));
    } finally {
      api.FORM_OnBeforeClosePage(handle, this.form);
      api.FPDF_ClosePage(handle);
    }
  }

  /** What `write` puts at the address that it is given, until the next such call. */
  floats(write: (at: number) => unknown): Float32Array {
    this.#write(write);
    return this.#heap.HEAPF32.subarray(this.#scratch / 4, (this.#scratch + SCRATCH_BYTES) / 4);
  }

  doubles(write: (at: number) => unknown): Float64Array {
    this.#write(write);
    return this.#heap.HEAPF64.subarray(this.#scratch / 8, (this.#scratch + SCRATCH_BYTES) / 8);
  }

  integers(write: (at: number) => unknown): Uint32Array {
    this.#write(write);
    return this.#heap.HEAPU32.subarray(this.#scratch / 4, (this.#scratch + SCRATCH_BYTES) / 4);
  }

  /** Of a call that fills an `FS_RECTF`. */
  box(write: (at: number) => unknown): Box {
    const [x0 = 0, y0 = 0, x1 = 0, y1 = 0] = this.floats(write);
    return { left: Math.min(x0, x1), right: Math.max(x0, x1), bottom: Math.min(y0, y1), top: Math.max(y0, y1) };
  }

  /** Of a call that fills a buffer with UTF-16, and returns the bytes that it needs. */
  string(write: (at: number, size: number) => number): string {
    const size = write(0, 0);
    if (size <= 2) return "";
    const { malloc, free } = this.api.pdfium.wasmExports;
    const at = malloc(size);
    write(at, size);
    const text = Buffer.from(this.bytes(at, size - 2)).toString("utf16le");
    free(at);
    return text;
  }

  /** Of a call that fills a buffer with a name, which ends in a zero byte. */
  name(write: (at: number, size: number) => number): string {
    this.#write((at) => write(at, SCRATCH_BYTES - 1));
    return this.api.pdfium.UTF8ToString(this.#scratch);
  }

  bytes(at: number, length: number): Uint8Array {
    return this.#heap.HEAPU8.slice(at, at + length);
  }

  #write(write: (at: number) => unknown): void {
    this.#heap.HEAPU8.fill(0, this.#scratch, this.#scratch + SCRATCH_BYTES);
    write(this.#scratch);
  }
}

function whyClosed(error: number): string {
  if (error === ERROR.password)
    return "This PDF needs a password to open. Open it with the password, and save or print a copy without one.";
  if (error === ERROR.security)
    return "This PDF is locked to a certificate or a rights server. Open it, and save or print an unlocked copy.";
  return "This PDF is damaged. Save or download it again.";
}

export class Page {
  readonly pdf: Pdf;
  readonly handle: number;
  /** What the crop box leaves of it. */
  readonly box: Box;

  constructor(pdf: Pdf, handle: number) {
    this.pdf = pdf;
    this.handle = handle;
    this.box = pdf.box((at) => pdf.api.FPDF_GetPageBoundingBox(handle, at));
  }

  /** As a viewer turns and crops it. `crisp` blends no edges, so that each pixel has the colour of one object. */
  render(longSide: number, { annotations = false, crisp = false } = {}): Pixels {
    const { api, form } = this.pdf;
    const [across, down] = [api.FPDF_GetPageWidthF(this.handle), api.FPDF_GetPageHeightF(this.handle)];
    const scale = longSide / Math.max(across, down);
    const [width, height] = [Math.max(1, Math.round(across * scale)), Math.max(1, Math.round(down * scale))];
    const flags =
      RENDER.rgba | (annotations ? RENDER.annotations : 0) | (crisp ? RENDER.noSmoothText | RENDER.noSmoothPath : 0);
    const bitmap = api.FPDFBitmap_Create(width, height, 0);
    api.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
    api.FPDF_RenderPageBitmap(bitmap, this.handle, 0, 0, width, height, 0, flags);
    if (annotations) api.FPDF_FFLDraw(form, bitmap, this.handle, 0, 0, width, height, 0, flags);
    const data = this.pdf.bytes(api.FPDFBitmap_GetBuffer(bitmap), width * height * 4);
    api.FPDFBitmap_Destroy(bitmap);
    return { width, height, data };
  }

  /** Whether `test` holds for any pixel that `box` touches. It is given the pixel's offset in `data`, and its row. */
  somePixel({ width, height }: Pixels, box: Box, test: (offset: number, row: number) => boolean): boolean {
    const [x0, y0] = this.#shareAt(box.left, box.top);
    const [x1, y1] = this.#shareAt(box.right, box.bottom);
    const left = Math.max(0, Math.floor(Math.min(x0, x1) * width));
    const right = Math.min(width, Math.ceil(Math.max(x0, x1) * width));
    const bottom = Math.min(height, Math.ceil(Math.max(y0, y1) * height));
    for (let row = Math.max(0, Math.floor(Math.min(y0, y1) * height)); row < bottom; row++) {
      for (let column = left; column < right; column++) if (test((row * width + column) * 4, row)) return true;
    }
    return false;
  }

  #shareAt(x: number, y: number): [across: number, down: number] {
    const [across = 0, down = 0] = this.pdf.integers((at) =>
      this.pdf.api.FPDF_PageToDevice(this.handle, 0, 0, FINE_GRID, FINE_GRID, 0, x, y, at, at + 4),
    );
    return [(across | 0) / FINE_GRID, (down | 0) / FINE_GRID];
  }
}

export function overlap(a: Box, b: Box): number {
  const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
  return Math.max(0, across) * Math.max(0, Math.min(a.top, b.top) - Math.max(a.bottom, b.bottom));
}
