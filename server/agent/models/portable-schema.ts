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
