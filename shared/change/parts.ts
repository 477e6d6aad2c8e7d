import type { AppDefinition } from "../app/definition.ts";
import { isRecord, own } from "../json.ts";
import { routesOf } from "../kinds/registry.ts";
import type { Address } from "./patch.ts";

/** The lists whose items have a uid: four in the App, three in a stage and one in each example. */
export const PART_LISTS = [
  "input_schema",
  "stages",
  "notes",
  "examples",
  "artifact_inputs",
  "artifact_defs",
  "routes",
  "checks",
] as const;
export type PartList = (typeof PART_LISTS)[number];

/** A field, stage, note, example, port, artifact, route or check, for code that treats them alike. */
export interface Part {
  uid: string;
  id?: string;
}

export function isPartList(key: string): key is PartList {
  return PART_LISTS.some((list) => list === key);
}

export function isPart(value: unknown): value is Part {
  return isRecord(value) && typeof value.uid === "string";
}

export function partsIn(owner: object, list: PartList): Part[] {
  const items = own(owner, list);
  return Array.isArray(items) ? items.filter(isPart) : [];
}

export function byUid<T extends { uid: string }>(parts: readonly T[]): Map<string, T> {
  return new Map(parts.map((part) => [part.uid, part]));
}

/** Something with an id, and the way to it: its lists and uids, such as `["stages", uid, "artifact_defs", uid]`. */
export interface NamedPart {
  uid: string;
  id: string;
  list: PartList;
  trail: string[];
}

export function namedPartsOf({ input_schema, stages, examples }: AppDefinition): NamedPart[] {
  const named = (owner: string[], list: PartList, parts: readonly { uid: string; id: string }[]): NamedPart[] =>
    parts.map(({ uid, id }) => ({ uid, id, list, trail: [...owner, list, uid] }));
  return [
    ...named([], "input_schema", input_schema),
    ...named([], "stages", stages),
    ...named([], "examples", examples),
    ...stages.flatMap((stage) => [
      ...named(["stages", stage.uid], "artifact_inputs", stage.artifact_inputs),
      ...named(["stages", stage.uid], "artifact_defs", stage.artifact_defs),
      ...named(["stages", stage.uid], "routes", routesOf(stage)),
    ]),
  ];
}

/** Ids by uid. */
export type Ids = ReadonlyMap<string, string>;

export function idsOf(definition: AppDefinition): Ids {
  return new Map(namedPartsOf(definition).map(({ uid, id }) => [uid, id]));
}

export function partAt(app: object, at: Address): object | undefined {
  return at.reduce<object | undefined>(
    (owner, { list, uid }) => owner && partsIn(owner, list).find((part) => part.uid === uid),
    app,
  );
}
