import { stringsIn, typesOf } from "../../../../shared/app/fit.ts";
import { isRecord, type Json, type JsonObject } from "../../../../shared/json.ts";

// Each change touches only the keywords that it is about, so those that the editor cannot show are kept.

export const SCHEMA_KINDS = {
  string: "Text",
  number: "Number",
  integer: "Whole number",
  boolean: "Yes or no",
  object: "Group",
  array: "List",
  any: "Anything",
};
export type SchemaKind = keyof typeof SCHEMA_KINDS;

/** What belongs to one type, and would be wrong or unseen under another. */
const KEYWORDS_OF_A_TYPE = ["type", "properties", "required", "items", "enum", "const"];

export function isSchemaKind(type: string): type is SchemaKind {
  return Object.hasOwn(SCHEMA_KINDS, type);
}

/** Nothing for a schema that is more than one kind, such as an `anyOf`. Allowing null as well does not count. */
export function kindOfSchema(schema: JsonObject): SchemaKind | undefined {
  const [type, rival] = typesOf(schema).filter((name) => name !== "null");
  if (type === undefined) return ["$ref", "allOf", "anyOf", "oneOf"].some((key) => key in schema) ? undefined : "any";
  return rival === undefined && isSchemaKind(type) ? type : undefined;
}

export function withKind(schema: JsonObject, kind: SchemaKind): JsonObject {
  const kept = without(schema, ...KEYWORDS_OF_A_TYPE);
  if (kind === "any") return kept;
  const type = typesOf(schema).includes("null") ? [kind, "null"] : kind;
  // A group that becomes a list becomes a list of that group.
  const items = kindOfSchema(schema) === "object" && propertyList(schema).length > 0 ? schema : undefined;
  if (kind !== "array") return { ...kept, type };
  return items ? { type, items } : { ...kept, type, items: { type: "string" } };
}

export function itemsOf(schema: JsonObject): JsonObject {
  return asObject(schema.items);
}

export function propertyList(schema: JsonObject): [name: string, schema: JsonObject][] {
  return Object.entries(asObject(schema.properties)).map(([name, property]) => [name, asObject(property)]);
}

export function withProperty(schema: JsonObject, name: string, property: JsonObject): JsonObject {
  return { ...schema, properties: { ...asObject(schema.properties), [name]: property } };
}

export function withoutProperty(schema: JsonObject, name: string): JsonObject {
  return { ...withRequired(schema, name, false), properties: without(asObject(schema.properties), name) };
}

export function withPropertyRenamed(schema: JsonObject, name: string, newName: string): JsonObject {
  const renamed = (other: string): string => (other === name ? newName : other);
  const entries = Object.entries(asObject(schema.properties)).map(([other, held]) => [renamed(other), held]);
  const required = stringsIn(schema.required).map(renamed);
  return withList({ ...schema, properties: Object.fromEntries(entries) }, "required", required);
}

export function withRequired(schema: JsonObject, name: string, isRequired: boolean): JsonObject {
  const others = stringsIn(schema.required).filter((other) => other !== name);
  return withList(schema, "required", isRequired ? [...others, name] : others);
}

export function withList(schema: JsonObject, keyword: "required" | "enum", list: string[]): JsonObject {
  const { [keyword]: present } = schema;
  const unseen = Array.isArray(present) && list.length > 0 ? present.filter((value) => typeof value !== "string") : [];
  return list.length > 0 ? { ...schema, [keyword]: [...list, ...unseen] } : without(schema, keyword);
}

function asObject(value: Json | undefined): JsonObject {
  return isRecord(value) ? value : {};
}

function without(record: JsonObject, ...keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(record).filter(([key]) => !keys.includes(key)));
}
