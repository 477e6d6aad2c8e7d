import { decodeHTML } from "entities";
import type { Format } from "../../../shared/app/data-type.ts";
import { withoutViewableBytes } from "../../../shared/embedded-image.ts";

export const TEXT_FORMATS: Format[] = ["csv", "json", "markdown", "html", "code"];

const NOT_SHOWN = /<(style|script)\b.*?(?:<\/\1>|$)|<[^<>]*(?:>|$)/gis;

/** The first bytes of an artifact, as the text that a reader would see. They may end anywhere. */
export function readableStart(format: Format, bytes: Uint8Array): string {
  const text = withoutViewableBytes(new TextDecoder().decode(bytes, { stream: true }));
  if (format === "json") return text.replace(/\\(["\\])|\\[nrt]/g, (_, kept?: string) => kept ?? " ");
  return format === "html" ? decodeHTML(text.replace(NOT_SHOWN, " ")) : text;
}
