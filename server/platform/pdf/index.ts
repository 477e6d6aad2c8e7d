export { drawPages, drawWithin } from "./draw-pages.ts";
export { Pdf } from "./pdfium.ts";
export { readPage } from "./read-page.ts";
