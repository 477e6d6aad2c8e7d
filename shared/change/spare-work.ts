import type { AppDefinition } from "../app/definition.ts";
import { isRecord } from "../json.ts";
import { partAt } from "./apply-operation.ts";
import { link } from "./links.ts";
import { POSITION_KEYS } from "./merge-value.ts";
import { byUid, isPartList, partsIn } from "./parts.ts";
import type { Operation, Patch } from "./patch.ts";
import { patchBetween } from "./patch-between.ts";
import { own, sameJson } from "./same-json.ts";
import { placeOf } from "./subject.ts";

/** Marks an undo or a redo, which may take only what its author put there. */
export function sparing(patch: Patch): Patch {
  return patch.map((operation) =>
    operation.op === "remove" || operation.op === "set" ? { ...operation, spare: true } : operation,
  );
}

/** Why `patch` may not take the App from `before` to `after`: a marked removal would take someone's work with it. */
export function workAtStake(patch: Patch, before: AppDefinition, after: AppDefinition): string | undefined {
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

function trailOf(operation: Operation): string[] {
  const owner = operation.at.flatMap(({ list, uid }) => [list, uid]);
  if (operation.op === "set") return [...owner, operation.key];
  return operation.op === "order" ? [...owner, operation.list] : [...owner, operation.list, operation.part.uid];
}

function nameOf(operation: Operation, definition: AppDefinition): string {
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
