import { z } from "zod";
import type { Field, FieldOf, FieldType, FieldValue } from "../app/field.ts";
import { idSchema, uidSchema } from "../app/ids.ts";

/** The keys that every kind of field has. */
export const fieldBaseShape = {
  uid: uidSchema.optional(),
  id: idSchema,
  label: z.string().optional(),
  required: z.boolean().optional(),
  placeholder: z.string().optional(),
  description: z.string().optional(),
  show_if: z.string().optional(),
};

/** `expected` completes the sentence "The field must be …". */
export type AnswerReading = { value: FieldValue } | { expected: string };

/** All that other code needs to know about one kind of field. */
export interface FieldKind<T extends FieldType, Schema = unknown> extends FieldTraits<T> {
  /** Kinds that differ only in their control share one. */
  schema: Schema;
  /** What an answer is. Templates, conditions and code cannot tell two kinds apart that hold the same. */
  holds: "text" | "number" | "list" | "boolean" | "date" | "range" | "json" | "file";
  /** Completes the sentence "That field is …". */
  noun: string;
  /** A field of this kind, with those settings of `from` that it also has. */
  create: (base: Pick<Field, keyof typeof fieldBaseShape>, from: Field) => FieldOf<T>;
  read: (field: FieldOf<T>, given: unknown) => AnswerReading;
  /** An answer that the field accepts. A file's is a path. */
  sample: (field: FieldOf<T>, today: string) => FieldValue;
}

interface FieldTraits<T extends FieldType> {
  /** Its answer is typed freely, so it may be a secret. */
  isTyped: boolean;
  /** The answer that leaves it empty, without its default coming back. */
  cleared: "" | false;
  /** Lower says more about which run this is. */
  titleRank: number;
  takesSeveral: (field: FieldOf<T>) => boolean;
}

export const DEFAULT_FIELD_TRAITS: FieldTraits<FieldType> = {
  isTyped: false,
  cleared: "",
  titleRank: 2,
  takesSeveral: () => false,
};
