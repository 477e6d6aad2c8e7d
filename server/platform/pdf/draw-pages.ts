import jpeg from "jpeg-js";
import { drawTypedText } from "./annotations.ts";
import { Pdf } from "./pdfium.ts";

/** The first is about 150 dots to the inch on A4. Models shrink a larger picture. Small print can be read at the last. */
const FINEST = { longSide: 1750, quality: 80 };
const GRADES = [
  FINEST,
  { longSide: 1750, quality: 55 },
  { longSide: 1750, quality: 35 },
  { longSide: 1450, quality: 35 },
];

interface DrawnPage {
  jpeg: Uint8Array;
  isBlank: boolean;
}

/** Draws those of `numbers`, counted from 1, that the PDF has. */
export async function drawPages(bytes: Uint8Array, numbers: number[]): Promise<{ count: number; pages: DrawnPage[] }> {
  const pdf = await Pdf.open(bytes);
  const count = pdf.pageCount;
  return { count, pages: numbers.filter((number) => number <= count).map((number) => drawPage(pdf, number)) };
}

/** Draws pages one by one, each as finely as its share of `room`, in bytes, allows. The coarsest may exceed that. */
export function* drawWithin(pdf: Pdf, numbers: number[], room: number): Generator<DrawnPage & { number: number }> {
  let [left, grade] = [room, 0];
  for (const [index, number] of numbers.entries()) {
    const share = left / (numbers.length - index);
    let page = drawPage(pdf, number, GRADES[grade]);
    while (page.jpeg.length > share && grade < GRADES.length - 1) page = drawPage(pdf, number, GRADES[++grade]);
    // A scan's pages are much alike, so the next starts at this grade unless there was room to spare.
    if (grade > 0 && page.jpeg.length < share * 0.7) grade--;
    left -= page.jpeg.length;
    yield { ...page, number };
  }
}

/** With its form's values, stamps and other annotations. */
function drawPage(pdf: Pdf, number: number, { longSide, quality } = FINEST): DrawnPage {
  const pixels = pdf.withPage(number, (page) => {
    drawTypedText(page);
    return page.render(longSide, { annotations: true });
  });
  return {
    jpeg: jpeg.encode(pixels, quality).data,
    isBlank: new Uint32Array(pixels.data.buffer).every((pixel) => pixel === 0xffffffff),
  };
}
