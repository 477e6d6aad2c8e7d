import { isRecord, type Json, type JsonObject } from "../../json.ts";

/** The plainest value of a JSON Schema's type, with its required properties. */
export function sampleOf(schema: JsonObject): Json {
  if (schema.const !== undefined) return schema.const;
  if (Array.isArray(schema.enum)) return schema.enum[0] ?? null;
  switch (Array.isArray(schema.type) ? schema.type[0] : schema.type) {
    case "string":
      return "";
    case "number":
    case "integer":
      return typeof schema.minimum === "number" ? schema.minimum : 0;
    case "boolean":
      return false;
    case "null":
      return null;
    case "array":
      return [];
    default:
      return sampleObject(schema);
  }
}

function sampleObject({ properties, required }: JsonObject): JsonObject {
  const names = Array.isArray(required) ? required.map(String) : [];
  const schemas = new Map(isRecord(properties) ? Object.entries(properties) : []);
  return Object.fromEntries(
    names.map((name) => {
      const schema = schemas.get(name);
      return [name, isRecord(schema) ? sampleOf(schema) : null];
    }),
  );
}
