import { z } from "zod";
import { aliasesOf, DEFAULT_STAGE_TYPE } from "../kinds/registry.ts";
import { definitionSchema } from "./definition.ts";
import { IGNORED_KEYS } from "./tolerated-keys.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;

export const SCHEMA_PATH = "/api/app.schema.json";

/** A definition as an author may write it, with the spellings that `readDefinition` tolerates. */
export function definitionJsonSchema(target: "draft-7" | "draft-2020-12" = "draft-7"): JsonSchema {
  const schema = z.toJSONSchema(definitionSchema, {
    target,
    io: "input",
    override({ zodSchema, jsonSchema }) {
      if (zodSchema instanceof z.ZodPipe && jsonSchema.type === "object") allowText(jsonSchema);
      allowStageSpellings(jsonSchema);
    },
  });
  const ignored = IGNORED_KEYS.map((key) => [key, { description: "Not part of the definition." }]);
  return { title: "Stagecraft App", ...schema, properties: { ...schema.properties, ...Object.fromEntries(ignored) } };
}

/** A column or an option may be written as its name alone. */
function allowText(schema: JsonSchema): void {
  Object.assign(schema, { type: ["string", "object"] });
}

function allowStageSpellings(schema: JsonSchema): void {
  const kind = schema.properties?.stage_type;
  if (typeof kind !== "object") return;
  if (kind.const === DEFAULT_STAGE_TYPE) schema.required = schema.required?.filter((key) => key !== "stage_type");
  for (const [alias] of aliasesOf(kind.const))
    schema.properties = { ...schema.properties, [alias]: { type: "string" } };
}
