import bidiFactory from "bidi-js";
import { scripted } from "../../../shared/scripted.ts";
import { type Glyph, RIGHT_TO_LEFT } from "./glyphs.ts";
import type { Box } from "./pdfium.ts";

const bidi = bidiFactory();

/** In ems. How wide a gap makes two cells depends on whether it may be a space, which in a justified line is wide. */
const GAP = { ruled: 0.05, word: 0.15, spacedOut: 0.3, noSpace: 0.5, cell: 0.75, maybeSpace: 1.15 };
/** TeX draws an accent as a glyph of its own, over its letter. */
const ACCENTS = new Map(
  [..."´`¨ˆ˜¸ˇ˚˘˙¯˝"].map((accent, at) => [
    accent,
    "\u0301\u0300\u0308\u0302\u0303\u0327\u030c\u030a\u0306\u0307\u0304\u030b"[at],
  ]),
);
const BLANK_TO_FILL = /^[_.…]{3,}$/;

/** In the frame of its own writing: along the baseline from `start` to `end`, and `y` down the page. */
interface Span {
  start: number;
  end: number;
  y: number;
  size: number;
}

interface Letter extends Span {
  text: string;
}

export interface Word extends Span {
  letters: Letter[];
  /** Its place in the order of drawing. A filled-in value has none. */
  order?: number;
  /** Between it and the word drawn before it. */
  space?: Glyph["space"];
  /** The widest gap to that word which still leaves them in one cell. */
  reach?: number;
}

export interface Cell extends Span {
  words: Word[];
  text: string;
}

export interface Row {
  y: number;
  size: number;
  cells: Cell[];
}

export interface Extent {
  start: number;
  end: number;
  top: number;
  bottom: number;
}

/** A box as it lies for a reader of text that runs at `angle`. */
export function extentOf({ left, right, bottom, top }: Box, angle: number): Extent {
  const corners = [
    turn(left, bottom, angle),
    turn(left, top, angle),
    turn(right, bottom, angle),
    turn(right, top, angle),
  ];
  const [along, down] = [corners.map(([x]) => x), corners.map(([, y]) => y)];
  return { start: Math.min(...along), end: Math.max(...along), top: Math.min(...down), bottom: Math.max(...down) };
}

function turn(x: number, y: number, angle: number): [along: number, down: number] {
  const [cos, sin] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
  return [x * cos + y * sin, x * sin - y * cos];
}

/** Words are made in the order of drawing, so that two texts in one place are not shuffled together. */
export function wordsOf(glyphs: Glyph[], angle: number, rules: Extent[]): Word[] {
  const words: Word[] = [];
  const drawsSpaces = glyphs.filter(({ space }) => space === "drawn").length > glyphs.length / 30;

  // PDFium moves spaces about in a line that has right-to-left text.
  const trustsSpaces = !glyphs.some(({ text }) => RIGHT_TO_LEFT.test(text));

  function continues(word: Word, letter: Letter, glyph: Glyph, last: Glyph): boolean {
    const gap = Math.max(letter.start - word.end, word.start - letter.end) / word.size;
    const drop = Math.abs(letter.y - word.y) / word.size;
    if ((/^\p{M}/u.test(letter.text) || ACCENTS.has(last.text)) && gap < GAP.word && drop < 0.8) return true;
    if (glyph.space === "drawn" || drop > 0.12 || Math.abs(letter.size / word.size - 1) > 0.1) return false;
    if (gap > GAP.ruled && isRuled(word, letter, rules)) return false;
    if (last.isCluster && /\p{M}|\u0e33/u.test(last.text) && !RIGHT_TO_LEFT.test(last.text)) return gap < GAP.cell;
    if (drawsSpaces && gap > 0 && gap < GAP.spacedOut && isSpacedOut(word, letter, gap)) return true;
    // Within one object PDFium has told spaces from spaced-out letters.
    return (
      !glyph.space && (trustsSpaces && glyph.object === last.object ? gap < GAP.cell : gap < GAP.word && gap > -0.5)
    );
  }

  let last: Glyph | undefined;
  for (const glyph of withoutDoubles(glyphs)) {
    const { text, size, space } = glyph;
    const { start, end } = extentOf(glyph.box, angle);
    const letter = { text, start, end, y: turn(glyph.x, glyph.y, angle)[1], size };
    const word = words.at(-1);
    if (word && last && continues(word, letter, glyph, last)) {
      word.letters.push(letter);
      word.start = Math.min(word.start, start);
      word.end = Math.max(word.end, end);
    } else {
      const undrawn = drawsSpaces ? GAP.noSpace : glyph.object === last?.object ? GAP.maybeSpace : GAP.cell;
      const reach = space === "drawn" ? GAP.maybeSpace : undrawn;
      words.push({ start, end, y: letter.y, size, letters: [letter], order: words.length, space, reach });
    }
    last = glyph;
  }
  return words;
}

/** The letter stands no farther off than those of the word stand from each other. */
function isSpacedOut({ letters, size }: Word, letter: Letter, gap: number): boolean {
  const [first, second] = letters;
  if (!first || !second) return /^\p{L}{2}$/u.test(`${first?.text}${letter.text}`);
  const tracking = (second.start - first.end) / size;
  return tracking > 0.05 && gap < tracking + 0.12;
}

function isRuled(left: Span, right: Span, rules: Extent[]): boolean {
  const { y, size } = right;
  return rules.some(
    ({ start, end, top, bottom }) =>
      start > left.end - 1 && end < right.start + 1 && top < y - size / 2 && bottom > y - size / 10,
  );
}

/** Bold and shadows are faked by drawing a glyph again, a hair to the side. */
function withoutDoubles(glyphs: Glyph[]): Glyph[] {
  const seen = new Map<string, Glyph[]>();
  return glyphs.filter((glyph) => {
    const { text, x, y, size } = glyph;
    const reach = size * 0.12;
    const keyAt = (dx: number, dy: number): string =>
      `${text} ${Math.floor((x + dx) / 32)} ${Math.floor((y + dy) / 32)}`;
    const keys = new Set([keyAt(-reach, -reach), keyAt(-reach, reach), keyAt(reach, -reach), keyAt(reach, reach)]);
    for (const key of keys) {
      if (seen.get(key)?.some((other) => Math.abs(other.x - x) < reach && Math.abs(other.y - y) < reach)) return false;
    }
    const key = keyAt(0, 0);
    seen.set(key, [...(seen.get(key) ?? []), glyph]);
    return true;
  });
}

/** From the top down, each with its cells from the left. `rules` are the lines of tables. */
export function rowsOf(words: Word[], rules: Extent[]): Row[] {
  const rows: { y: number; size: number; words: Word[] }[] = [];
  for (const { y, size, words: run } of runsOf(words).sort((a, b) => a.y - b.y)) {
    const row = rows.at(-1);
    if (row && sharesLine(row, { y, size })) {
      row.words.push(...run);
      if (size > row.size) Object.assign(row, { y, size });
    } else {
      rows.push({ y, size, words: run });
    }
  }
  return rows.map(({ y, size, words }) => ({ y, size, cells: cellsOf(words, rules) }));
}

/** Words that follow on from each other stay on one line, though it slants or has a superscript. */
function runsOf(words: Word[]): { y: number; size: number; words: Word[] }[] {
  const runs: { y: number; size: number; words: Word[] }[] = [];
  for (const word of words) {
    const run = runs.at(-1);
    const last = run?.words.at(-1);
    const gap = last ? word.start - last.end : Infinity;
    if (
      run &&
      last &&
      word.order !== undefined &&
      Math.abs(gap) < run.size &&
      (sharesLine(last, word) || sharesLine(run, word))
    ) {
      run.words.push(word);
      if (word.size > run.size) Object.assign(run, { y: word.y, size: word.size });
    } else {
      runs.push({ y: word.y, size: word.size, words: [word] });
    }
  }
  return runs;
}

function sharesLine(a: Pick<Span, "y" | "size">, b: Pick<Span, "y" | "size">): boolean {
  return Math.abs(a.y - b.y) <= Math.min(0.55 * Math.max(a.size, b.size), 0.9 * Math.min(a.size, b.size));
}

function cellsOf(words: Word[], rules: Extent[]): Cell[] {
  const cells: Cell[] = [];
  const isFilledIn = (blank: Word): boolean =>
    BLANK_TO_FILL.test(plainText(blank)) &&
    words.some(
      (word) => word !== blank && word.start < blank.end - word.size && word.end > blank.start + word.size / 2,
    );
  for (const word of words.filter((each) => !isFilledIn(each)).sort((a, b) => a.start - b.start)) {
    const cell = cells.at(-1);
    if (cell && !startsCell(cell, word, rules)) {
      cell.words.push(word);
      cell.end = Math.max(cell.end, word.end);
    } else {
      cells.push({ start: word.start, end: word.end, y: word.y, size: word.size, words: [word], text: "" });
    }
  }
  const direction = isRightToLeft(words) ? "rtl" : "ltr";
  const trustsSpaces = !words.some((word) => RIGHT_TO_LEFT.test(plainText(word)));
  for (const cell of cells) cell.text = textOf(cell.words, direction, trustsSpaces);
  return cells;
}

function startsCell(cell: Cell, word: Word, rules: Extent[]): boolean {
  const last = cell.words.at(-1) ?? word;
  const gap = (word.start - cell.end) / Math.max(last.size, word.size);
  if (last.order === undefined && word.order === undefined) return true;
  if (gap < GAP.ruled) return false;
  if (isRuled(cell, word, rules)) return true;
  const areFigures = /\d$/.test(plainText(last)) && /^[-−(]?\d/.test(plainText(word));
  if (areFigures && word.space !== "drawn" && gap > GAP.noSpace) return true;
  const step = (word.order ?? Number.NaN) - (last.order ?? Number.NaN);
  return gap > ((step === 1 && word.reach) || (step === -1 && last.reach) || GAP.cell);
}

export function isRightToLeft(words: Word[]): boolean {
  let balance = 0;
  for (const { letters } of words) {
    for (const { text } of letters) balance += RIGHT_TO_LEFT.test(text) ? 1 : /\p{L}/u.test(text) ? -1 : 0;
  }
  return balance > 0;
}

function plainText({ letters }: Word): string {
  return letters.map(({ text }) => text).join("");
}

function textOf(words: Word[], direction: "ltr" | "rtl", trustsSpaces: boolean): string {
  const hasRightToLeft = words.some((word) => word.order !== undefined && RIGHT_TO_LEFT.test(plainText(word)));
  const pieces: string[] = [];
  let [base, end]: [Word | undefined, number] = [undefined, 0];
  for (const word of words) {
    const gap = base ? (word.start - end) / Math.max(base.size, word.size) : 0;
    const isSpaced = trustsSpaces && (word.space === "drawn" || (word.space && gap > 0.08));
    const isValue = word.order === undefined || base?.order === undefined;
    const isApart = base && (gap > GAP.word || gap < -0.6 || isSpaced || isValue);
    if (isApart) pieces.push(" ");
    const script = base && !isApart ? asScript(word, base) : undefined;
    pieces.push(...(script ? [script] : hasRightToLeft ? fromTheLeft(word) : withAccents(word.letters)));
    if (!script) base = word;
    end = Math.max(word === words[0] ? -Infinity : end, word.end);
  }
  return (
    hasRightToLeft ? inLogicalOrder(pieces, isRightToLeft(words) ? "rtl" : direction) : pieces.join("")
  ).normalize();
}

/** So that 10² and a footnote's mark after an amount are not read as more digits. */
function asScript(word: Word, base: Word): string | undefined {
  const rise = (base.y - word.y) / base.size;
  const isSmaller = word.size < base.size * 0.9;
  const script = rise > (isSmaller ? 0.15 : 0.25) ? "superscript" : rise < -0.1 && isSmaller ? "subscript" : undefined;
  const text = plainText(word);
  if (!script || word.size > base.size * 1.05 || !/^[+\-−=(),]*\d[\d+\-−=(),]*$/.test(text)) return undefined;
  return scripted(text, script);
}

function withAccents(letters: Letter[]): string[] {
  const texts = letters.map(({ text }) => text);
  for (const [index, { text, start, end }] of letters.entries()) {
    const mark = ACCENTS.get(text);
    if (!mark) continue;
    const middle = (start + end) / 2;
    const under = [index + 1, index - 1].find((at) => {
      const letter = letters[at];
      return letter && /\p{L}/u.test(letter.text) && letter.start < middle && middle < letter.end;
    });
    if (under === undefined) continue;
    texts[under] = `${texts[under]?.replace("ı", "i")}${mark}`;
    texts[index] = "";
  }
  return texts;
}

function fromTheLeft({ letters }: Word): string[] {
  return letters.toSorted((a, b) => a.start + a.end - b.start - b.end).map(({ text }) => text);
}

/** The reordering that put the letters on the page also takes them back. */
function inLogicalOrder(pieces: string[], direction: "ltr" | "rtl"): string {
  const drawn = pieces.map((piece) => piece[0]).join("");
  // Digits that follow Arabic, and so stand to its left, were ordered as Arabic digits are.
  const line = drawn.replace(/(?<![A-Za-z][ \d]{0,30})\d(?=\P{L}{0,60}\p{sc=Arabic})/gu, "٠");
  const order = bidi.getReorderedIndices(line, bidi.getEmbeddingLevels(line, direction));
  const text = order.map((index) => pieces[index]).join("");
  // Writers disagree on whether a mirrored bracket is stored by its shape or its meaning, so its place decides.
  let depth = 0;
  return text.replace(/[()[\]]/g, (bracket, at: number) => {
    const [opening = "", closing = ""] = "()".includes(bracket) ? "()" : "[]";
    const opens =
      /\S/.test(text[at + 1] ?? "") &&
      (/^\s?$/.test(text[at - 1] ?? "") || (depth === 0 && /[\p{L}\d]/u.test(text[at + 1] ?? "")));
    depth = Math.max(0, depth + (opens ? 1 : -1));
    return opens ? opening : closing;
  });
}
