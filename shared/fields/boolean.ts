import { z } from "zod";
import type { Field } from "../app/field.ts";
import { DEFAULT_FIELD_TRAITS, type FieldKind, fieldBaseShape } from "./kind.ts";

const schema = z.strictObject({
  ...fieldBaseShape,
  type: z.literal("boolean"),
  default: z.boolean().optional(),
  // Not `required`, which a "no" satisfies.
  must_be_ticked: z.boolean().optional(),
});

export const booleanField: FieldKind<"boolean", typeof schema> = {
  ...DEFAULT_FIELD_TRAITS,
  schema,
  holds: "boolean",
  noun: "yes or no",
  cleared: false,
  titleRank: 5,
  create: (base) => ({ ...base, type: "boolean" }),
  read: (_field, value) => (typeof value === "boolean" ? { value } : { expected: "true or false" }),
  sample: () => true,
};

export function mustBeTicked(field: Field): boolean {
  return field.type === "boolean" && field.must_be_ticked === true;
}

/** Whether a run is refused that has no answer to the field, while it shows. */
export function needsAnswer(field: Field): boolean {
  return field.required === true || mustBeTicked(field);
}

/** Whether a person must act on the field. A box that is left alone answers "no", which is all that `required` asks. */
export function isMarkedRequired(field: Field): boolean {
  return field.type === "boolean" ? mustBeTicked(field) : field.required === true;
}
