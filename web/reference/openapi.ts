import type { ApiDocument, ApiOperation, ApiSchema } from "../../shared/api-document.ts";

export interface ApiRoute extends ApiOperation {
  /** Like `GET /api/apps/{id}`. */
  name: string;
  method: string;
  path: string;
  topic: string;
}

/** Those that have every word of `search`, the most general first. */
export function routesOf({ paths }: ApiDocument, search: string): ApiRoute[] {
  const words = search.toLowerCase().split(/\s+/);
  return Object.entries(paths)
    .flatMap(([path, methods]) =>
      Object.entries(methods).map(([verb, operation]) => {
        const method = verb.toUpperCase();
        return { ...operation, name: `${method} ${path}`, method, path, topic: operation.tags?.[0] ?? "" };
      }),
    )
    .filter(({ name, summary, topic }) =>
      words.every((word) => `${name} ${summary} ${topic}`.toLowerCase().includes(word)),
    )
    .sort((a, b) => a.path.split("/").length - b.path.split("/").length);
}

/** A document's named schemas. */
export type Named = Record<string, ApiSchema>;

export interface Key {
  name: string;
  required: boolean;
  schema: ApiSchema;
}

/** A schema as a reader wants it: a few words, and the keys inside it, one list for each form that it may take. */
export interface Shape {
  words: string;
  description: string | undefined;
  forms: Key[][];
}

const LARGEST_NOTED = 1e9;

export function shapeOf(written: ApiSchema | boolean, named: Named, seen: string[] = []): Shape {
  if (typeof written === "boolean") return { words: "any", description: undefined, forms: [] };
  const { description } = written;
  const inner = (part: ApiSchema | boolean): Shape => shapeOf(part, named, seen);
  if (written.$ref) {
    const name = written.$ref.split("/").at(-1) ?? "";
    // The schemas that hold themselves are those of any JSON.
    if (seen.includes(name) || /^Value\d+$/.test(name)) return { words: "any JSON", description, forms: [] };
    const shape = shapeOf(named[name] ?? {}, named, [...seen, name]);
    return { ...shape, description: description ?? shape.description };
  }
  const choices = (written.anyOf ?? written.oneOf)?.map(inner);
  if (choices) {
    const words = [...new Set(choices.map((choice) => choice.words))].join(" or ");
    return { words, description: description ?? choices[0]?.description, forms: choices.flatMap(({ forms }) => forms) };
  }
  if (written.allOf) {
    const keys = written.allOf.flatMap((part) => inner(part).forms[0] ?? []);
    return { words: "object", description, forms: [keys] };
  }
  if (written.items !== undefined && !Array.isArray(written.items)) {
    const item = inner(written.items);
    return { ...item, words: `list of ${item.words}`, description: description ?? item.description };
  }
  const keys = Object.entries(written.properties ?? {}).map(([name, schema]) => ({
    name,
    required: written.required?.includes(name) ?? false,
    schema: typeof schema === "boolean" ? {} : schema,
  }));
  return { words: wordsFor(written), description, forms: keys.length > 0 ? [keys] : [] };
}

function wordsFor({ type, format, minimum, maximum, ...schema }: ApiSchema): string {
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  const words = format === "binary" ? "file" : (format ?? [type ?? "any"].flat().join(" or "));
  const [low, high] = [minimum, maximum].map((limit) =>
    Math.abs(limit ?? Infinity) < LARGEST_NOTED ? limit : undefined,
  );
  if (low === undefined) return words;
  return high === undefined ? `${words}, from ${low}` : `${words}, ${low} to ${high}`;
}
