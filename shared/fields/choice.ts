import { z } from "zod";
import type { Field } from "../app/field.ts";
import { DEFAULT_FIELD_TRAITS, type FieldKind, fieldBaseShape } from "./kind.ts";

const optionSchema = z.strictObject({ label: z.string(), value: z.string() });
export type FieldOption = z.output<typeof optionSchema>;

const options = z
  .array(z.preprocess((value) => (typeof value === "string" ? { label: value, value } : value), optionSchema))
  .default([]);

const oneSchema = z.strictObject({
  ...fieldBaseShape,
  type: z.enum(["select", "radio"]),
  default: z.string().optional(),
  options,
});

const severalSchema = z.strictObject({
  ...fieldBaseShape,
  type: z.literal("multiselect"),
  default: z.array(z.string()).optional(),
  options,
});

export const selectField: FieldKind<"select", typeof oneSchema> = {
  ...DEFAULT_FIELD_TRAITS,
  schema: oneSchema,
  holds: "text",
  noun: "a choice",
  create: (base, from) => ({ ...base, type: "select", options: optionsOf(from) }),
  read: (field, value) =>
    isOption(value, field.options) ? { value } : { expected: `one of: ${listOptions(field.options)}` },
  sample: (field) => field.options[0]?.value ?? "",
};

export const radioField: FieldKind<"radio", typeof oneSchema> = {
  ...selectField,
  create: (base, from) => ({ ...base, type: "radio", options: optionsOf(from) }),
};

export const multiselectField: FieldKind<"multiselect", typeof severalSchema> = {
  ...DEFAULT_FIELD_TRAITS,
  schema: severalSchema,
  holds: "list",
  noun: "a list of choices",
  titleRank: 3,
  takesSeveral: () => true,
  create: (base, from) => ({ ...base, type: "multiselect", options: optionsOf(from) }),
  read: (field, value) =>
    Array.isArray(value) && value.every((choice) => isOption(choice, field.options))
      ? { value: [...new Set(value)] }
      : { expected: `a list chosen from: ${listOptions(field.options)}` },
  sample: (field) => field.options.slice(0, 1).map(({ value }) => value),
};

export function optionsOf(field: Field): FieldOption[] {
  return "options" in field ? field.options : [];
}

function isOption(value: unknown, options: FieldOption[]): value is string {
  return options.some((option) => option.value === value);
}

function listOptions(options: FieldOption[]): string {
  const shown = options.slice(0, 20).map((option) => option.value);
  return [...shown, ...(options.length > shown.length ? ["…"] : [])].join(", ");
}
