import { stringifyJson } from "../json.ts";
import { LIMITS } from "../limits.ts";
import { type AppDefinition, definitionSchema } from "./definition.ts";

/** One version of an App that the exported one runs, directly or through others. */
export interface ChildApp {
  app_id: string;
  /** Where a stage pins it to this version. */
  app_version?: number;
  /** Where a stage that pins none would run this version. */
  unpinned?: boolean;
  definition: AppDefinition;
}

/**
 * An App as a file, the same bytes however its edits ordered its keys: parsing puts them in the schema's order. The
 * author's own JSON, such as a tool's arguments, stays as written.
 */
export function exportText(definition: AppDefinition, children: readonly ChildApp[] = []): string {
  const child_apps = children.map(({ app_id, app_version, unpinned, definition: own }) => ({
    app_id,
    app_version,
    unpinned,
    definition: inOrder(own),
  }));
  const file = { ...inOrder(definition), ...(children.length > 0 && { child_apps }) };
  const indented = `${stringifyJson(file, null, 2)}\n`;
  return fitsAnImport(indented) ? indented : stringifyJson(file);
}

export function fitsAnImport(text: string): boolean {
  return new TextEncoder().encode(text).length <= LIMITS.definitionBytes;
}

function inOrder(definition: AppDefinition): object {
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
  return {
    ...app,
    input_schema: app.input_schema.map(withUidLast),
    stages,
    examples,
    notes: app.notes.map(withUidLast),
  };
}

/** A last key that is always there lets a setting come or go without moving a comma on another line. */
function withUidLast<T extends { uid?: string }>({ uid, ...rest }: T): object {
  return { ...rest, uid };
}
