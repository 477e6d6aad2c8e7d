import { z } from "zod";
import { dateRangeSchema } from "../fields/date.ts";
import { jsonValue } from "../json.ts";
import { LIMITS } from "../limits.ts";
import { fieldValueSchema } from "./field.ts";
import { idAsWords, idSchema, uidSchema, type WithUid } from "./ids.ts";

export const CHECK_KINDS = ["equals", "contains", "not_contains", "condition", "rubric"] as const;
export type CheckKind = (typeof CHECK_KINDS)[number];

/** Each completes "The artifact …". */
export const CHECK_WORDS: Record<CheckKind, string> = {
  equals: "equals",
  contains: "contains",
  not_contains: "does not contain",
  condition: "meets the condition",
  rubric: "meets the rubric",
};

export const checkSchema = z.strictObject({
  uid: uidSchema.optional(),
  /** `stage.artifact`. */
  artifact: z.string(),
  kind: z.enum(CHECK_KINDS),
  /** Text, or for `equals` on JSON any value. */
  value: jsonValue,
});
export type Check = WithUid<z.output<typeof checkSchema>>;

const exampleFileSchema = z.strictObject({ name: z.string(), text: z.string() });

const answerSchema = z.union(
  [
    z.string(),
    z.number(),
    z.boolean(),
    z.array(z.string()),
    dateRangeSchema,
    exampleFileSchema,
    z.array(exampleFileSchema),
    fieldValueSchema,
  ],
  {
    error:
      "An answer is text, a number, true or false, a list of texts, { from, to }, JSON other than null, or a file as { name, text }.",
  },
);

/** The files that an answer holds. */
export function filesIn(answer: unknown): z.output<typeof exampleFileSchema>[] {
  return z.array(exampleFileSchema).safeParse([answer].flat()).data ?? [];
}

export const exampleInputSchema = z.record(z.string(), answerSchema);
export type ExampleInput = z.output<typeof exampleInputSchema>;

export const exampleSchema = z.strictObject({
  uid: uidSchema.optional(),
  id: idSchema,
  name: z.string().max(LIMITS.exampleName).optional(),
  input: exampleInputSchema.default({}),
  checks: z.array(checkSchema).max(LIMITS.checksInAnExample).default([]),
});

/** A filled-in form, and what must be true of its run's artifacts. */
export interface Example extends z.output<typeof exampleSchema> {
  uid: string;
  checks: Check[];
}

export function exampleName({ id, name }: Pick<Example, "id" | "name">): string {
  return name?.trim() || idAsWords(id);
}
