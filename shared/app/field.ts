import { z } from "zod";
import { formatSchema, refinementShape } from "./data-type.ts";
import { idAsWords, idSchema, uidSchema, type WithUid } from "./ids.ts";

const common = {
  uid: uidSchema.optional(),
  id: idSchema,
  label: z.string().optional(),
  required: z.boolean().optional(),
  placeholder: z.string().optional(),
  description: z.string().optional(),
  show_if: z.string().optional(),
};

const optionSchema = z.strictObject({ label: z.string(), value: z.string() });
export type FieldOption = z.output<typeof optionSchema>;

const options = z
  .array(z.preprocess((value) => (typeof value === "string" ? { label: value, value } : value), optionSchema))
  .default([]);

export const dateRangeSchema = z.strictObject({ from: z.string(), to: z.string() });

export const fieldSchema = z.discriminatedUnion("type", [
  z.strictObject({ ...common, type: z.enum(["text", "textarea"]), default: z.string().optional() }),
  z.strictObject({
    ...common,
    type: z.enum(["number", "slider"]),
    default: z.number().optional(),
    min: z.number().optional(),
    max: z.number().optional(),
    step: z.number().positive().optional(),
  }),
  z.strictObject({ ...common, type: z.enum(["select", "radio"]), default: z.string().optional(), options }),
  z.strictObject({ ...common, type: z.literal("multiselect"), default: z.array(z.string()).optional(), options }),
  z.strictObject({
    ...common,
    type: z.literal("boolean"),
    default: z.boolean().optional(),
    // Not `required`, which a "no" satisfies.
    must_be_ticked: z.boolean().optional(),
  }),
  z.strictObject({
    ...common,
    type: z.literal("date"),
    default: z.string().optional(),
    dynamic_default: z.enum(["today", "yesterday"]).optional(),
  }),
  z.strictObject({
    ...common,
    type: z.literal("daterange"),
    default: dateRangeSchema.optional(),
    dynamic_default: z.enum(["last7days", "last30days", "thisMonth", "lastMonth"]).optional(),
  }),
  z.strictObject({
    ...common,
    type: z.literal("file"),
    format: formatSchema.optional(),
    ...refinementShape,
    multiple: z.boolean().optional(),
  }),
]);

export type Field = WithUid<z.output<typeof fieldSchema>>;
export type FieldType = Field["type"];
export type FileField = Extract<Field, { type: "file" }>;

export const fieldValueSchema = z.union([z.string(), z.number(), z.boolean(), z.array(z.string()), dateRangeSchema]);
export type FieldValue = z.output<typeof fieldValueSchema>;

/** A filled-in form, keyed by field id. A field with no answer has no key. */
export type FormInput = Record<string, FieldValue>;

/** What people call a field: its label, or else its id as words. */
export function fieldName({ id, label }: Pick<Field, "id" | "label">): string {
  return label?.trim() || idAsWords(id);
}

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
