import { deriveId } from "../app/derive-id.ts";
import { asTexts, mergeTyping, PROSE_KEYS } from "./merge-text.ts";
import { mergeValue } from "./merge-value.ts";
import { byUid, type Part, partsIn } from "./parts.ts";
import type { Address, Operation, SetOperation } from "./patch.ts";
import { own, sameJson } from "./same-json.ts";
import { typingOf } from "./typing.ts";

/** What becomes of a value that someone else has changed too, and that cannot be merged. An undo yields. */
export type OnConflict = "overwrite" | "yield";

export function partAt(app: object, at: Address): object | undefined {
  return at.reduce<object | undefined>(
    (owner, { list, uid }) => owner && partsIn(owner, list).find((part) => part.uid === uid),
    app,
  );
}

/** An operation on a part that is gone does nothing. */
export function applyOperation(owner: object, operation: Operation, onConflict: OnConflict): object {
  const [step, ...at] = operation.at;
  if (step) {
    const parts = partsIn(owner, step.list).map((part) =>
      part.uid === step.uid ? applyOperation(part, { ...operation, at }, onConflict) : part,
    );
    return { ...owner, [step.list]: parts };
  }
  if (operation.op === "set") return set(owner, operation, onConflict);
  return { ...owner, [operation.list]: changeList(partsIn(owner, operation.list), operation) };
}

function set(owner: object, operation: SetOperation, onConflict: OnConflict): object {
  const { key, before, after } = operation;
  const sides = { base: before, mine: after, theirs: own(owner, key) };
  const value = mergeValue(sides, [key], (conflict, trail) => {
    const typing = typingOf(operation);
    const typed = typing && sameJson(typing.path, trail.slice(1)) ? typing.strokes : undefined;
    const texts = (typed || PROSE_KEYS.has(key)) && asTexts(conflict);
    if (texts) return mergeTyping(texts, typed);
    return onConflict === "overwrite" && !operation.spare ? conflict.mine : conflict.theirs;
  });
  return Object.fromEntries(Object.entries({ ...owner, [key]: value }).filter(([, held]) => held !== undefined));
}

function changeList(parts: Part[], operation: Exclude<Operation, SetOperation>): Part[] {
  switch (operation.op) {
    case "add":
      return add(parts, operation.part, operation.follows);
    case "remove":
      return parts.filter(({ uid }) => uid !== operation.part.uid);
    case "order":
      return reorder(parts, operation.after);
  }
}

function add(parts: Part[], part: Part, follows: string | null): Part[] {
  const namesake = part.id === undefined ? undefined : parts.find(({ id }) => id === part.id);
  const sameEdge = namesake && own(part, "from") !== undefined && own(namesake, "from") === own(part, "from");
  if (sameEdge || parts.some(({ uid }) => uid === part.uid)) return parts;
  const taken = parts.flatMap(({ id }) => id ?? []);
  const added = namesake?.id ? { ...part, id: deriveId(namesake.id, taken) } : part;
  const index = follows === null ? 0 : parts.findIndex(({ uid }) => uid === follows) + 1 || parts.length;
  return parts.toSpliced(index, 0, added);
}

/** The named parts swap places among themselves; any that were added since stay where they are. */
function reorder(parts: Part[], uids: string[]): Part[] {
  const present = byUid(parts);
  const named = new Set(uids);
  const queue = [...named].flatMap((uid) => present.get(uid) ?? []);
  return parts.map((part) => (named.has(part.uid) ? (queue.shift() ?? part) : part));
}
