import type { AppDefinition } from "../app/definition.ts";
import { retouchedStages } from "../app/retouch.ts";
import { keysOf, own, sameJson } from "../json.ts";
import { link } from "./links.ts";
import { byUid, isPartList, type Part, type PartList, partsIn } from "./parts.ts";
import type { Address, Patch } from "./patch.ts";

/** The patch that turns `before` into `after`. Empty when they are the same. */
export function patchBetween(before: AppDefinition, after: AppDefinition): Patch {
  if (before === after) return [];
  const stages = retouchedStages(before, after);
  if (!stages) return patchOfLinked(link(before), link(after));
  // Linking copies every stage, and what a retouch changes holds no link.
  const old = before.stages.filter((stage, index) => stage !== after.stages[index]);
  return compare([], { ...before, stages: old }, { ...after, stages });
}

export function patchOfLinked(before: AppDefinition, after: AppDefinition): Patch {
  return compare([], before, after);
}

function compare(at: Address, old: object, next: object): Patch {
  return keysOf(old, next).flatMap((key): Patch => {
    if (isPartList(key)) return compareLists(at, key, partsIn(old, key), partsIn(next, key));
    const [before, after] = [own(old, key), own(next, key)];
    return sameJson(before, after) ? [] : [{ op: "set", at, key, before, after }];
  });
}

/** Removals come first and additions last, so that in either direction an id is free again before it is reused. */
function compareLists(at: Address, list: PartList, old: Part[], next: Part[]): Patch {
  const [oldByUid, nextByUid] = [byUid(old), byUid(next)];
  const missingFrom = (other: Map<string, Part>, parts: Part[], op: "add" | "remove"): Patch =>
    parts.flatMap((part, index) =>
      other.has(part.uid) ? [] : [{ op, at, list, part: { ...part }, follows: parts[index - 1]?.uid ?? null }],
    );
  const before = [...oldByUid.keys()].filter((uid) => nextByUid.has(uid));
  const after = [...nextByUid.keys()].filter((uid) => oldByUid.has(uid));
  const order: Patch = sameJson(before, after) ? [] : [{ op: "order", at, list, before, after }];
  const changes = next.flatMap((part) => {
    const earlier = oldByUid.get(part.uid);
    return earlier && !sameJson(earlier, part) ? compare([...at, { list, uid: part.uid }], earlier, part) : [];
  });
  return [
    ...missingFrom(nextByUid, old, "remove").reverse(),
    ...order,
    ...changes,
    ...missingFrom(oldByUid, next, "add"),
  ];
}
