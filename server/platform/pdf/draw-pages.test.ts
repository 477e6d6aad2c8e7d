import { expect, test } from "vitest";
import { drawWithin } from "./draw-pages.ts";
import { Pdf } from "./pdfium.ts";
import { buildPdf, picture } from "./testing/build-pdf.ts";

test("pages are drawn coarser to fit their room", async () => {
  const page = { content: picture("40 0 0 800 0 0", (x, y) => (x * y * 37) % 256), keys: "/CropBox [0 0 40 800]" };
  const pdf = await Pdf.open(buildPdf([page, page, page]));
  const sizeWithin = (room: number) =>
    [...drawWithin(pdf, [1, 2, 3], room)].reduce((sum, { jpeg }) => sum + jpeg.length, 0);
  const room = sizeWithin(Infinity) * 0.6;
  expect(sizeWithin(room)).toBeLessThan(room);
});
