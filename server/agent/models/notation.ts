import { isRecord } from "../../../shared/json.ts";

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
