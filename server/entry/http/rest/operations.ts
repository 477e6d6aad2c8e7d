import { z } from "zod";
import type { RestRoute } from "../../../platform/rpc/index.ts";
import { listProcedures, type ProcedureInfo } from "../features.ts";

/** A procedure that REST serves, with its input as JSON Schema. */
export interface Operation extends ProcedureInfo {
  rest: RestRoute;
  /** By input key. */
  properties: Map<string, JsonSchema>;
  required: string[];
  /** It refuses keys that it does not know. */
  isStrict: boolean;
  /** The inputs that are a choice between objects, and so have no keys of their own. */
  choices: JsonSchema[];
}

export function listOperations(components: Components): Operation[] {
  return listProcedures().flatMap((procedure) => {
    const { rest } = procedure.meta;
    if (!rest) return [];
    const inputs = procedure.inputs.map((input) => components.convert(input, "input"));
    const properties = inputs.flatMap((input) => Object.entries(input.properties ?? {}));
    return {
      ...procedure,
      rest,
      properties: new Map(properties.map(([key, schema]) => [key, typeof schema === "boolean" ? {} : schema])),
      required: inputs.flatMap((input) => input.required ?? []),
      isStrict: inputs.some((input) => input.additionalProperties === false),
      choices: inputs.filter((input) => !input.properties),
    };
  });
}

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
