import type { Field } from "../../shared/app/field.ts";
import { type Json, own } from "../../shared/json.ts";
import { valueWithin } from "../../shared/language/values.ts";
import { answersFor, type SavedAnswer } from "../../shared/schedules/saved-answers.ts";
import { EVENT } from "../../shared/triggers/event-key.ts";
import type { TriggerKind } from "../../shared/triggers/trigger.ts";
import { templateOf } from "./events/event-parts.ts";

/** What no mapping at all does with an event, spelt out: each field takes the value of its name. */
export function mappingByName(fields: readonly Field[], kind: TriggerKind, event: Json | undefined): SavedAnswer[] {
  const holder = kind === "webhook" ? ["body"] : [];
  const files: unknown[] = [valueWithin(event, ["files"])].flat();
  return fields.flatMap(({ uid, id }): SavedAnswer[] => {
    const posted = files.flatMap((file, at) =>
      valueWithin(file, ["field"]) === id ? templateOf({ path: [EVENT, "files", String(at)] }) : [],
    );
    const isNamed = valueWithin(event, [...holder, id]) !== undefined;
    const value = posted.length > 1 ? posted : (posted[0] ?? (isNamed && templateOf({ path: [EVENT, ...holder, id] })));
    return value ? [{ uid, id, value }] : [];
  });
}

/** A blank value leaves the field to its default. */
export function withMapped(
  mapping: readonly SavedAnswer[],
  fields: readonly Field[],
  field: Field,
  value: Json,
): SavedAnswer[] {
  const isOrphan = ({ uid }: SavedAnswer): boolean => !fields.some((each) => each.uid === uid);
  const at = mapping.findIndex((entry) => entry.uid === field.uid || (entry.id === field.id && isOrphan(entry)));
  const entries = value === "" ? [] : [{ uid: field.uid, id: field.id, value }];
  return at < 0 ? [...mapping, ...entries] : mapping.toSpliced(at, 1, ...entries);
}

/** The fields that are mapped in the draft, and that the saved form lacks. */
export function unsavedFields(
  mapping: readonly SavedAnswer[],
  draft: readonly Field[],
  saved: readonly Field[],
): Field[] {
  const mapped = answersFor(draft, mapping);
  return draft.filter(
    ({ uid, id }) => own(mapped, id) !== undefined && !saved.some((field) => field.uid === uid || field.id === id),
  );
}
