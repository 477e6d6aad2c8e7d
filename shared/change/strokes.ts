import { z } from "zod";

/** The side on which an insertion touches what its author was typing, and so the side that it must stay with. */
const leanSchema = z.enum(["left", "right"]);
export type Lean = z.output<typeof leanSchema>;

const insertionSchema = z.object({ at: z.int().min(0), insert: z.string(), lean: leanSchema.optional() });
const removalSchema = z.object({ at: z.int().min(0), remove: z.int().min(1) });
type Insertion = z.output<typeof insertionSchema>;
type Removal = z.output<typeof removalSchema>;

/** One change to a text, placed in UTF-16 units in the text as the stroke before left it. */
export const strokeSchema = z.union([insertionSchema, removalSchema]);
export type Stroke = z.output<typeof strokeSchema>;

/** Two texts cannot tell which of two like letters was typed, or where. The strokes between them do. */
export interface TextChange {
  before: string;
  after: string;
  strokes: Stroke[];
}

export function applyStrokes(text: string, strokes: Stroke[]): string {
  return strokes.reduce(applyStroke, text);
}

/** The strokes that put `insert` in the place of `length` units. */
export function replacing(at: number, length: number, insert: string): Stroke[] {
  return [...(length > 0 ? [{ at, remove: length }] : []), ...(insert === "" ? [] : [{ at, insert }])];
}

export function invertStrokes(before: string, strokes: Stroke[]): Stroke[] {
  let text = before;
  const inverses = strokes.flatMap((stroke) => {
    const { at } = stroke;
    const inverse =
      "insert" in stroke
        ? replacing(at, stroke.insert.length, "")
        : replacing(at, 0, text.slice(at, at + stroke.remove));
    text = applyStroke(text, stroke);
    return inverse;
  });
  return inverses.reverse();
}

/** One list after the other. A word with its corrections becomes one insertion, and a held Backspace one removal. */
export function joinStrokes(first: Stroke[], second: Stroke[]): Stroke[] {
  const strokes = [...first];
  for (const next of second) {
    const last = strokes.at(-1);
    const fused = last && fuse(last, next);
    if (fused) strokes.splice(-1, 1, ...fused);
    else strokes.push(next);
  }
  return strokes;
}

/**
 * Operational transformation. Given two lists made on one text, gives each as it applies after the other; both ways
 * lead to the same text. What either side typed stays, and what either removed goes.
 */
export function transform(mine: Stroke[], theirs: Stroke[]): [mine: Stroke[], theirs: Stroke[]] {
  const moved: Stroke[] = [];
  let others = theirs;
  for (const stroke of mine) {
    let pieces = [stroke];
    others = others.flatMap((other) => {
      const [only] = pieces;
      const [ours, passed] = only && pieces.length === 1 ? cross(only, other) : transform(pieces, [other]);
      pieces = ours;
      return passed;
    });
    moved.push(...pieces);
  }
  return [moved, others];
}

/** Where a place in a text is after a stroke. `lean` is that of whatever would be typed there. */
export function movePlace(place: number, stroke: Stroke, lean?: Lean): number {
  if ("remove" in stroke) return place - Math.min(Math.max(place - stroke.at, 0), stroke.remove);
  const staysAhead = place < stroke.at || (place === stroke.at && rankOf(lean) <= rankOf(stroke.lean));
  return staysAhead ? place : place + stroke.insert.length;
}

function applyStroke(text: string, stroke: Stroke): string {
  const head = text.slice(0, stroke.at);
  return "insert" in stroke
    ? head + stroke.insert + text.slice(stroke.at)
    : head + text.slice(stroke.at + stroke.remove);
}

function fuse(last: Stroke, next: Stroke): Stroke[] | undefined {
  const offset = next.at - last.at;
  if ("remove" in last) {
    const touches = "remove" in next && offset <= 0 && offset + next.remove >= 0;
    return touches ? [{ at: next.at, remove: last.remove + next.remove }] : undefined;
  }
  if (offset < 0 || offset + ("remove" in next ? next.remove : 0) > last.insert.length) return undefined;
  const insert = applyStroke(last.insert, { ...next, at: offset });
  return insert === "" ? [] : [{ ...last, insert }];
}

/** The order of insertions at one place. It is what keeps a newcomer out of a run that is still growing. */
function rankOf(lean: Lean | undefined): number {
  return lean === "left" ? 0 : lean === "right" ? 2 : 1;
}

function cross(mine: Stroke, theirs: Stroke): [Stroke[], Stroke[]] {
  if ("remove" in mine) {
    if ("remove" in theirs) return [remainder(mine, theirs), remainder(theirs, mine)];
    return [around(mine, theirs), [{ ...theirs, at: movePlace(theirs.at, mine) }]];
  }
  if ("remove" in theirs) return [[{ ...mine, at: movePlace(mine.at, theirs) }], around(theirs, mine)];
  const isAhead = mine.at < theirs.at || (mine.at === theirs.at && rankOf(mine.lean) < rankOf(theirs.lean));
  return isAhead
    ? [[mine], [{ ...theirs, at: theirs.at + mine.insert.length }]]
    : [[{ ...mine, at: mine.at + theirs.insert.length }], [theirs]];
}

function remainder({ at, remove }: Removal, done: Removal): Stroke[] {
  const start = movePlace(at, done);
  return replacing(start, movePlace(at + remove, done) - start, "");
}

function around({ at, remove }: Removal, typed: Insertion): Stroke[] {
  const ahead = Math.min(Math.max(typed.at - at, 0), remove);
  return [...replacing(at, ahead, ""), ...replacing(at + typed.insert.length, remove - ahead, "")];
}
