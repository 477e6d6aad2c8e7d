import { z } from "zod";
import { type Field, type FormInput, fieldValueSchema } from "../../../shared/app/field.ts";
import { defaultInput, offeredPart } from "../../../shared/app/form-input.ts";
import { localToday } from "../../../shared/fields/date.ts";
import { readFromTab, writeToTab } from "../../ui/tab-storage.ts";

/** Null puts a field back to its default, over an earlier answer. */
const storedSchema = z.array(z.tuple([z.string(), fieldValueSchema.nullable()]));

export interface RememberedForm {
  id: string;
  input_schema: Field[];
}

const keyOf = ({ id }: RememberedForm): string => `stagecraft.input.${id}`;
/** An answer outlives its field's rename, but not a change of its type. */
const slotOf = (field: Field): string => `${field.uid} ${field.type}`;

/**
 * Keeps a form's answers for as long as this browser tab lives, so that a reload loses nothing. Those of `earlier`
 * that were taken away, such as a file, stay away.
 */
export function rememberInput(form: RememberedForm, input: FormInput, earlier: FormInput = {}): void {
  const defaults = defaultInput(form.input_schema, localToday());
  // An untouched "today" must move on with the calendar.
  const followsCalendar = (field: Field): boolean =>
    "dynamic_default" in field &&
    field.dynamic_default !== undefined &&
    JSON.stringify(input[field.id]) === JSON.stringify(defaults[field.id]);
  const slots = form.input_schema.flatMap((field): [string, unknown][] => {
    if (Object.hasOwn(input, field.id) && !followsCalendar(field)) return [[slotOf(field), input[field.id]]];
    return Object.hasOwn(earlier, field.id) ? [[slotOf(field), null]] : [];
  });
  writeToTab(keyOf(form), slots);
}

/** `earlier` answers come before the defaults, and after what this tab remembers. */
export function rememberedInput(form: RememberedForm, today: string, earlier: FormInput = {}): FormInput {
  const stored = new Map(readFromTab(keyOf(form), storedSchema));
  const answers = { ...earlier };
  for (const field of form.input_schema) {
    const answer = stored.get(slotOf(field));
    if (answer === null) delete answers[field.id];
    else if (answer !== undefined) answers[field.id] = offeredPart(field, answer);
  }
  return { ...defaultInput(form.input_schema, today), ...answers };
}
