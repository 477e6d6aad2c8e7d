import type { AppDefinition } from "../app/definition.ts";
import { parseFrom } from "../app/stage.ts";
import { isError, validate } from "../app/validate.ts";
import { structuralDamage } from "../app/validation/identity.ts";
import { sameJson } from "../json.ts";
import { applyPatch, trailOf } from "./apply-patch.ts";
import { type TracedChange, traceChanges } from "./diff.ts";
import { mergeBefore } from "./merge.ts";
import { fewestOf, spotOf } from "./merge-valid.ts";
import type { Trail } from "./merge-value.ts";
import { type Ids, idsOf, isPart, namedPartsOf } from "./parts.ts";
import { patchOfLinked } from "./patch-between.ts";
import { valueAt } from "./subject.ts";
import { linkWithIds, withIds } from "./with-ids.ts";

export interface Offer {
  before: AppDefinition;
  after: AppDefinition;
}

/** Changes, by their paths. */
type Chosen = ReadonlySet<string>;

/** `before` with the chosen changes and no other, or undefined if they need one that is not chosen. */
export function withChosen(offer: Offer, chosen: Chosen): AppDefinition | undefined {
  const changes = traceChanges(offer.before, offer.after);
  const left = changes.filter(({ path }) => !chosen.has(path));
  if (left.length === 0) return offer.after;
  if (left.length === changes.length) return offer.before;
  const result = without(offer, left);
  if (!result) return undefined;
  const errors = validate(result).filter(isError).map(spotOf);
  if (errors.length === 0) return result;
  const known = new Set([offer.before, offer.after].flatMap((side) => validate(side).filter(isError).map(spotOf)));
  return errors.every((spot) => known.has(spot)) ? result : undefined;
}

/** `chosen` with what it needs (`add`), or without what needs more than it has (`drop`): as few as will do. */
export function completeChoice(offer: Offer, chosen: Chosen, way: "add" | "drop"): Promise<Chosen> {
  const paths = traceChanges(offer.before, offer.after).map(({ path }) => path);
  return flipFewest(paths, chosen, way, (paths) => withChosen(offer, paths) !== undefined);
}

async function flipFewest(
  paths: string[],
  chosen: Chosen,
  way: "add" | "drop",
  holds: (chosen: Chosen) => boolean,
): Promise<Chosen> {
  const candidates = [...new Set(paths)].filter((path) => chosen.has(path) === (way === "drop"));
  const flipping = (flipped: string[]): Chosen =>
    new Set(paths.filter((path) => chosen.has(path) !== flipped.includes(path)));
  const found = flipping(await fewestOf(candidates, [], async (flipped) => holds(flipping(flipped))));
  // The search takes it that more is never worse, which is not always so. All and none always hold.
  return holds(found) ? found : flipping(candidates);
}

/** Which of an offer's changes `merged` holds as they were offered. */
export function sortOut(offer: Offer, merged: AppDefinition): Record<"taken" | "left", TracedChange[]> {
  const withAll = mergeBefore(
    { choose: () => "theirs", decide: (_clash, _trail, { theirs }) => theirs, refuseEdit() {}, openClashes: () => [] },
    { base: offer.before, mine: merged, theirs: offer.after },
  );
  const lacking = traceChanges(merged, withAll).filter(({ kind }) => kind !== "reordered");
  const isLeft = ({ kind, trail }: TracedChange): boolean =>
    kind === "reordered"
      ? !isInSameOrder(trail, offer, merged)
      : lacking.some((other) => isWithin(trail, other.trail) || isWithin(other.trail, trail));
  const changes = traceChanges(offer.before, offer.after);
  return { taken: changes.filter((change) => !isLeft(change)), left: changes.filter(isLeft) };
}

/** `before` with as much of the offer as `merged` holds. It is sound in structure, though it may not be valid. */
export async function takenPart(offer: Offer, merged: AppDefinition): Promise<AppDefinition> {
  const { taken, left } = sortOut(offer, merged);
  if (left.length === 0) return offer.after;
  const changes = [...taken, ...left];
  const keeping = (chosen: Chosen): AppDefinition | undefined =>
    chosen.size === 0
      ? offer.before
      : without(
          offer,
          changes.filter(({ path }) => !chosen.has(path)),
        );
  const paths = changes.map(({ path }) => path);
  const held = new Set(paths.filter((path) => !left.some((change) => change.path === path)));
  return keeping(await flipFewest(paths, held, "drop", (chosen) => keeping(chosen) !== undefined)) ?? offer.before;
}

export function isWithin(trail: Trail, outer: Trail): boolean {
  return outer.every((step, index) => step === trail[index]);
}

/** Two orders never clash, so a merge can drop one without a word. */
function isInSameOrder(list: Trail, { before, after }: Offer, merged: AppDefinition): boolean {
  const [old = [], offered = [], held = []] = [before, after, merged].map((side) =>
    [valueAt(side, list)]
      .flat()
      .filter(isPart)
      .map(({ uid }) => uid),
  );
  const isShared = (uid: string): boolean => [old, offered, held].every((uids) => uids.includes(uid));
  return sameJson(offered.filter(isShared), held.filter(isShared));
}

/** `after` with these changes undone. Undefined if that would undo more, or less: an edge goes with its source. */
function without({ before, after }: Offer, left: TracedChange[]): AppDefinition | undefined {
  const undone = new Set(left.map(({ trail }) => keyOf(trail)));
  const ids = idsWithout({ before, after }, undone);
  const renamed = withIds(after, ids);
  if (structuralDamage(renamed).length > 0) return undefined;
  const undo = patchOfLinked(linkWithIds(after, ids), linkWithIds(before, ids));
  const result = applyPatch(
    renamed,
    undo.filter((operation) => undone.has(keyOf(trailOf(operation)))),
  );
  if (!result.ok) return undefined;
  const kept = new Set(traceChanges(before, after).map(({ trail }) => keyOf(trail)));
  const isExact =
    traceChanges(before, result.value).every(({ trail }) => kept.has(keyOf(trail)) && !undone.has(keyOf(trail))) &&
    traceChanges(result.value, after).every(({ trail }) => undone.has(keyOf(trail)));
  return isExact ? result.value : undefined;
}

/** A port that is named after its source has its old name again when the source has, or is the old source again. */
function idsWithout({ before, after }: Offer, undone: ReadonlySet<string>): Ids {
  const old = idsOf(before);
  const parts = namedPartsOf(after);
  const isUndone = (trail: Trail, key: string): boolean => undone.has(keyOf([...trail, key]));
  const givenUp = new Set(parts.filter(({ trail }) => isUndone(trail, "id")).map(({ id }) => id));
  const isNamedAfterSource = (trail: Trail): boolean =>
    [before, after].every((side) => {
      const from = valueAt(side, [...trail, "from"]);
      return typeof from === "string" && parseFrom(from).output === valueAt(side, [...trail, "id"]);
    });
  return new Map(
    parts.map(({ uid, id, trail }) => {
      const goesBack =
        isUndone(trail, "id") || ((givenUp.has(id) || isUndone(trail, "from")) && isNamedAfterSource(trail));
      return [uid, goesBack ? (old.get(uid) ?? id) : id];
    }),
  );
}

function keyOf(trail: Trail): string {
  return trail.join("/");
}
