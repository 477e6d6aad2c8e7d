import type { AppDefinition } from "../app/definition.ts";
import { structuralDamage } from "../app/structural-damage.ts";
import { isRecord } from "../json.ts";
import { type Issue, ok, type Result, refused } from "../result.ts";
import { applyOperation, type OnConflict, partAt } from "./apply-operation.ts";
import { checkShape } from "./check-shape.ts";
import { link, unlink } from "./links.ts";
import { PROSE_KEYS } from "./merge-text.ts";
import { itemKey, POSITION_KEYS } from "./merge-value.ts";
import type { Operation, Patch } from "./patch.ts";
import { reuse } from "./reuse.ts";
import { own } from "./same-json.ts";
import { workAtStake } from "./spare-work.ts";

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
  const next = reuse(definition, harmless ? shaped.value : unlink(shaped.value));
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
function isHarmless(operation: Operation): boolean {
  return operation.op === "set" && (PROSE_KEYS.has(operation.key) || POSITION_KEYS.has(operation.key));
}

/** Settings whose items have no uid and are known by name, so that merging two renames of one would keep both. */
const NAMED_ITEMS: ReadonlySet<string> = new Set(["columns", "options", "schema"]);

function renamesWhatIsGone(operation: Operation, linked: AppDefinition): boolean {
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
