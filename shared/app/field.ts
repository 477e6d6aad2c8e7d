import { z } from "zod";
import { booleanField } from "../fields/boolean.ts";
import { multiselectField, radioField, selectField } from "../fields/choice.ts";
import { addDays, dateField, dateRangeField, dateRangeSchema, monthOf } from "../fields/date.ts";
import { fileField } from "../fields/file.ts";
import { jsonField } from "../fields/json.ts";
import type { AnswerReading, FieldKind } from "../fields/kind.ts";
import { numberField, sliderField } from "../fields/number.ts";
import { textareaField, textField } from "../fields/text.ts";
import { type Json, jsonValue } from "../json.ts";
import { idAsWords, type WithUid } from "./ids.ts";

const FIELD_KINDS = {
  text: textField,
  textarea: textareaField,
  number: numberField,
  slider: sliderField,
  select: selectField,
  radio: radioField,
  multiselect: multiselectField,
  boolean: booleanField,
  date: dateField,
  daterange: dateRangeField,
  json: jsonField,
  file: fileField,
};

const [first = textField.schema, ...others] = new Set(Object.values(FIELD_KINDS).map(({ schema }) => schema));

export const fieldSchema = z.discriminatedUnion("type", [first, ...others]);

export function fieldKindOf<T extends FieldType>(field: { type: T }): FieldKind<T> {
  const kinds: { [K in FieldType]: FieldKind<K> } = FIELD_KINDS;
  return kinds[field.type];
}

export type Field = WithUid<z.output<typeof fieldSchema>>;
export type FieldType = Field["type"];
export type FileField = Extract<Field, { type: "file" }>;

/** The members of the union that can have the type, as some of them stand for two types. */
export type FieldOf<T extends FieldType, F = Field> = F extends { type: infer Types }
  ? T extends Types
    ? F
    : never
  : never;

/** Only a JSON field takes all of these. */
export type FieldValue = NonNullable<Json>;
export const fieldValueSchema: z.ZodType<FieldValue> = jsonValue.refine(
  (value): value is FieldValue => value !== null,
  "An answer cannot be null.",
);

/** A filled-in form, keyed by field id. A field with no answer has no key. */
export type FormInput = Record<string, FieldValue>;

/** What people call a field: its label, or else its id as words. */
export function fieldName({ id, label }: Pick<Field, "id" | "label">): string {
  return label?.trim() || idAsWords(id);
}

export function readFieldValue(field: Field, given: unknown): AnswerReading {
  return fieldKindOf(field).read(field, given);
}

/** `0` and `false` are answers. */
export function isBlank(value: unknown): boolean {
  if (typeof value === "string") return value.trim() === "";
  if (Array.isArray(value)) return value.length === 0;
  const range = dateRangeSchema.safeParse(value).data;
  return range ? !range.from && !range.to : value === undefined || value === null;
}

/** To a JSON field, `[]` is an answer too. */
export function isNoAnswer({ type }: Pick<Field, "type">, value: unknown): boolean {
  return type === "json" ? (value ?? "") === "" : isBlank(value);
}

export function fixedDefault(field: Field): FieldValue | undefined {
  return field.type === "file" || isNoAnswer(field, field.default) ? undefined : (field.default ?? undefined);
}

/** A dynamic default wins over a fixed one. */
export function defaultOf(field: Field, today: string): FieldValue | undefined {
  switch ("dynamic_default" in field ? field.dynamic_default : undefined) {
    case "today":
      return today;
    case "yesterday":
      return addDays(today, -1);
    case "last7days":
      return { from: addDays(today, -6), to: today };
    case "last30days":
      return { from: addDays(today, -29), to: today };
    case "thisMonth":
      return monthOf(today);
    case "lastMonth":
      return monthOf(addDays(monthOf(today).from, -1));
    case undefined:
      return fixedDefault(field);
  }
}
