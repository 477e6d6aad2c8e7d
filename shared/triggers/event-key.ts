import type { Json } from "../json.ts";
import { renderTemplate, templateReferences } from "../language/template.ts";
import { isEmpty, lookUp } from "../language/values.ts";

/** The one name that a trigger's templates and conditions have. */
export const EVENT = "event";

/** A key without a tag would make all events one, so it is read as a path: `id` is `{{event.id}}`. */
export function keyTemplate(key: string): string {
  if (key.includes("{{")) return key;
  const path = key.trim().split(".");
  const members = (path[0] === EVENT ? path.slice(1) : path).map((name) => `.[${name.replace(/[\\\]]/g, "\\$&")}]`);
  return `{{${EVENT}${members.join("")}}}`;
}

/**
 * What `key` makes of an event. Undefined where the event lacks something that it names, since events that all lack it
 * would pass for one. Throws a `TemplateFailure`.
 */
export function keyOfEvent(key: string, event: Json): string | undefined {
  const [template, scope] = [keyTemplate(key), { values: { [EVENT]: event } }];
  const references = templateReferences(template);
  if (!references.ok || references.value.some(({ path }) => isEmpty(lookUp(scope, path)))) return undefined;
  return renderTemplate(template, scope).trim() || undefined;
}
