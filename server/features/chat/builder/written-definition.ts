import { isRecord } from "../../../../shared/json.ts";
import { parseJson } from "../../../../shared/parse-json.ts";
import { ok, type Result } from "../../../../shared/result.ts";
import { unfence } from "../../../kinds/agent/fence.ts";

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
