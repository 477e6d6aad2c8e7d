import type { AppDefinition } from "../app/definition.ts";
import type { Problem } from "../app/problem.ts";
import { sameJson } from "../json.ts";
import { applyPatch } from "./apply-patch.ts";
import type { Resolutions, Side } from "./clash.ts";
import { diffDefinitions } from "./diff.ts";
import { type ClashResolver, createResolver, type Merge, mergeBefore } from "./merge.ts";
import type { Sides } from "./merge-value.ts";
import type { Patch, PatchOperation } from "./patch.ts";
import { patchBetween } from "./patch-between.ts";
import { describeChange } from "./summarize.ts";

type FindErrors = (definition: AppDefinition) => Promise<Problem[]>;
type Test<T> = (candidate: T) => Promise<boolean>;

/**
 * A merge that is to be saved. Two sound edits can break an App together, as when one removes a field that the other
 * starts to use. Each such error is a clash too, and the side that loses it gives up the edits that cause it.
 * An error that neither side is free of is left in, since no choice would mend it.
 */
export async function mergeValid(
  sides: Sides<AppDefinition>,
  resolutions: Resolutions,
  findErrors: FindErrors,
): Promise<Merge> {
  const resolver = createResolver(resolutions, sides.mine);
  let definition = mergeBefore(resolver, sides);
  // Until the other clashes are settled, nobody knows which errors there will be.
  const errors = resolver.openClashes().length === 0 ? await findErrors(definition) : [];
  for (const error of errors) resolver.refuseEdit(error);
  if (resolver.openClashes().length === 0) {
    for (const error of errors) definition = await mend(definition, error, sides, resolver, findErrors);
  }
  return { definition, clashes: resolver.openClashes() };
}

async function mend(
  merged: AppDefinition,
  error: Problem,
  sides: Sides<AppDefinition>,
  resolver: ClashResolver,
  findErrors: FindErrors,
): Promise<AppDefinition> {
  const others = new Set((await findErrors(merged)).map(spotOf));
  if (!others.delete(spotOf(error))) return merged;
  const isMended: Test<AppDefinition> = async (candidate) =>
    (await findErrors(candidate)).every((left) => others.has(spotOf(left)));
  const mine = await stepTowards(sides.mine, merged, isMended);
  const theirs = await stepTowards(sides.theirs, merged, isMended);
  if (!mine && !theirs) return merged;
  const barred: Side | undefined = mine ? (theirs ? undefined : "theirs") : "mine";
  const winner = resolver.choose({
    path: error.path,
    message: `Merged, the App would not work. ${error.message}`,
    mine: costInWords(mine, merged),
    theirs: costInWords(theirs, merged),
    ...(barred && { barred }),
  });
  return { mine, theirs }[winner] ?? merged;
}

/** By uids, which stay the same when a mend takes a part out of its list. */
export function spotOf({ place: { field, stage, port, artifact, key } }: Problem): string {
  return [field, stage, port, artifact, key].join(".");
}

/** `merged`, made like `side` in as few settings as it takes. Undefined if even all of `side` would not do. */
async function stepTowards(
  side: AppDefinition,
  merged: AppDefinition,
  isMended: Test<AppDefinition>,
): Promise<AppDefinition | undefined> {
  if (!(await isMended(side))) return undefined;
  const patch = patchBetween(merged, side);
  const applied = (operations: Patch): AppDefinition | undefined =>
    operations.length === patch.length ? side : applyPart(merged, side, patch, new Set(operations));
  const suffices: Test<Patch> = async (operations) => {
    const candidate = applied(operations);
    return candidate !== undefined && isMended(candidate);
  };
  return applied(await fewestOf(patch, [], suffices));
}

/** Undefined if the chosen operations do more than they say: a patch drops an edge whose source is not there. */
function applyPart(
  merged: AppDefinition,
  side: AppDefinition,
  patch: Patch,
  chosen: ReadonlySet<PatchOperation>,
): AppDefinition | undefined {
  const result = applyPatch(
    merged,
    patch.filter((operation) => chosen.has(operation)),
  );
  if (!result.ok) return undefined;
  const left = new Set(patch.filter((operation) => !chosen.has(operation)).map(targetOf));
  const isExact = patchBetween(result.value, side).every(
    (operation) => operation.op === "order" || left.has(targetOf(operation)),
  );
  return isExact ? result.value : undefined;
}

function targetOf(operation: PatchOperation): string {
  const name = "part" in operation ? operation.part.uid : "key" in operation ? operation.key : operation.list;
  return [...operation.at.map(({ uid }) => uid), name].join(".");
}

/** Junker's QuickXplain: those of `candidates` that `taken` needs in order to suffice, given that all of them do. */
export async function fewestOf<T>(candidates: T[], taken: T[], suffices: Test<T[]>): Promise<T[]> {
  if (await suffices(taken)) return [];
  if (candidates.length <= 1) return candidates;
  const middle = Math.floor(candidates.length / 2);
  const [first, second] = [candidates.slice(0, middle), candidates.slice(middle)];
  const ofSecond = await fewestOf(second, [...taken, ...first], suffices);
  return [...(await fewestOf(first, [...taken, ...ofSecond], suffices)), ...ofSecond];
}

function costInWords(mended: AppDefinition | undefined, merged: AppDefinition): string {
  if (!mended) return "This side cannot be used here, as it does not work by itself.";
  // A port that loses its source still names it, which would read as a change from one thing to the same.
  const undone = new Set(
    diffDefinitions(mended, merged)
      .filter(({ before, after }) => !sameJson(before, after))
      .map(describeChange),
  );
  return ["Leaves out, from the other side:", ...[...undone].map((change) => `• ${change}`)].join("\n");
}
