import type { AppDefinition } from "../app/definition.ts";
import { exampleName } from "../app/example.ts";
import { graphOf } from "../app/graph.ts";
import { type StageType, stageName } from "../app/stage.ts";
import { isRecord, own } from "../json.ts";
import { itemKey, type Trail } from "./merge-value.ts";
import { isPart, isPartList, type Part } from "./parts.ts";
import { settingLabel } from "./setting-words.ts";

/** What a change or a clash is about. One to a port or an artifact is about its stage. */
export interface Subject {
  kind: "settings" | "field" | "note" | "example" | StageType;
  /** Empty for the App's own settings. */
  uid: string;
  name: string;
}

/** Where a trail leads, for people and for the API. */
export interface Place {
  /** By ids, which a reordering does not change: `stages.enrich.goal`. */
  path: string;
  subject: Subject;
  /** The setting, such as "Timeout" or "Columns of leads". Empty when it is the subject as a whole. */
  label: string;
}

export function valueAt(definition: AppDefinition, trail: Trail): unknown {
  return trail.reduce<unknown>((value, step) => {
    if (Array.isArray(value)) return value.find((item) => itemKey(item) === step);
    return isRecord(value) ? own(value, step) : undefined;
  }, definition);
}

/** Parts go by their name in the first of `definitions` that has them. */
export function placeOf(trail: Trail, definitions: AppDefinition[]): Place {
  const names = trail.map((step, index) => {
    const found = definitions.map((definition) => valueAt(definition, trail.slice(0, index + 1))).find(isPart);
    const isCheck = found && trail[index - 1] === "checks";
    return (isCheck ? definitions.map((each) => numberOfCheck(found, each)).find(Boolean) : found?.id) ?? step;
  });
  const subject = definitions.map((definition) => subjectOf(trail, definition)).find(Boolean);
  return {
    path: names.join("."),
    subject: subject ?? { kind: "settings", uid: "", name: "the App" },
    label: labelOf(subject ? names.slice(2) : names),
  };
}

/** A check has no id, and goes by its number in the example. */
function numberOfCheck({ uid }: Part, { examples }: AppDefinition): string | undefined {
  const numbers = examples.map(({ checks }) => checks.findIndex((check) => check.uid === uid) + 1);
  return numbers.find(Boolean)?.toString();
}

function subjectOf([list, uid = ""]: Trail, definition: AppDefinition): Subject | undefined {
  const stage = list === "stages" && graphOf(definition).byUid.get(uid);
  if (stage) return { kind: stage.stage_type, uid, name: stageName(stage) };
  const field = list === "input_schema" && definition.input_schema.find((candidate) => candidate.uid === uid);
  if (field) return { kind: "field", uid, name: field.label || field.id };
  const example = list === "examples" && definition.examples.find((candidate) => candidate.uid === uid);
  if (example) return { kind: "example", uid, name: exampleName(example) };
  return list === "notes" && uid ? { kind: "note", uid, name: "a note" } : undefined;
}

function labelOf([key, id, ...rest]: string[]): string {
  if (key === undefined) return "";
  if (id === undefined) return settingLabel(key);
  if (!isPartList(key)) return `${settingLabel(key)}: ${[id, ...rest].join(" ")}`;
  if (key === "checks") return rest.length > 0 ? `${labelOf(rest)} of check ${id}` : `Check ${id}`;
  if (rest.length > 0) return `${labelOf(rest)} of ${id}`;
  return `${key === "artifact_inputs" ? "Port" : key === "routes" ? "Route" : "Artifact"} ${id}`;
}
