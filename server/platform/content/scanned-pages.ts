// A scan is Markdown with its pages inside it as pictures. So it is stored, reviewed and passed on like any other text.

/** The picture's end is found by `indexOf`, which crosses megabytes many times faster than a pattern does. */
const OPENING = /!\[Scanned page (\d+)\]\(data:image\/jpeg;base64,/g;

export interface ScannedPage {
  number: number;
  base64: string;
}

export function embedScannedPage(number: number, jpeg: Uint8Array): string {
  return embed({ number, base64: Buffer.from(jpeg).toString("base64") });
}

function embed({ number, base64 }: ScannedPage): string {
  return `![Scanned page ${number}](data:image/jpeg;base64,${base64})`;
}

/** A text's scanned pages, and what stands between them, in order. */
function split(markdown: string): (string | ScannedPage)[] {
  const parts: (string | ScannedPage)[] = [];
  const opening = new RegExp(OPENING);
  let from = 0;
  for (let found = opening.exec(markdown); found; found = opening.exec(markdown)) {
    const end = markdown.indexOf(")", opening.lastIndex);
    if (end < 0) break;
    parts.push(markdown.slice(from, found.index), {
      number: Number(found[1]),
      base64: markdown.slice(opening.lastIndex, end),
    });
    from = end + 1;
    opening.lastIndex = from;
  }
  return [...parts, markdown.slice(from)];
}

export function scannedPagesIn(markdown: string): ScannedPage[] {
  return split(markdown).filter((part) => typeof part !== "string");
}

/** Puts a text in each page's place. `index` is the page's place among the scanned ones. */
export function replaceScannedPages(markdown: string, textFor: (page: ScannedPage, index: number) => string): string {
  let index = 0;
  return split(markdown)
    .map((part) => (typeof part === "string" ? part : textFor(part, index++)))
    .join("");
}

/** The text with a note where each page stood. */
export function markScannedPages(markdown: string, note = "is a scan, attached as an image"): string {
  return replaceScannedPages(markdown, ({ number }) => `[Page ${number} ${note}.]`);
}

export function asPicture({ number, base64 }: ScannedPage): { name: string; mime: string; bytes: Uint8Array } {
  return { name: `page-${number}.jpg`, mime: "image/jpeg", bytes: Buffer.from(base64, "base64") };
}

/** Rewrites all of a text but its scanned pages. */
export function besideScannedPages(markdown: string, rewrite: (part: string) => string): string {
  const parts = split(markdown);
  const rewritten = parts.map((part) => (typeof part === "string" ? rewrite(part) : part));
  if (rewritten.every((part, index) => part === parts[index])) return markdown;
  return rewritten.map((part) => (typeof part === "string" ? part : embed(part))).join("");
}

/** Such as "1–3, 7", of numbers that rise. */
export function pageRanges(numbers: number[]): string {
  return numbers
    .map((number, at) => {
      const [continues, goesOn] = [numbers[at - 1] === number - 1, numbers[at + 1] === number + 1];
      if (continues) return goesOn ? "" : `–${number}`;
      return at === 0 ? `${number}` : `, ${number}`;
    })
    .join("");
}
