import { isRecord, keysOf, own, sameJson } from "../json.ts";
import { guessStrokes, PROSE_KEYS } from "./merge-text.ts";
import type { Address, Patch, PatchOperation, SetOperation } from "./patch.ts";
import { applyStrokes, replacing, type TextChange, transform } from "./strokes.ts";

// A `set` that someone typed carries its strokes. They count only where they lead from its `before` to its `after`, and
// two are transformed only when they start from the same text. Anything else is left to `mergeTyping`.

/** Bounds the work of transforming one operation. */
const MOST_STROKES = 1000;

/** A change to one text of the draft: a setting, or the string at `path` within it. */
export interface Typing extends TextChange {
  at: Address;
  key: string;
  path: string[];
}

export function typingOf(operation: PatchOperation): Typing | undefined {
  if (operation.op !== "set" || !operation.typed) return undefined;
  const { at, key, typed } = operation;
  const [before, after] = [textAt(operation.before, typed.path), textAt(operation.after, typed.path)];
  if (before === undefined || after === undefined || typed.strokes.length > MOST_STROKES) return undefined;
  return applyStrokes(before, typed.strokes) === after ? { at, key, ...typed, before, after } : undefined;
}

/** Every change that a patch makes to a text. Where running text was not typed, its strokes are guessed. */
export function typingsIn(patch: Patch): Typing[] {
  return patch.flatMap((operation) => {
    const typing = typingOf(operation);
    if (typing || operation.op !== "set" || !PROSE_KEYS.has(operation.key)) return typing ?? [];
    const [before, after] = [textAt(operation.before, []), textAt(operation.after, [])];
    if (before === undefined || after === undefined) return [];
    return { at: operation.at, key: operation.key, path: [], before, after, strokes: guessStrokes(before, after) };
  });
}

/** Gives the strokes that a box reported to the operation that they led to. */
export function markTyping(patch: Patch, change: TextChange): Patch {
  return patch.map((operation) => {
    if (operation.op !== "set" || operation.key === "id") return operation;
    // A box may show a default where nothing is set. All that it now holds is then new.
    if (operation.before === undefined && change.before !== "" && operation.after === change.after) {
      return { ...operation, typed: { path: [], strokes: replacing(0, 0, change.after) } };
    }
    const path = pathTo(change, operation.before, operation.after);
    return path ? { ...operation, typed: { path, strokes: change.strokes } } : operation;
  });
}

/**
 * Gives `outcome`, which is what `cause` came to, the strokes that still hold. A word that was retyped as it stood is
 * kept too, since others must not take its letters for the old ones.
 */
export function carryTyping(cause: Patch, outcome: Patch): Patch {
  const typed = cause.filter((operation): operation is SetOperation => typingOf(operation) !== undefined);
  const marked = outcome.map((operation) => {
    if (operation.op !== "set") return operation;
    const source = typed.find((other) => sameSetting(other, operation) && sameJson(other.before, operation.before));
    return source && sameJson(source.after, operation.after) ? source : operation;
  });
  return [...typed.filter(({ before, after }) => sameJson(before, after)), ...marked];
}

/**
 * Makes patches, which follow one another, follow `typings` too. Gives those as well, as they apply after the patches.
 * A patch that they do not touch keeps its identity.
 */
export function rebasePatches(patches: Patch[], typings: Typing[]): { patches: Patch[]; typings: Typing[] } {
  const passing = [...typings];
  function rebase(operation: PatchOperation): PatchOperation {
    if (operation.op !== "set" || !operation.typed) return operation;
    const { path } = operation.typed;
    const index = passing.findIndex((other) => sameSetting(other, operation) && sameJson(other.path, path));
    const theirs = passing[index];
    const mine = theirs && theirs.before === textAt(operation.before, path) && typingOf(operation);
    if (!theirs || !mine) return operation;
    const [strokes, passed] = transform(mine.strokes, theirs.strokes);
    const merged = applyStrokes(theirs.after, strokes);
    passing[index] = { ...theirs, before: mine.after, after: merged, strokes: passed };
    return {
      ...operation,
      before: withText(operation.before, path, theirs.after),
      after: withText(operation.after, path, merged),
      typed: { path, strokes },
    };
  }
  const rebased = patches.map((patch) => {
    const operations = patch.map(rebase);
    return operations.every((operation, index) => operation === patch[index]) ? patch : operations;
  });
  return { patches: rebased, typings: passing };
}

function sameSetting(a: Pick<Typing, "at" | "key">, b: Pick<Typing, "at" | "key">): boolean {
  return a.key === b.key && sameJson(a.at, b.at);
}

function holdsValues(value: unknown): value is object {
  return Array.isArray(value) || isRecord(value);
}

/** An absent text is an empty one. */
function textAt(value: unknown, [step, ...rest]: string[]): string | undefined {
  if (step !== undefined) return holdsValues(value) ? textAt(own(value, step), rest) : undefined;
  return value === undefined ? "" : typeof value === "string" ? value : undefined;
}

function withText(value: unknown, [step, ...rest]: string[], text: string): unknown {
  if (step === undefined) return value === undefined && text === "" ? undefined : text;
  if (Array.isArray(value))
    return value.map((item, index) => (`${index}` === step ? withText(item, rest, text) : item));
  return isRecord(value) ? { ...value, [step]: withText(own(value, step), rest, text) } : value;
}

function pathTo(change: TextChange, before: unknown, after: unknown): string[] | undefined {
  if (!holdsValues(before) || !holdsValues(after)) {
    const isIt = before !== after && textAt(before, []) === change.before && textAt(after, []) === change.after;
    return isIt ? [] : undefined;
  }
  for (const key of keysOf(before, after)) {
    const rest = pathTo(change, own(before, key), own(after, key));
    if (rest) return [key, ...rest];
  }
  return undefined;
}
