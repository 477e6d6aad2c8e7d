import type { AppDefinition } from "../app/definition.ts";
import { graphOf } from "../app/graph.ts";
import { deriveId } from "../app/ids.ts";
import type { Problem } from "../app/problem.ts";
import { asFrom, parseAfter, parseFrom, type Stage, sourcesOf, stageName } from "../app/stage.ts";
import { structuralDamage } from "../app/validation/identity.ts";
import { isRecord, own, sameJson, stringifyJson } from "../json.ts";
import { routesOf } from "../kinds/registry.ts";
import { checkShape } from "./check-shape.ts";
import { type Clash, clashAt, type Resolutions, type Side } from "./clash.ts";
import { unlink } from "./links.ts";
import { asTexts, mergeLines, PROSE_KEYS } from "./merge-text.ts";
import { isFreeJson, itemKey, mapSides, mergeValue, type Sides, type Trail } from "./merge-value.ts";
import { byUid, type Ids, idsOf, isPart, type NamedPart, namedPartsOf } from "./parts.ts";
import { placeOf } from "./subject.ts";
import { describePlace } from "./summarize.ts";
import { reuse, updateStage, withRoutes } from "./update.ts";
import { linkWithIds } from "./with-ids.ts";

/** In the linked form these hold uids, which nobody could type. */
const LINK_KEYS: ReadonlySet<string> = new Set(["from", "after", "for_each", "over", "through", "repeat"]);

export interface Merge {
  /** Always sound in structure, though it may not be valid. Where a clash is open it holds mine. */
  definition: AppDefinition;
  /** Those that `resolutions` did not settle. */
  clashes: Clash[];
}

/** Merges two Apps that grew from one base: by setting, and within long text by line. Positions never clash. */
export function mergeDefinitions(
  base: AppDefinition,
  mine: AppDefinition,
  theirs: AppDefinition,
  resolutions: Resolutions = {},
): Merge {
  const resolver = createResolver(resolutions, mine);
  return { definition: mergeBefore(resolver, { base, mine, theirs }), clashes: resolver.openClashes() };
}

export function mergeBefore(resolver: ClashResolver, sides: Sides<AppDefinition>): AppDefinition {
  const merged = mergeSound({ ...sides, mine: adoptTwins(sides) }, resolver);
  if (merged) return reuse(sides.mine, merged);
  const message = "The changes of the two sides do not fit into one App.";
  return sides[resolver.choose({ path: "", message, mine: "All of these changes", theirs: "All of those changes" })];
}

function mergeSound(sides: Sides<AppDefinition>, resolver: ClashResolver): AppDefinition | undefined {
  const ids = mergeIds(sides, resolver);
  const first = mergeUnder(ids, sides, resolver);
  const spareIds = first ? separateNamesakes(first, sides, resolver) : new Map();
  // Merging again lets each side's texts follow its own part to the spare id.
  const merged = spareIds.size > 0 ? mergeUnder(new Map([...ids, ...spareIds]), sides, resolver) : first;
  const acyclic = merged && breakCycles(merged, sides, resolver);
  return acyclic && structuralDamage(acyclic).length === 0 ? acyclic : undefined;
}

/** With the same ids on all three sides, a reference that only followed a rename is no edit. */
function mergeUnder(ids: Ids, sides: Sides<AppDefinition>, resolver: ClashResolver): AppDefinition | undefined {
  const linked = mapSides(sides, (side) => linkWithIds(side, ids));
  const merged = mergeValue(linked, [], (conflict, trail) => settle(conflict, trail, sides, resolver));
  const shaped = isRecord(merged) ? checkShape(merged, linked.mine) : undefined;
  return shaped?.ok ? unlink(shaped.value, [linked.theirs, linked.mine]) : undefined;
}

function settle(conflict: Sides<unknown>, trail: Trail, sides: Sides<AppDefinition>, resolver: ClashResolver): unknown {
  if (sameJson(conflict.mine, conflict.theirs)) return conflict.mine;
  const texts = asTexts(conflict);
  if (texts && (PROSE_KEYS.has(trail.at(-1) ?? "") || texts.base.includes("\n"))) {
    const { text, clashed } = mergeLines(texts, "mine");
    if (!clashed) return text;
    // The choice is between two merged texts, which differ only in the lines that clashed.
    const outcomes = { mine: text, theirs: mergeLines(texts, "theirs").text };
    return resolver.decide({ ...clashAt(trail, sides), ...outcomes }, trail, outcomes);
  }
  const clash = clashAt(trail, sides);
  return isEditable(conflict, trail) ? resolver.decide(clash, trail, conflict) : conflict[resolver.choose(clash)];
}

function isEditable({ mine, theirs }: Sides<unknown>, trail: Trail): boolean {
  return isFreeJson(trail) || !(isPart(mine) || isPart(theirs) || LINK_KEYS.has(trail.at(-1) ?? ""));
}

/** The id that each part of the base will have once both sides' renames are in. */
function mergeIds(sides: Sides<AppDefinition>, resolver: ClashResolver): Ids {
  const ids = mapSides(sides, idsOf);
  const merged = new Map<string, string>();
  for (const { uid, id, list, trail } of namedPartsOf(sides.base)) {
    const [mine, theirs] = [ids.mine.get(uid), ids.theirs.get(uid)];
    if (mine === undefined || theirs === undefined) {
      // Renaming what the other side removed has to clash. A port, though, may just have followed its source.
      if (list === "artifact_inputs") merged.set(uid, mine ?? theirs ?? id);
    } else if (mine === id || theirs === id || mine === theirs) {
      merged.set(uid, mine === id ? theirs : mine);
    } else {
      const setting = [...trail, "id"];
      merged.set(uid, String(resolver.decide(clashAt(setting, sides), setting, { mine, theirs }) ?? mine));
    }
  }
  return merged;
}

/** New ids for parts that ended up with the same one. Both parts stay; the clash is over which keeps the id. */
function separateNamesakes(merged: AppDefinition, sides: Sides<AppDefinition>, resolver: ClashResolver): Ids {
  const parts = namedPartsOf(merged);
  const myIds = idsOf(sides.mine);
  const taken = new Set(parts.map(({ id }) => id));
  const holders = new Map<string, NamedPart>();
  const ids = new Map<string, string>();
  for (const part of parts) {
    const slot = [...part.trail.slice(0, -1), part.id].join(".");
    const holder = holders.get(slot);
    holders.set(slot, part);
    if (!holder) continue;
    const [mine, theirs] = myIds.get(holder.uid) === part.id ? [holder, part] : [part, holder];
    const spare = deriveId(part.id, taken);
    const keeps = ({ trail }: NamedPart): string =>
      `${part.id} is ${describePlace(placeOf(trail, [merged]))}; the other becomes ${spare}`;
    const { path } = placeOf([...mine.trail, "id"], [merged]);
    const winner = resolver.choose({
      path,
      message: `Both sides used the id ${part.id}.`,
      mine: keeps(mine),
      theirs: keeps(theirs),
    });
    ids.set((winner === "mine" ? theirs : mine).uid, spare);
    taken.add(spare);
  }
  return ids;
}

/** Mine, with their copy of whatever both sides added alike, as when one save is sent twice. */
function adoptTwins({ base, mine, theirs }: Sides<AppDefinition>): AppDefinition {
  const [known, own] = [idsOf(base), idsOf(mine)];
  const adopt = <T extends { uid: string; id: string }>(parts: T[], others: readonly T[] = []): T[] => {
    const added = others.filter(({ uid }) => !known.has(uid) && !own.has(uid));
    return parts.map((part) => (known.has(part.uid) ? part : (added.find((other) => areTwins(part, other)) ?? part)));
  };
  const theirStages = byUid(theirs.stages);
  const stages = adopt(mine.stages, theirs.stages).map((stage) => ({
    ...withRoutes(stage, (routes) => adopt(routes, routesOf(theirStages.get(stage.uid)))),
    artifact_inputs: adopt(stage.artifact_inputs, theirStages.get(stage.uid)?.artifact_inputs),
    artifact_defs: adopt(stage.artifact_defs, theirStages.get(stage.uid)?.artifact_defs),
  }));
  const examples = adopt(mine.examples, theirs.examples);
  return { ...mine, input_schema: adopt(mine.input_schema, theirs.input_schema), stages, examples };
}

function areTwins(a: { id: string }, b: { id: string }): boolean {
  const essence = (part: object): unknown =>
    JSON.parse(stringifyJson(part), (_key, value) => (value?.uid ? { ...value, uid: null, position: null } : value));
  return a.id === b.id && sameJson(essence(a), essence(b));
}

type Step = [source: Stage, target: Stage];

/** Two sets of edges, each sound alone, can close a circle. The side that loses the clash gives up its part of it. */
function breakCycles(merged: AppDefinition, sides: Sides<AppDefinition>, resolver: ClashResolver): AppDefinition {
  const [cycle] = graphOf(merged).cycles;
  if (!cycle) return merged;
  const steps = cycle.map((source, index): Step => [source, cycle[index + 1] ?? cycle[0] ?? source]);
  const unknownTo = (side: AppDefinition): Step[] =>
    steps.filter(
      ([source, target]) =>
        !graphOf(side)
          .dependenciesOf(target)
          .some(({ uid }) => uid === source.uid),
    );
  const drawnBy = { mine: unknownTo(sides.theirs), theirs: unknownTo(sides.mine) };
  const winner = resolver.choose({
    path: `stages.${cycle.map(({ id }) => id).sort()[0]}.artifact_inputs`,
    message: `The edges of both sides together would make ${cycle.map(stageName).join(", ")} wait for one another.`,
    mine: inWords(drawnBy.mine),
    theirs: inWords(drawnBy.theirs),
  });
  const broken = drawnBy[winner === "mine" ? "theirs" : "mine"].reduce(disconnect, merged);
  return broken === merged ? merged : breakCycles(broken, sides, resolver);
}

function inWords(steps: Step[]): string {
  return steps.map((step) => step.map(stageName).join(" → ")).join(", ");
}

function disconnect(definition: AppDefinition, [source, target]: Step): AppDefinition {
  return updateStage(definition, target.uid, (stage) => ({
    ...stage,
    artifact_inputs: stage.artifact_inputs.flatMap((port) => {
      const others = sourcesOf(port).filter((from) => parseFrom(from).owner !== source.id);
      return others.length > 0 ? { ...port, from: asFrom(others) } : [];
    }),
    ...(stage.after && { after: stage.after.filter((entry) => parseAfter(entry).stage !== source.id) }),
  }));
}

/** Answers a merge's clashes from a person's resolutions, and keeps those that stay open. Mine wins them for now. */
export interface ClashResolver {
  choose(clash: Clash): Side;
  /** The value that the setting at `trail` takes: one side's, or the edited one. */
  decide(clash: Clash, trail: Trail, values: Record<Side, unknown>): unknown;
  /** Opens again the clash whose edited value has this problem, if there is one. */
  refuseEdit(problem: Problem): void;
  openClashes(): Clash[];
}

/** An edited value has to fit where it would stand in `mine`. */
export function createResolver(resolutions: Resolutions, mine: AppDefinition): ClashResolver {
  const given = new Map(Object.entries(resolutions));
  const open = new Map<string, Clash>();
  const edits = new Map<string, Clash>();

  function leaveOpen(clash: Clash, refused?: string): Side {
    open.set(clash.path, refused ? { ...clash, refused } : clash);
    return clash.barred === "mine" ? "theirs" : "mine";
  }

  function choose(clash: Clash): Side {
    const resolution = given.get(clash.path);
    if (resolution === undefined) return leaveOpen(clash);
    if (typeof resolution !== "string") return leaveOpen(clash, "This cannot be edited. Choose a side.");
    return resolution === clash.barred ? leaveOpen(clash, "That side cannot be used. Choose the other.") : resolution;
  }

  function decide(inWords: Clash, trail: Trail, values: Record<Side, unknown>): unknown {
    const setting = { key: trail.at(-1) ?? "", mine: values.mine ?? null, theirs: values.theirs ?? null };
    const clash = { ...inWords, setting };
    const resolution = given.get(clash.path);
    if (typeof resolution !== "object") return values[choose(clash)];
    const value = resolution.value ?? undefined;
    const edited = withValueAt(mine, trail, value);
    const shaped = checkShape(isRecord(edited) ? edited : {}, mine);
    if (!shaped.ok) return values[leaveOpen(clash, shaped.issues[0]?.message)];
    edits.set(trail.slice(0, 3).join("."), clash);
    return value;
  }

  function refuseEdit({ place: { stage, field, key }, message }: Problem): void {
    const owner = stage ? ["stages", stage] : field ? ["input_schema", field] : [];
    const clash = edits.get([...owner, key].join("."));
    if (clash) leaveOpen(clash, message);
  }

  return { choose, decide, refuseEdit, openClashes: () => [...open.values()] };
}

function withValueAt(holder: unknown, [step, ...rest]: Trail, value: unknown): unknown {
  if (step === undefined) return value;
  if (Array.isArray(holder)) {
    const item = holder.find((candidate) => itemKey(candidate) === step);
    const items = [...holder.filter((other) => other !== item), withValueAt(item, rest, value)];
    return items.filter((kept) => kept !== undefined);
  }
  const record = isRecord(holder) ? holder : {};
  const entries = Object.entries({ ...record, [step]: withValueAt(own(record, step), rest, value) });
  return Object.fromEntries(entries.filter(([, held]) => held !== undefined));
}
