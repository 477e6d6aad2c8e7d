import bidiFactory from "bidi-js";
import { BufferFlag, Buffer as ShapingBuffer, Direction as ShapingDirection, shape } from "harfbuzzjs";
import { LineBreaker } from "linebreak";
import { type Direction, hasRightToLeft } from "../../../../shared/text-direction.ts";
import { EM, type FontStyle, Fonts, type Typeface } from "./fonts.ts";

/**
 * The glyphs that stand for a few characters and cannot be parted, such as a letter with its marks or an Indic syllable.
 * Equal clusters are one object. Lengths are in font units, with y upwards.
 */
export interface Cluster {
  text: string;
  isRightToLeft: boolean;
  typeface: Typeface;
  glyphs: { id: number; x: number; y: number }[];
  advance: number;
  /** How far its ink reaches above and below the baseline. */
  ascent: number;
  descent: number;
}

interface Placed<Style> {
  cluster: Cluster;
  style: Style;
  /** Of the bidirectional algorithm. */
  level: number;
}

/** What stands between two places where a line may break, in reading order. Widths are in ems. */
export interface Word<Style> {
  clusters: Placed<Style>[];
  width: number;
  /** With the spaces after it. */
  advance: number;
  endsLine: boolean;
}

export interface Line<Style> {
  /** From left to right. */
  clusters: Placed<Style>[];
  /** In ems. */
  width: number;
}

type Styled = FontStyle & { text: string };

/** A stretch of a word in one font, style and direction. */
interface Run<Style> {
  start: number;
  end: number;
  typeface: Typeface | undefined;
  style: Style;
  level: number;
}

/** A flag, or a character with its marks and modifiers. Runs of marks are bounded, as they are in UAX #15. */
const LETTER = /\n|\p{RI}{2}|.(?:\u200D\p{Extended_Pictographic}|[\p{M}\p{Emoji_Modifier}\p{DI}]){0,30}/gsu;
const STAND_IN = "□";
/** How many neighbours on each side HarfBuzz looks at, to join an Arabic letter to one in another style. */
const CONTEXT = 5;

/** Turns styled text in any script into positioned glyphs: font fallback, bidirectional order and shaping. */
export class Typesetter {
  /** Whether a character that no font has was drawn as a box. */
  lacksSome = false;
  readonly #fonts: Fonts;
  readonly #buffer = new ShapingBuffer();
  readonly #known = new Map<Typeface, { runs: Map<string, Cluster[]>; clusters: Map<string, Cluster> }>();

  /** `document` is all the text that will be set. */
  constructor(document: string) {
    this.#fonts = new Fonts(document);
  }

  words<Style extends Styled>(spans: Style[], direction: Direction): Word<Style>[] {
    const text = spans.map((span) => plain(span.text)).join("");
    const levels = embeddingLevels(text, direction);
    const breaks = lineBreaks(text);
    const words: Word<Style>[] = [];
    let runs: Run<Style>[] = [];
    const endWord = (endsLine: boolean): void => {
      const clusters = runs.flatMap((run) =>
        this.#shapeRun(text, run).map((cluster) => ({ cluster, style: run.style, level: run.level })),
      );
      words.push({ clusters, width: widthOf(withoutEndSpaces(clusters)), advance: widthOf(clusters), endsLine });
      runs = [];
    };

    let start = 0;
    for (const style of spans) {
      for (const letter of this.#lettersOf(style)) {
        if (letter === "\n") {
          endWord(true);
        } else {
          if (runs.length > 0 && breaks.has(start)) endWord(false);
          const [last, end, level] = [runs.at(-1), start + letter.length, levels[start] ?? 0];
          const typeface = this.#fonts.typefaceFor(letter, style);
          if (typeface && last?.typeface === typeface && last.style === style && last.level === level) last.end = end;
          else runs.push({ start, end, typeface, style, level });
        }
        start += letter.length;
      }
    }
    if (runs.length > 0) endWord(false);
    return words;
  }

  /** All of a short text on one line. */
  line<Style extends Styled>(span: Style, direction: Direction): Line<Style> {
    return lineOf(this.words([span], direction).flatMap(({ clusters }) => clusters));
  }

  /** A letter that no one font has whole is taken apart. */
  #lettersOf(span: Styled): string[] {
    const letters = plain(span.text).match(LETTER) ?? [];
    return letters.flatMap((letter) =>
      letter.length === 1 || this.#fonts.typefaceFor(letter, span) ? letter : [...letter],
    );
  }

  #shapeRun(text: string, { start, end, typeface, level }: Run<unknown>): Cluster[] {
    const [own, isRightToLeft] = [text.slice(start, end), level % 2 === 1];
    if (typeface) {
      const before = isRightToLeft ? text.slice(Math.max(start - CONTEXT, 0), start).replace(/^.*\s/s, "") : "";
      const after = isRightToLeft ? text.slice(end, end + CONTEXT).replace(/\s.*/s, "") : "";
      return this.#shape(typeface, [before, own, after], isRightToLeft);
    }
    this.lacksSome = true;
    const boxes = this.#fonts.typefaceFor(STAND_IN, {});
    // Whoever copies the box gets the character.
    return (boxes ? this.#shape(boxes, ["", STAND_IN, ""], false) : []).map((box) => ({ ...box, text: own }));
  }

  #shape(typeface: Typeface, [before, text, after]: [string, string, string], isRightToLeft: boolean): Cluster[] {
    const known = this.#known.get(typeface) ?? { runs: new Map(), clusters: new Map() };
    this.#known.set(typeface, known);
    const runKey = `${isRightToLeft}\n${before}\n${text}\n${after}`;
    const shaped = known.runs.get(runKey);
    if (shaped) return shaped;

    const buffer = this.#buffer;
    buffer.reset();
    buffer.addText(before + text + after, before.length, text.length);
    buffer.setFlags(BufferFlag.REMOVE_DEFAULT_IGNORABLES);
    buffer.setDirection(isRightToLeft ? ShapingDirection.RTL : ShapingDirection.LTR);
    buffer.guessSegmentProperties();
    shape(typeface.font, buffer, typeface.features);

    const groups: (Pick<Cluster, "glyphs" | "advance"> & { start: number })[] = [];
    const positions = buffer.getGlyphPositions();
    for (const [at, { codepoint: id, cluster }] of buffer.getGlyphInfos().entries()) {
      const { xAdvance = 0, xOffset = 0, yOffset = 0 } = positions[at] ?? {};
      const [last, start] = [groups.at(-1), cluster - before.length];
      const group = last?.start === start ? last : { start, glyphs: [], advance: 0 };
      if (group !== last) groups.push(group);
      group.glyphs.push({ id, x: group.advance + xOffset, y: yOffset });
      group.advance += xAdvance;
    }
    if (isRightToLeft) groups.reverse();
    // A Persian non-joiner has no glyph, and belongs to the letter before it.
    for (const group of groups.slice(1)) if (text[group.start] === "\u200C") group.start++;

    const clusters = groups.map(({ start, glyphs, advance }, at): Cluster => {
      const own = { text: text.slice(start, groups[at + 1]?.start), isRightToLeft, glyphs, advance };
      const key = JSON.stringify(own);
      const cluster = known.clusters.get(key) ?? { ...own, typeface, ...reachOf(typeface, glyphs) };
      known.clusters.set(key, cluster);
      return cluster;
    });
    known.runs.set(runKey, clusters);
    return clusters;
  }
}

/** Fills lines of `room` ems. Only a word that is longer than a whole line is broken. */
export function wrap<Style>(words: Word<Style>[], room: number): Line<Style>[] {
  // So that rounding breaks nothing in a column that was measured to fit.
  const limit = room + 0.001;
  const lines: Line<Style>[] = [];
  let [clusters, used]: [Placed<Style>[], number] = [[], 0];
  const endLine = (): void => {
    lines.push(lineOf(clusters));
    [clusters, used] = [[], 0];
  };
  for (const word of words) {
    if (used > 0 && used + word.width > limit) endLine();
    for (const placed of word.clusters) {
      const advance = placed.cluster.advance / EM;
      if (used > 0 && used + advance > limit && word.width > limit && !isSpace(placed)) endLine();
      clusters.push(placed);
      used += advance;
    }
    if (word.endsLine) endLine();
  }
  if (clusters.length > 0 || lines.length === 0) endLine();
  return lines;
}

/** A cluster's outline as the commands of an SVG path, from its own origin. */
export function outlineOf({ typeface, glyphs }: Cluster): { type: string; points: { x: number; y: number }[] }[] {
  return glyphs.flatMap(({ id, x, y }) =>
    typeface.font.glyphToJson(id).map(({ type, values }) => ({
      type,
      points: values.flatMap((value, at) => (at % 2 === 0 ? { x: x + value, y: y + (values[at + 1] ?? 0) } : [])),
    })),
  );
}

function reachOf({ font }: Typeface, glyphs: Cluster["glyphs"]): Pick<Cluster, "ascent" | "descent"> {
  const edges = glyphs.flatMap(({ id, y }) => {
    const { yBearing = 0, height = 0 } = font.glyphExtents(id) ?? {};
    return [y + yBearing, y + yBearing + height];
  });
  return { ascent: Math.max(0, ...edges), descent: -Math.min(0, ...edges) };
}

/** The fonts have neither tabs nor Unicode's own line and paragraph separators. */
function plain(text: string): string {
  return text.replaceAll("\t", " ").replace(/[\u2028\u2029]/g, "\n");
}

function lineOf<Style>(clusters: Placed<Style>[]): Line<Style> {
  const shown = withoutEndSpaces(clusters);
  return { clusters: inVisualOrder(shown), width: widthOf(shown) };
}

function isSpace({ cluster }: Placed<unknown>): boolean {
  return cluster.text.startsWith(" ") && cluster.glyphs.length === 1;
}

function withoutEndSpaces<Style>(clusters: Placed<Style>[]): Placed<Style>[] {
  return clusters.slice(0, clusters.findLastIndex((placed) => !isSpace(placed)) + 1);
}

function widthOf(clusters: Placed<unknown>[]): number {
  return clusters.reduce((sum, { cluster }) => sum + cluster.advance, 0) / EM;
}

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
function inVisualOrder<Part extends { level: number }>(parts: Part[]): Part[] {
  if (parts.every(({ level }) => level === 0)) return parts;
  const levels = Uint8Array.from(parts, ({ level }) => level);
  const paragraphs = [{ start: 0, end: parts.length - 1, level: 0 }];
  return bidi.getReorderedIndices("a".repeat(parts.length), { levels, paragraphs }).flatMap((at) => parts[at] ?? []);
}

/** Scripts with no spaces between words, which take a dictionary. The segmenter is slow on a longer stretch. */
const UNSPACED = /[\p{Script=Thai}\p{Script=Lao}\p{Script=Khmer}\p{Script=Myanmar}]{2,1000}/gu;
const WORDS = new Intl.Segmenter("en", { granularity: "word" });

/** What reads as one figure: `1 250 000`, `12 %`, `15-Mar-2027`, `15 March 2027`, `March 15, 2027`, `10–12`. */
const FIGURES = [
  /\d{1,2}\.?[ -]\p{L}[\p{L}\p{M}]{2,9}[.,]?[ -]\d{2,4}/gu,
  /\p{Lu}\p{Ll}{2,8}\.? \d{1,2}, \d{4}/gu,
  /\p{Nd}(?:\p{Nd}|[ ,.:/–-](?=\p{Nd})| (?=[%€])){1,30}/gu,
];

/** The offsets in `text` at which a new line may begin. */
function lineBreaks(text: string): Set<number> {
  const breaks = new Set<number>();
  for (const { position } of new LineBreaker(text)) {
    // No hyphen is drawn for a soft one.
    if (text[position - 1] !== "\u00AD") breaks.add(position);
  }
  for (const { 0: stretch, index: start } of text.matchAll(UNSPACED)) {
    for (const { index, isWordLike } of WORDS.segment(stretch)) if (index > 0 && isWordLike) breaks.add(start + index);
  }
  for (const { 0: figure, index } of FIGURES.flatMap((pattern) => [...text.matchAll(pattern)])) {
    for (let at = 1; at < figure.length; at++) breaks.delete(index + at);
  }
  return breaks;
}
