import { z } from "zod";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

const DEFINED = /"#\/\$defs\/([^"]+)"/g;

/** Gathers the schemas that an OpenAPI document refers to by name. */
export class Components {
  readonly schemas: Record<string, JsonSchema> = {};
  readonly #names = new Map<string, string>();

  convert(schema: z.ZodType, io: "input" | "output"): JsonSchema {
    return this.adopt(
      z.toJSONSchema(schema, {
        io,
        unrepresentable: "any",
        override({ jsonSchema }) {
          // A reply may gain keys, and a client must not refuse it for that.
          if (io === "output" && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
          // Clients in other languages cannot compile \p{…}.
          if (jsonSchema.pattern?.includes("\\p{")) delete jsonSchema.pattern;
          if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER && io === "output") delete jsonSchema.maximum;
          if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER && io === "output") delete jsonSchema.minimum;
        },
      }),
    );
  }

  /** Moves a schema's `$defs` here. */
  adopt({ $schema, ...schema }: JsonSchema): JsonSchema {
    const names = new Map(Object.entries(schema.$defs ?? {}).map(([key, part]) => [key, this.#nameOf(key, part)]));
    const { $defs = {}, ...adopted }: JsonSchema = JSON.parse(
      JSON.stringify(schema).replace(DEFINED, (_, key) => `"#/components/schemas/${names.get(key)}"`),
    );
    for (const [key, part] of Object.entries($defs)) this.schemas[names.get(key) ?? key] = part;
    return adopted;
  }

  /** Zod numbers the recursive schemas that have no id. Those that are alike share a name. */
  #nameOf(key: string, part: JsonSchema): string {
    if (!key.startsWith("__")) return key;
    const text = JSON.stringify(part).replaceAll(key, "");
    const name = this.#names.get(text) ?? `Value${this.#names.size + 1}`;
    this.#names.set(text, name);
    return name;
  }
}
