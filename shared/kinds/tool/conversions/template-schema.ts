import type { Column, DataType } from "../../../app/data-type.ts";
import { type Field, fieldKindOf } from "../../../app/field.ts";
import { propertiesOf, stringsIn, typesOf } from "../../../app/fit.ts";
import { isBatched } from "../../../app/loop-items.ts";
import { FORM } from "../../../app/stage.ts";
import { isExactNumber, isRecord, type Json, type JsonObject, own } from "../../../json.ts";
import { isSoleValue, soleReference } from "../../../language/template.ts";
import type { Surroundings } from "./conversion.ts";

/** What is known of a value before a run. The schema is empty where nothing is. */
interface Known {
  schema: JsonObject;
  /** It is never missing. */
  isSure: boolean;
}

const UNKNOWN: Known = { schema: {}, isSure: false };
const TEXT: JsonObject = { type: "string" };

/** The JSON Schema of what `renderValue` makes of a template, or of named values and lists of them. */
export function templateSchema(template: Json, around: Surroundings): JsonObject {
  return knownOf(template, around).schema;
}

/** The schema of one of a schema's parts. */
export function partOf(schema: JsonObject, key: string): JsonObject | undefined {
  const types = typesOf(schema);
  if (key === "length" && (types.includes("array") || types.includes("string"))) return { type: "integer" };
  if (types.includes("array")) return /^\d+$/.test(key) ? asSchema(schema.items) : undefined;
  const { properties } = schema;
  return isRecord(properties) && own(properties, key) !== undefined ? asSchema(properties[key]) : undefined;
}

export function asSchema(part: Json | undefined): JsonObject {
  return isRecord(part) ? part : {};
}

/** The types that a schema allows besides null. */
export function kindsOf(schema: JsonObject): string[] {
  return typesOf(schema).filter((type) => type !== "null");
}

/** The names that are declared inside, or none where any may be. */
export function closedKeys(schema: JsonObject): string[] {
  return schema.additionalProperties ? [] : [...propertiesOf(schema).keys()];
}

/** The paths to the values in an object, through the objects in it. */
export function leavesOf(part: JsonObject, within: string[] = []): { path: string[]; schema: JsonObject }[] {
  return Object.entries(asSchema(part.properties)).flatMap(([key, inner]) => {
    const [path, schema] = [[...within, key], asSchema(inner)];
    const deeper = kindsOf(schema).join() === "object" ? leavesOf(schema, path) : [];
    return deeper.length > 0 ? deeper : { path, schema };
  });
}

function knownOf(template: Json, around: Surroundings): Known {
  if (typeof template === "string") {
    const path = soleReference(template);
    if (path) return knownAt(path, around);
    return isSoleValue(template) ? UNKNOWN : { schema: TEXT, isSure: true };
  }
  if (Array.isArray(template)) {
    const elements = template.map((element) => knownOf(element, around));
    const [items, rival] = new Map(elements.map(({ schema }) => [JSON.stringify(schema), schema])).values();
    const isAlike = items && !rival && elements.every(({ isSure }) => isSure);
    return { schema: { type: "array", ...(isAlike && { items }) }, isSure: true };
  }
  if (isExactNumber(template)) return { schema: { type: "number" }, isSure: true };
  if (!isRecord(template)) return { schema: { type: template === null ? "null" : typeof template }, isSure: true };
  const parts = Object.entries(template).map(([key, part]): [string, Known] => [key, knownOf(part, around)]);
  return { schema: groupOf(parts), isSure: true };
}

function groupOf(parts: [string, Known][]): JsonObject {
  return {
    type: "object",
    properties: Object.fromEntries(parts.map(([key, { schema }]) => [key, schema])),
    required: parts.filter(([, { isSure }]) => isSure).map(([key]) => key),
  };
}

function textsGroup(...keys: string[]): JsonObject {
  return groupOf(keys.map((key) => [key, { schema: TEXT, isSure: true }]));
}

function knownAt([head = "", ...rest]: string[], around: Surroundings): Known {
  const isField = head === FORM;
  const root = isField
    ? fieldKnown(rest[0], around.fields)
    : (portKnown(head, around) ?? fieldKnown(head, around.fields));
  return rest.slice(isField ? 1 : 0).reduce(({ schema, isSure }, key): Known => {
    const part = partOf(schema, key);
    const isThere = typesOf(schema).includes("object") ? stringsIn(schema.required).includes(key) : key === "length";
    return part ? { schema: part, isSure: isSure && isThere && !typesOf(schema).includes("null") } : UNKNOWN;
  }, root);
}

function portKnown(name: string, { stage, typeOf }: Surroundings): Known | undefined {
  const over = stage.for_each?.over;
  const port = stage.artifact_inputs.find(({ id }) => id === (name === "item" ? over : name));
  if (!port) return undefined;
  const type = typeOf(port);
  const whole = type ? dataSchema(type) : {};
  const isElement = port.id === over && !isBatched(stage.for_each);
  return { schema: isElement ? asSchema(whole.items) : whole, isSure: isElement || !port.optional };
}

function dataSchema({ multiple, ...type }: DataType): JsonObject {
  if (multiple) return { type: "array" };
  switch (type.format) {
    case "json":
      return type.schema ?? {};
    case "csv":
      return { type: "array", items: groupOf((type.columns ?? []).map(cellKnown)) };
    case "image":
    case "file":
      return textsGroup("name", "mime", "base64");
    case "markdown":
    case "html":
    case "code":
      return TEXT;
  }
}

/** An empty cell of any type but text is null. */
function cellKnown({ name, type = "string", required = true }: Column): [string, Known] {
  return [
    name,
    { schema: type === "string" ? TEXT : { type: [type === "date" ? "string" : type, "null"] }, isSure: required },
  ];
}

function fieldKnown(id: string | undefined, fields: readonly Field[]): Known {
  const field = fields.find((each) => each.id === id);
  if (!field) return UNKNOWN;
  const schemas: Partial<Record<string, JsonObject>> = {
    text: TEXT,
    date: TEXT,
    number: { type: "number" },
    boolean: { type: "boolean" },
    list: { type: "array", items: TEXT },
    json: "schema" in field ? field.schema : undefined,
    range: textsGroup("from", "to"),
  };
  return { schema: schemas[fieldKindOf(field).holds] ?? {}, isSure: Boolean(field.required) && !field.show_if };
}
