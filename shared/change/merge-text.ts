import { diffArrays } from "diff";
import type { Sides } from "./merge-value.ts";
import { applyStrokes, replacing, type Stroke, transform } from "./strokes.ts";

/** The settings that hold running text, in which two people's edits can both be kept. */
export const PROSE_KEYS: ReadonlySet<string> = new Set([
  "goal",
  "system_prompt",
  "human_message",
  "script_code",
  "description",
  "text",
]);

/** Bounds the work on a wholesale rewrite, which then counts as one edit. A time limit would differ by machine. */
const MOST_EDITS = 1000;

/** Scripts without case are left out, as many of them put no space between words. */
const LETTER = /[\p{Cased}\p{N}]/u;

/** The tokens of the base from `start` up to `end` become `inserted`. */
interface Hunk {
  start: number;
  end: number;
  inserted: string;
}

/** An absent text is an empty one. */
export function asTexts({ base = "", mine = "", theirs = "" }: Sides<unknown>): Sides<string> | undefined {
  const allText = typeof base === "string" && typeof mine === "string" && typeof theirs === "string";
  return allText ? { base, mine, theirs } : undefined;
}

/**
 * Merges by character and never fails: what either side typed stays, and what either deleted goes. It is for when the
 * strokes of their side are not known. `typed` are those of mine, if they are.
 */
export function mergeTyping(texts: Sides<string>, typed?: Stroke[]): string {
  const mine = typed ?? guessStrokes(texts.base, texts.mine).map(carryingOn);
  // The same correction made twice counts once. The same letter typed twice is the start of two different words.
  if (!typed && texts.mine === texts.theirs && mine.some((stroke) => "remove" in stroke)) return texts.mine;
  return applyStrokes(texts.theirs, transform(mine, guessStrokes(texts.base, texts.theirs))[0]);
}

/** An edit that does not say how it was typed most likely carries on from the one before it. */
function carryingOn(stroke: Stroke): Stroke {
  return "insert" in stroke ? { ...stroke, lean: "left" } : stroke;
}

/** Strokes that lead from one text to another. They run from the end, so that none moves the place of the next. */
export function guessStrokes(before: string, after: string): Stroke[] {
  const base = [...before];
  let [position, offset] = [0, 0];
  const placed = wholeWords(base, hunksBetween(base, [...after])).map(({ start, end, inserted }) => {
    offset += base.slice(position, start).join("").length;
    position = start;
    // Inserting first keeps what someone adds at the end of a replaced word at its end.
    const length = base.slice(start, end).join("").length;
    return [...replacing(offset, 0, inserted), ...replacing(offset + inserted.length, length, "")];
  });
  return placed.reverse().flat();
}

/** A word that both lost and gained letters was replaced: any that the old and the new one share are a coincidence. */
function wholeWords(base: string[], hunks: Hunk[]): Hunk[] {
  const words: { start: number; end: number; hunks: Hunk[] }[] = [];
  for (const hunk of hunks) {
    let { start, end } = hunk;
    while (LETTER.test(base[start - 1] ?? "")) start--;
    while (LETTER.test(base[end] ?? "")) end++;
    const open = (words.at(-1)?.end ?? -1) >= start ? words.pop() : undefined;
    words.push({ start: open?.start ?? start, end, hunks: [...(open?.hunks ?? []), hunk] });
  }
  return words.flatMap(({ start, end, hunks: within }) => {
    if (within.every((hunk) => hunk.start === hunk.end) || within.every((hunk) => hunk.inserted === "")) return within;
    const shifted = within.map((hunk) => ({ ...hunk, start: hunk.start - start, end: hunk.end - start }));
    return { start, end, inserted: weave(base.slice(start, end), shifted) };
  });
}

/** Merges by line. Where both sides changed the same lines, `winner`'s are kept and `clashed` says so. */
export function mergeLines(texts: Sides<string>, winner: "mine" | "theirs"): { text: string; clashed: boolean } {
  const base = linesOf(texts.base);
  const winning = hunksBetween(base, linesOf(texts[winner]));
  const others = hunksBetween(base, linesOf(texts[winner === "mine" ? "theirs" : "mine"])).filter(
    (hunk) => !winning.some((rival) => sameSpan(hunk, rival) && hunk.inserted === rival.inserted),
  );
  const clear = others.filter((hunk) => !winning.some((rival) => overlap(hunk, rival)));
  return { text: weave(base, [...winning, ...clear]).slice(0, -1), clashed: clear.length < others.length };
}

/** Every line gets its line break, the last too, so that adding a line does not count as changing the one above. */
function linesOf(text: string): string[] {
  return text === "" ? [] : text.split("\n").map((line) => `${line}\n`);
}

function sameSpan(a: Hunk, b: Hunk): boolean {
  return a.start === b.start && a.end === b.end;
}

function overlap(a: Hunk, b: Hunk): boolean {
  return sameSpan(a, b) || (a.start < b.end && b.start < a.end);
}

/** How many tokens the two share at the start, and how many more at the end. */
function commonEnds(base: string[], edited: string[]): [head: number, tail: number] {
  const shorter = Math.min(base.length, edited.length);
  let [head, tail] = [0, 0];
  while (head < shorter && base[head] === edited[head]) head++;
  while (tail < shorter && base.at(-1 - tail) === edited.at(-1 - tail)) tail++;
  if (head + tail <= shorter) return [head, tail];
  // The edit could lie in several places. From "one two three" to "one three", "two " is likelier than "wo t".
  const wordStart = base.slice(0, head).findLastIndex((token) => /\s/.test(token)) + 1;
  const start = wordStart + tail >= shorter ? wordStart : head;
  return [start, shorter - start];
}

function hunksBetween(base: string[], edited: string[]): Hunk[] {
  const [head, tail] = commonEnds(base, edited);
  const [old, next] = [base.slice(head, base.length - tail), edited.slice(head, edited.length - tail)];
  const runs = diffArrays(old, next, { maxEditLength: MOST_EDITS });
  if (!runs) return [{ start: head, end: head + old.length, inserted: next.join("") }];
  const hunks: Hunk[] = [];
  let position = head;
  for (const { added, removed, value } of runs) {
    const start = position;
    if (!added) position += value.length;
    if (!added && !removed) continue;
    const open = hunks.at(-1)?.end === start ? hunks.pop() : undefined;
    const inserted = (open?.inserted ?? "") + (added ? value.join("") : "");
    hunks.push({ start: open?.start ?? start, end: position, inserted });
  }
  return hunks;
}

function weave(base: string[], hunks: Hunk[]): string {
  let [text, position] = ["", 0];
  for (const { start, end, inserted } of hunks.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    text += base.slice(position, start).join("") + inserted;
    position = Math.max(position, end);
  }
  return text + base.slice(position).join("");
}
