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

interface Offer {
  label: string;
  /** What the field's mapping becomes. */
  value: Json;
  /** Where that is more than being equal to `value`. */
  isChosen?: boolean;
}

/** What a field can be given that is no value to click in the event, and that nobody should have to spell. */
export function offersFor(field: Field, mapped: Json, hasFiles: boolean): Offer[] {
  switch (field.type) {
    case "boolean":
      return ["Yes", "No"].map((word) => ({ label: `Always ${word.toLowerCase()}`, value: word.toLowerCase() }));
    case "select":
    case "radio":
      return field.options.map(({ label, value }) => ({ label: `Always “${label}”`, value }));
    case "multiselect":
      return field.options.map(({ label, value }) => {
        const held = [mapped].flat().filter(Boolean);
        const isChosen = held.includes(value);
        const next = isChosen ? held.filter((each) => each !== value) : [...held, value];
        return { label: `Always “${label}”`, value: next.length > 0 ? next : "", isChosen };
      });
    case "file": {
      const all = { label: "All of the event’s files", value: templateOf({ path: [EVENT, "files"] }) };
      const first = { label: "The event’s first file", value: templateOf({ path: [EVENT, "files", "0"] }) };
      return !hasFiles ? [] : field.multiple ? [all, first] : [first];
    }
    default:
      return [];
  }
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
