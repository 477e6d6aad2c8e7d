const ADDRESS = /data:(image\/(?:png|jpeg));base64,([\w+/=]*)/g;

/** Markdown without the bytes of its pictures, which cost little to format and mean nothing to read. */
export function withoutImageBytes(markdown: string): string {
  return markdown.replace(ADDRESS, "");
}

/** Markdown with another address for each of its pictures. */
export function mapEmbeddedImages(markdown: string, addressOf: (mime: string, base64: string) => string): string {
  return markdown.replace(ADDRESS, (_, mime: string, base64: string) => addressOf(mime, base64));
}

/** A PNG or a JPEG whose bytes are in its address. */
export function isEmbeddedImage(address: string): boolean {
  return address !== "" && withoutImageBytes(address) === "";
}

/** A browser shows more kinds than a PDF can hold. In an `<img>`, even an SVG runs nothing and loads nothing. */
const VIEWABLE = String.raw`data:image/(?:png|jpe?g|gif|webp|avif|svg\+xml);base64,[\w+/=]+`;
const ANY_VIEWABLE = new RegExp(VIEWABLE, "g");
const WHOLLY_VIEWABLE = new RegExp(`^${VIEWABLE}$`);
/** Markdown's picture, HTML's, or an address by itself. */
const PICTURE = new RegExp(
  String.raw`!\[((?:\\.|[^[\]\\\n]){0,1000})\]\( *(${VIEWABLE})(?: +"[^"\n]{0,1000}")? *\)|<img\s[^<>]{0,1000}?(${VIEWABLE})[^<>]{0,1000}>|(${VIEWABLE})`,
  "g",
);

/** A picture of any such kind whose bytes are in its address, so that showing it tells nobody anything. */
export function isViewable(address: string): boolean {
  return WHOLLY_VIEWABLE.test(address);
}

/** A text without the bytes of any picture that a browser would show. */
export function withoutViewableBytes(text: string): string {
  return text.replace(ANY_VIEWABLE, "");
}

/** A picture whose bytes are written out in a text, from `start` up to `end`. */
export interface Picture {
  start: number;
  end: number;
  src: string;
  alt: string;
}

export function picturesIn(text: string): Picture[] {
  if (!text.includes("data:image/")) return [];
  return Array.from(text.matchAll(PICTURE), ({ 0: whole, 1: alt, 2: inMarkdown, 3: inHtml, 4: alone, index }) => ({
    start: index,
    end: index + whole.length,
    src: inMarkdown ?? inHtml ?? alone ?? "",
    alt: alt?.replace(/\\(.)/g, "$1") ?? (inHtml && /\salt="([^"]*)"/.exec(whole)?.[1]) ?? "",
  }));
}

/** The pictures of a text, and the words between them. */
export function splitAtPictures(text: string): (string | Picture)[] {
  const pictures = picturesIn(text);
  const parts = pictures.flatMap((picture, at) => [text.slice(pictures[at - 1]?.end ?? 0, picture.start), picture]);
  return [...parts, text.slice(pictures.at(-1)?.end ?? 0)].filter((part) => part !== "");
}

/** For where only words fit, such as a list or an email. */
export function withPicturesNamed(text: string): string {
  return splitAtPictures(text)
    .map((part) => (typeof part === "string" ? part : `[${part.alt || "picture"}]`))
    .join("");
}
