import { z } from "zod";
import { formatSchema } from "../../../shared/app/data-type.ts";
import { fieldSchema } from "../../../shared/app/field.ts";
import { idSchema } from "../../../shared/app/ids.ts";
import { isRecord, type JsonObject, jsonValue } from "../../../shared/json.ts";
import { parseJson } from "../../../shared/parse-json.ts";
import { ok, type Result } from "../../../shared/result.ts";
import { unfence } from "../../stages/agent/fence.ts";
import { jsonSchemaOf } from "./format-guide.ts";

/** The App in a reply that is just its JSON, as models without tools write it. Undefined for any other reply. */
export function definitionIn(reply: string): Result<unknown> | undefined {
  const text = unfence(reply, "json").trim();
  if (!text.startsWith("{") || !text.includes('"stages"') || !text.includes('"name"')) return undefined;
  const parsed = parseJson(text);
  return parsed.ok ? ok(unwrapped(parsed.value)) : parsed;
}

/** Many things have a `name` and `stages`: a CI pipeline, a recipe, a plan. This asks for what only an App has. */
export function isPlainlyAnApp(reply: string): boolean {
  const written = definitionIn(reply);
  const app = written?.ok ? written.value : undefined;
  if (!isRecord(app) || !Array.isArray(app.stages)) return false;
  const keys = new Set(app.stages.filter(isRecord).flatMap((stage) => Object.keys(stage)));
  const hasForm = Array.isArray(app.input_schema);
  return keys.has("artifact_defs") || (hasForm && (keys.has("goal") || keys.has("stage_type")));
}

/** Such models also write out the call that they could not make. */
function unwrapped(value: unknown): unknown {
  const inner = isRecord(value) && !("stages" in value) && (value.definition ?? value.arguments ?? value.parameters);
  return inner ? unwrapped(inner) : value;
}

/** For the last try of a model that cannot keep to the format: a part of it that a server can hold the reply to. */
export function simpleAppSchema(): JsonObject {
  const type = z.enum(fieldSchema.options[0].shape.type.options);
  const artifact = z.strictObject({ id: idSchema, format: formatSchema.extract(["markdown"]) });
  const stage = z.strictObject({ id: idSchema, goal: z.string(), artifact_defs: z.array(artifact).length(1) });
  const app = z.strictObject({
    name: z.string(),
    input_schema: z.array(z.strictObject({ id: idSchema, label: z.string(), type })).max(8),
    stages: z.array(stage).min(1).max(4),
  });
  const { $schema: _, ...schema } = jsonSchemaOf(app);
  return z.record(z.string(), jsonValue).parse(schema);
}
