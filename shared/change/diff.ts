import type { AppDefinition } from "../app/definition.ts";
import { retouchedStages } from "../app/retouch.ts";
import { parseFrom } from "../app/stage.ts";
import { sameJson } from "../json.ts";
import { dataToolOf } from "../kinds/tool/data-tools.ts";
import { link } from "./links.ts";
import { PROSE_KEYS } from "./merge-text.ts";
import { POSITION_KEYS, type Trail } from "./merge-value.ts";
import { idsOf, isPart, isPartList, namedPartsOf, partsIn } from "./parts.ts";
import type { PatchOperation, SetOperation } from "./patch.ts";
import { patchBetween, patchOfLinked } from "./patch-between.ts";
import { BLANK_IS_A_CHOICE, settingInWords } from "./setting-words.ts";
import { type Place, placeOf, valueAt } from "./subject.ts";
import { linkWithIds } from "./with-ids.ts";

export interface Change extends Place {
  kind: "added" | "removed" | "changed" | "renamed" | "reordered";
  /** Null where there is none. */
  before: unknown;
  after: unknown;
  /** The setting's key. Empty when a whole part came or went. */
  key: string;
  /** `before` and `after` as a person would say them. */
  words: { before: string; after: string };
  /** What a stage, field or note that came or went whole holds, setting by setting. */
  contents: Detail[];
}

export type TracedChange = Change & { trail: Trail };

export type Detail = Pick<Change, "kind" | "label" | "key" | "words">;

/** The heading of a change says these, or they are not behaviour. */
const UNTOLD_KEYS = new Set(["uid", "position", "name", "label", "stage_type"]);

type Pair = [before: AppDefinition, after: AppDefinition];

/**
 * What differs between two Apps. A rename is one change, however many references followed it. Where things sit on the
 * canvas is no change, nor is the order of any list but the form, a stage's routes and the tables that it appends.
 */
export function diffDefinitions(before: AppDefinition, after: AppDefinition): Change[] {
  return traceChanges(before, after).map(({ trail: _trail, ...change }) => change);
}

/** The same, each with the way to it by uids, which no rename alters. */
export function traceChanges(before: AppDefinition, after: AppDefinition): TracedChange[] {
  const pair: Pair = [before, after];
  if (retouchedStages(before, after)) return patchBetween(before, after).flatMap((edit) => changesOf(edit, pair));
  const edits = patchOfLinked(linkWithIds(before, idsOf(after)), link(after));
  return [...renamesBetween(pair), ...edits.flatMap((operation) => changesOf(operation, pair))];
}

function renamesBetween(pair: Pair): TracedChange[] {
  const oldIds = idsOf(pair[0]);
  return namedPartsOf(pair[1])
    .filter(({ uid, id, trail }) => (oldIds.get(uid) ?? id) !== id && !followsItsSource(trail, pair))
    .map(({ trail }) => settingChange("renamed", [...trail, "id"], pair));
}

function followsItsSource(port: Trail, pair: Pair): boolean {
  return pair.every((definition) => {
    const from = valueAt(definition, [...port, "from"]);
    return typeof from === "string" && parseFrom(from).output === valueAt(definition, [...port, "id"]);
  });
}

function changesOf(operation: PatchOperation, pair: Pair): TracedChange[] {
  const trail = operation.at.flatMap(({ list, uid }) => [list, uid]);
  switch (operation.op) {
    case "set":
      return isIdle(operation) ? [] : [edited(operation, settingChange("changed", [...trail, operation.key], pair))];
    case "add":
      return [partChange("added", [...trail, operation.list, operation.part.uid], pair)];
    case "remove":
      return [partChange("removed", [...trail, operation.list, operation.part.uid], pair)];
    case "order":
      return isOrdered(operation.list, trail, pair) ? [orderChange([...trail, operation.list], pair)] : [];
  }
}

/** A move, or a setting that was filled in and emptied again. */
function isIdle({ key, before, after }: SetOperation): boolean {
  const isBlank = (value: unknown): boolean => [undefined, "", false, []].some((blank) => sameJson(value, blank));
  return POSITION_KEYS.has(key) || (!BLANK_IS_A_CHOICE.has(key) && isBlank(before) && isBlank(after));
}

/** The old text is shown with today's ids, so that its word diff does not tell of the renames again. */
function edited({ key, before }: SetOperation, change: TracedChange): TracedChange {
  return PROSE_KEYS.has(key) ? { ...change, words: { ...change.words, before: String(before ?? "") } } : change;
}

function settingChange(kind: Change["kind"], trail: Trail, [old, next]: Pair): TracedChange {
  const key = trail.at(-1) ?? "";
  const [before = null, after = null] = [valueAt(old, trail), valueAt(next, trail)];
  const words = { before: settingInWords(key, before, old), after: settingInWords(key, after, next) };
  return { kind, trail, ...placeOf(trail, [next, old]), before, after, key, words, contents: [] };
}

function partChange(kind: "added" | "removed", trail: Trail, [old, next]: Pair): TracedChange {
  const holder = kind === "added" ? next : old;
  const [before = null, after = null] = [valueAt(old, trail), valueAt(next, trail)];
  const { words } = detailAt(kind, trail, holder);
  const contents = settingsAt(trail, holder).map((setting) => detailAt(kind, setting, holder));
  return { kind, trail, ...placeOf(trail, [holder]), before, after, key: "", words, contents };
}

function settingsAt(trail: Trail, definition: AppDefinition): Trail[] {
  const part = valueAt(definition, trail);
  if (!isPart(part) || trail.length > 2) return [];
  return Object.entries(part).flatMap(([key, value]) => {
    if (isPartList(key)) return partsIn(part, key).map(({ uid }) => [...trail, key, uid]);
    return UNTOLD_KEYS.has(key) || value === "" ? [] : [[...trail, key]];
  });
}

/** A port is told by its source, an artifact by its format, and a check or a route whole. */
function detailAt(kind: "added" | "removed", trail: Trail, holder: AppDefinition): Detail {
  const list = trail.at(-2) ?? "";
  const isWhole = list === "checks" || list === "routes";
  const told = isPartList(list) && !isWhole ? [...trail, list === "artifact_inputs" ? "from" : "format"] : trail;
  const key = isWhole ? list : (told.at(-1) ?? "");
  const value = settingInWords(key, valueAt(holder, told), holder);
  const words = kind === "added" ? { before: "", after: value } : { before: value, after: "" };
  return { kind, label: placeOf(trail, [holder]).label, key, words };
}

const ORDER_LABELS = new Map([
  ["input_schema", "Order of fields"],
  ["routes", "Order of routes"],
  ["artifact_inputs", "Order of tables"],
]);

function isOrdered(list: string, [, stageUid]: Trail, pair: Pair): boolean {
  if (list !== "artifact_inputs") return ORDER_LABELS.has(list);
  return pair.some(({ stages }) => stages.some((stage) => stage.uid === stageUid && dataToolOf(stage)?.takesAll));
}

function orderChange(trail: Trail, pair: Pair): TracedChange {
  const key = trail.at(-1) ?? "";
  const [before = [], after = []] = pair.map((app) =>
    [valueAt(app, trail)]
      .flat()
      .filter(isPart)
      .map(({ id }) => id),
  );
  const words = { before: before.join(", "), after: after.join(", ") };
  return {
    kind: "reordered",
    trail,
    ...placeOf(trail, pair),
    label: ORDER_LABELS.get(key) ?? "",
    before,
    after,
    key,
    words,
    contents: [],
  };
}
