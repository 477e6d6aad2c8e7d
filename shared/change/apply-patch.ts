import type { AppDefinition } from "../app/definition.ts";
import { deriveId } from "../app/ids.ts";
import { structuralDamage } from "../app/validation/identity.ts";
import { isRecord, own, sameJson } from "../json.ts";
import { type Issue, ok, type Result, refused } from "../result.ts";
import { checkShape } from "./check-shape.ts";
import { link, unlink } from "./links.ts";
import { asTexts, mergeTyping, PROSE_KEYS } from "./merge-text.ts";
import { itemKey, mergeValue, POSITION_KEYS } from "./merge-value.ts";
import { byUid, isPartList, type Part, partAt, partsIn } from "./parts.ts";
import type { Patch, PatchOperation, SetOperation } from "./patch.ts";
import { patchBetween } from "./patch-between.ts";
import { placeOf } from "./subject.ts";
import { typingOf } from "./typing.ts";
import { reuse } from "./update.ts";

/**
 * Applies a patch to the App that it was made for, or to one that others have edited since. The outcome is always sound:
 * a patch that would damage the graph is refused whole. What the patch does not touch keeps its identity.
 */
export function applyPatch(
  definition: AppDefinition,
  patch: Patch,
  onConflict: OnConflict = "overwrite",
): Result<AppDefinition> {
  if (patch.length === 0) return ok(definition);
  const harmless = patch.every(isHarmless);
  const linked = harmless ? definition : link(definition);
  if (patch.every(({ op, at }) => op !== "remove" && !partAt(linked, at))) {
    return refused({ path: "", message: "Someone else has removed what you were editing." });
  }
  if (isRenamedTwice(patch, linked)) {
    // Two people typing in one name both keep their letters, and the id follows the first of them.
    const typed = patch.filter((operation) => operation.op === "set" && operation.typed && operation.key !== "id");
    if (typed.length > 0) return applyPatch(definition, typed, onConflict);
    return refused({ path: "", message: "Someone else renamed it first." });
  }
  if (!harmless && patch.some((operation) => renamesWhatIsGone(operation, linked))) {
    return refused({ path: "", message: "Someone else renamed or removed it first." });
  }
  const patched = patch.reduce<object>((app, operation) => applyOperation(app, operation, onConflict), linked);
  const shaped = checkShape(patched, linked);
  if (!shaped.ok) return shaped;
  const next = reuse(definition, harmless ? shaped.value : unlink(shaped.value, [], definition));
  const atStake = workAtStake(patch, definition, next);
  if (atStake) return refused({ path: "", message: atStake });
  const damage = harmless ? [] : structuralDamage(next);
  return damage.length > 0 ? refused(...damage) : ok(next);
}

/** Why a patch was refused, for the person who made it. */
export function reasonOf(issues: Issue[]): string {
  return issues.map(({ message }) => message).join(" ");
}

/** Typing and dragging cannot touch the graph, and come too often to link and check it each time. */
function isHarmless(operation: PatchOperation): boolean {
  return operation.op === "set" && (PROSE_KEYS.has(operation.key) || POSITION_KEYS.has(operation.key));
}

/** Settings whose items have no uid and are known by name, so that merging two renames of one would keep both. */
const NAMED_ITEMS: ReadonlySet<string> = new Set(["columns", "options", "schema"]);

function renamesWhatIsGone(operation: PatchOperation, linked: AppDefinition): boolean {
  if (operation.op !== "set" || !NAMED_ITEMS.has(operation.key)) return false;
  const part = partAt(linked, operation.at);
  return part !== undefined && replacesLostItem(operation.before, operation.after, own(part, operation.key));
}

function replacesLostItem(before: unknown, after: unknown, current: unknown): boolean {
  const [old, next, held] = [itemsByName(before), itemsByName(after), itemsByName(current)];
  const [gone, ...alsoGone] = [...old.keys()].filter((name) => !next.has(name));
  if (gone !== undefined && alsoGone.length === 0 && old.size === next.size && !held.has(gone)) return true;
  return [...old].some(([name, item]) => next.has(name) && replacesLostItem(item, next.get(name), held.get(name)));
}

function itemsByName(value: unknown): Map<string, unknown> {
  if (Array.isArray(value)) return new Map(value.map((item) => [itemKey(item), item]));
  return new Map(isRecord(value) ? Object.entries(value) : []);
}

function isRenamedTwice(patch: Patch, linked: AppDefinition): boolean {
  const sets = patch.filter((operation) => operation.op === "set");
  const renamedTwice = sets.some(({ at, key, before }) => {
    const part = key === "id" && partAt(linked, at);
    return part && own(part, key) !== before;
  });
  // Both renames rewrote the same references, and merging those texts would run the two new names together.
  return renamedTwice && sets.some(({ key }) => PROSE_KEYS.has(key));
}

/** What becomes of a value that someone else has changed too, and that cannot be merged. An undo yields. */
type OnConflict = "overwrite" | "yield";

/** An operation on a part that is gone does nothing. */
function applyOperation(owner: object, operation: PatchOperation, onConflict: OnConflict): object {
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

function changeList(parts: Part[], operation: Exclude<PatchOperation, SetOperation>): Part[] {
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

/** Marks an undo or a redo, which may take only what its author put there. */
export function sparing(patch: Patch): Patch {
  return patch.map((operation) =>
    operation.op === "remove" || operation.op === "set" ? { ...operation, spare: true } : operation,
  );
}

/** Why `patch` may not take the App from `before` to `after`: a marked removal would take someone's work with it. */
function workAtStake(patch: Patch, before: AppDefinition, after: AppDefinition): string | undefined {
  const removals = patch.flatMap((operation) => (operation.op === "remove" && operation.spare ? operation : []));
  const [first] = removals;
  if (!first) return undefined;
  const written = removals.find(({ at, list, part }) => {
    const current = partAt(link(before), [...at, { list, uid: part.uid }]);
    return current && holdsMore(current, part);
  });
  if (written) return `${nameOf(written, before)} stays, because someone else has edited it since.`;
  const intended = new Set(patch.map((operation) => trailOf(operation).join("/")));
  const dragged = patchBetween(before, after).find((operation) => !intended.has(trailOf(operation).join("/")));
  if (!dragged) return undefined;
  const { name } = placeOf(trailOf(dragged), [before]).subject;
  return `${nameOf(first, before)} stays, because someone else has connected it to ${name} since.`;
}

export function trailOf(operation: PatchOperation): string[] {
  const owner = operation.at.flatMap(({ list, uid }) => [list, uid]);
  if (operation.op === "set") return [...owner, operation.key];
  return operation.op === "order" ? [...owner, operation.list] : [...owner, operation.list, operation.part.uid];
}

function nameOf(operation: PatchOperation, definition: AppDefinition): string {
  const { subject, label } = placeOf(trailOf(operation), [definition]);
  if (subject.kind === "note") return "The note";
  return label === "" ? subject.name : `${label} of ${subject.name}`;
}

/** Moving a part, or emptying a setting of it, puts nothing into it. Nor does the suffix that made its id free. */
function holdsMore(current: object, known: object): boolean {
  return Object.entries(current).some(([key, value]) => {
    const held = own(known, key);
    if (isPartList(key)) {
      const knownParts = byUid(partsIn(known, key));
      return partsIn(current, key).some((part) => holdsMore(part, knownParts.get(part.uid) ?? {}));
    }
    if (key === "id") return stemOf(value) !== stemOf(held);
    return !(POSITION_KEYS.has(key) || isBlank(value) || sameJson(value, held));
  });
}

function stemOf(id: unknown): string {
  return String(id).replace(/(_\d+)+$/, "");
}

function isBlank(value: unknown): boolean {
  const isEmpty = (Array.isArray(value) || isRecord(value)) && Object.keys(value).length === 0;
  return isEmpty || value === "" || value === undefined;
}
