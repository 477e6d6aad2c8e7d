import bidiFactory from "bidi-js";
import { type Direction, hasRightToLeft } from "../../../../shared/text-direction.ts";

const bidi = bidiFactory();

/** The library reads UTF-16 units, and would take each half of an emoji for a Latin letter. */
const SAME_CLASS: Record<string, string> = { R: "\u05D0", AL: "\u0627", ON: "!", EN: "0", NSM: "\u0300", BN: "\u200B" };

/**
 * Each UTF-16 unit's level by the Unicode bidirectional algorithm, where odd is right to left. Text with nothing
 * right-to-left in it is left as it is, so that `-5` and `C++` are never turned round.
 */
export function embeddingLevels(text: string, direction: Direction): Uint8Array {
  if (!hasRightToLeft(text)) return new Uint8Array(text.length);
  const units = text.replace(/[\u{10000}-\u{10FFFF}]/gu, (wide) =>
    (SAME_CLASS[bidi.getBidiCharTypeName(wide)] ?? "a").repeat(2),
  );
  return bidi.getEmbeddingLevels(units, direction).levels;
}

/** From left to right, the parts of one line that has no space at its end. */
export function inVisualOrder<Part extends { level: number }>(parts: Part[]): Part[] {
  if (parts.every(({ level }) => level === 0)) return parts;
  const levels = Uint8Array.from(parts, ({ level }) => level);
  const paragraphs = [{ start: 0, end: parts.length - 1, level: 0 }];
  return bidi.getReorderedIndices("a".repeat(parts.length), { levels, paragraphs }).flatMap((at) => parts[at] ?? []);
}
