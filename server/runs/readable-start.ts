import type { Format } from "../../shared/app/data-type.ts";
import { withoutImageBytes } from "../../shared/embedded-image.ts";

export const TEXT_FORMATS: Format[] = ["csv", "json", "markdown", "html", "code"];

const NOT_SHOWN = /<(style|script)\b.*?(?:<\/\1>|$)|<[^<>]*(?:>|$)/gis;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", nbsp: " " };

/** The first bytes of an artifact, as the text that a reader would see. They may end anywhere. */
export function readableStart(format: Format, bytes: Uint8Array): string {
  const text = withoutImageBytes(new TextDecoder().decode(bytes, { stream: true }));
  if (format === "json") return text.replace(/\\(["\\])|\\[nrt]/g, (_, kept?: string) => kept ?? " ");
  if (format !== "html") return text;
  return text.replace(NOT_SHOWN, " ").replace(/&(#?\w+);/g, (entity, name: string) => {
    return Object.hasOwn(ENTITIES, name) ? (ENTITIES[name] ?? entity) : entity;
  });
}
