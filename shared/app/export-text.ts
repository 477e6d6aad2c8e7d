import { stringifyJson } from "../json.ts";
import { type AppDefinition, definitionSchema } from "./definition.ts";

/**
 * An App as a file, the same bytes however its edits ordered its keys: parsing puts them in the schema's order. The
 * author's own JSON, such as a tool's arguments, stays as written.
 */
export function exportText(definition: AppDefinition): string {
  const app = definitionSchema.parse(definition);
  const stages = app.stages.map(({ id, name, stage_type, ...settings }) =>
    withUidLast({
      id,
      name,
      stage_type,
      ...settings,
      artifact_inputs: settings.artifact_inputs?.map(withUidLast),
      artifact_defs: settings.artifact_defs?.map(withUidLast),
      ...("routes" in settings && { routes: settings.routes.map(withUidLast) }),
    }),
  );
  const examples = app.examples.map((example) => withUidLast({ ...example, checks: example.checks.map(withUidLast) }));
  const file = {
    ...app,
    input_schema: app.input_schema.map(withUidLast),
    stages,
    examples,
    notes: app.notes.map(withUidLast),
  };
  return `${stringifyJson(file, null, 2)}\n`;
}

/** A last key that is always there lets a setting come or go without moving a comma on another line. */
function withUidLast<T extends { uid?: string }>({ uid, ...rest }: T): object {
  return { ...rest, uid };
}
