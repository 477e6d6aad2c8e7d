import type { AppDefinition } from "../app/definition.ts";
import type { Field } from "../app/field.ts";
import type { Route, Stage } from "../app/stage.ts";
import { sameJson } from "../json.ts";
import { once } from "../memoize.ts";
import { byUid } from "./parts.ts";

/** One edit, as a pure function. It shares what it does not change, and returns its argument to do nothing. */
export type Gesture = (definition: AppDefinition) => AppDefinition;

export function updateStage(definition: AppDefinition, uid: string, change: (stage: Stage) => Stage): AppDefinition {
  const stages = updateByUid(definition.stages, uid, change);
  return stages === definition.stages ? definition : { ...definition, stages };
}

export function updateField(definition: AppDefinition, uid: string, change: (field: Field) => Field): AppDefinition {
  const input_schema = updateByUid(definition.input_schema, uid, change);
  return input_schema === definition.input_schema ? definition : { ...definition, input_schema };
}

/** A stage that has no routes stays as it is. */
export function withRoutes(stage: Stage, change: (routes: Route[]) => Route[]): Stage {
  return "routes" in stage ? { ...stage, routes: change(stage.routes) } : stage;
}

/** Returns the same list when the item is gone or does not change. */
export function updateByUid<T extends { uid: string }>(items: T[], uid: string, change: (item: T) => T): T[] {
  return mapShared(items, (item) => (item.uid === uid ? change(item) : item));
}

/** Like `map`, but returns the same list when no item changes. */
export function mapShared<T>(items: T[], change: (item: T) => T): T[] {
  const changed = items.map(change);
  return changed.every((item, index) => item === items[index]) ? items : changed;
}

/** `next`, built from the objects of `previous` wherever they are equal, so that only what changed is drawn again. */
export function reuse(previous: AppDefinition, next: AppDefinition): AppDefinition {
  const reused = {
    ...next,
    tags: kept(previous.tags, next.tags),
    form_position: kept(previous.form_position, next.form_position),
    input_schema: keptList(previous.input_schema, next.input_schema),
    stages: keptList(previous.stages, next.stages, reuseWithinStage),
    examples: keptList(previous.examples, next.examples),
    notes: keptList(previous.notes, next.notes),
  };
  return kept(previous, reused);
}

export function kept<T>(previous: T, next: T): T {
  return sameJson(previous, next) ? previous : next;
}

function reuseWithinStage(previous: Stage, next: Stage): Stage {
  if (sameJson(previous, next)) return previous;
  return {
    ...next,
    position: kept(previous.position, next.position),
    artifact_inputs: keptList(previous.artifact_inputs, next.artifact_inputs),
    artifact_defs: keptList(previous.artifact_defs, next.artifact_defs),
  };
}

function keptList<T extends { uid: string }>(previous: T[], next: T[], keep: (old: T, item: T) => T = kept): T[] {
  if (previous === next) return previous;
  const known = once(() => byUid(previous));
  const items = next.map((item, index) => {
    const old = previous[index]?.uid === item.uid ? previous[index] : known().get(item.uid);
    return old && old !== item ? keep(old, item) : item;
  });
  return items.length === previous.length && items.every((item, index) => item === previous[index]) ? previous : items;
}
