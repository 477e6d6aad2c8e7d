import { isRecord, type Json, type JsonObject } from "../../../shared/json.ts";

/** llama.cpp's grammars read `{}` as any object, and only a schema with a remark as any value. */
export const ANY_VALUE: JsonObject = { description: "Any JSON value" };

const SCHEMA_KEYS = ["items", "prefixItems", "anyOf", "oneOf", "allOf", "additionalProperties"];
const SCHEMA_MAP_KEYS = ["properties", "$defs", "definitions"];
const VALUE_RULE = /^(pattern|format|multipleOf|(min|max)(imum|Length|Items)|exclusiveM(in|ax)imum)$/;

/** The same schema, in terms that a local server can make a grammar of. */
export function portableSchema(schema: JsonObject): JsonObject {
  return rewritten(schema, ({ propertyNames: _, ...part }) =>
    isEmpty(part.additionalProperties) ? { ...part, additionalProperties: true } : part,
  );
}

/**
 * A schema's keys, types and choices, fit to be put inside another. A grammar would keep a rule about a value by
 * bending the value, as by stopping 4317 at 431 for a maximum of 1000, so such rules are left to the check afterwards.
 */
export function shapeOf(schema: JsonObject): JsonObject {
  const shape = rewritten(schema, (part) =>
    "$ref" in part ? ANY_VALUE : Object.fromEntries(Object.entries(part).filter(([key]) => !VALUE_RULE.test(key))),
  );
  const { $schema: _, $id: __, $defs: ___, ...own } = shape;
  return isEmpty(own) ? ANY_VALUE : own;
}

export function closedObject(properties: JsonObject): JsonObject {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

function rewritten(schema: JsonObject, rewrite: (part: JsonObject) => JsonObject): JsonObject {
  const inner = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(inner);
    if (!isRecord(value)) return value;
    const part = rewritten(value, rewrite);
    return isEmpty(part) ? ANY_VALUE : part;
  };
  const entries = Object.entries(rewrite(schema)).map(([key, value]): [string, Json] => {
    if (SCHEMA_KEYS.includes(key)) return [key, inner(value)];
    if (!SCHEMA_MAP_KEYS.includes(key) || !isRecord(value)) return [key, value];
    return [key, Object.fromEntries(Object.entries(value).map(([name, part]) => [name, inner(part)]))];
  });
  return Object.fromEntries(entries);
}

function isEmpty(schema: Json | undefined): boolean {
  return isRecord(schema) && Object.keys(schema).length === 0;
}

/**
 * A JSON Schema as one line in the manner of TypeScript, at about a quarter of the tokens. A key in `names` is
 * written as that name, or left out when that is null.
 */
export function notationOf(schema: unknown, names: Record<string, string | null> = {}): string {
  if (!isRecord(schema)) return "any";
  const choices = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(choices)) return choices.map((choice) => notationOf(choice, names)).join("|");
  if ("const" in schema) return JSON.stringify(schema.const);
  if (Array.isArray(schema.enum)) return schema.enum.map((value) => JSON.stringify(value)).join("|");
  if (schema.type === "array") return `[${notationOf(schema.items, names)}]`;
  if (isRecord(schema.properties)) return `{${keysOf(schema, names).join(", ")}}`;
  return [schema.type ?? "any"].flat().join("|");
}

/** The keys that all kinds of a tagged union have, then a line for each kind with its own. */
export function unionNotation(
  name: string,
  schema: unknown,
  tag: string,
  names: Record<string, string | null>,
): string {
  const choices = isRecord(schema) && (schema.oneOf ?? schema.anyOf);
  const kinds = (Array.isArray(choices) ? choices : []).filter(isRecord).map((kind) => keysOf(kind, names));
  const common = kinds[0]?.filter((key) => kinds.every((keys) => keys.includes(key))) ?? [];
  const lines = kinds.map((keys) => {
    const own = keys.filter((key) => !common.includes(key));
    const isTag = (key: string): boolean => key.startsWith(`${tag}:`);
    return `  {${[...own.filter(isTag), ...own.filter((key) => !isTag(key))].join(", ")}}`;
  });
  return [`${name} = {${common.join(", ")}} and one of:`, ...lines].join("\n");
}

function keysOf({ properties, required }: Record<string, unknown>, names: Record<string, string | null>): string[] {
  return Object.entries(isRecord(properties) ? properties : {}).flatMap(([key, inner]) => {
    const name = Object.hasOwn(names, key) ? names[key] : undefined;
    const mark = Array.isArray(required) && required.includes(key) ? "" : "?";
    return name === null ? [] : `${key}${mark}: ${name ?? notationOf(inner, names)}`;
  });
}
