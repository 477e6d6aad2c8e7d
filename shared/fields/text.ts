import { z } from "zod";
import { isExactNumber } from "../json.ts";
import { type AnswerReading, DEFAULT_FIELD_TRAITS, type FieldKind, fieldBaseShape } from "./kind.ts";

const schema = z.strictObject({
  ...fieldBaseShape,
  type: z.enum(["text", "textarea"]),
  default: z.string().optional(),
});

export const textField: FieldKind<"text", typeof schema> = {
  ...DEFAULT_FIELD_TRAITS,
  schema,
  holds: "text",
  noun: "text",
  isTyped: true,
  titleRank: 0,
  create: (base) => ({ ...base, type: "text" }),
  read(_field, value): AnswerReading {
    // A short id is taken as a long one is, or a sender's requests would pass or fail by their digits.
    if (isExactNumber(value) || Number.isInteger(value)) return { value: String(value) };
    return typeof value === "string" ? { value } : { expected: "text" };
  },
  sample: ({ placeholder }) => placeholder?.trim() || "Example",
};

export const textareaField: FieldKind<"textarea", typeof schema> = {
  ...textField,
  titleRank: 1,
  create: (base) => ({ ...base, type: "textarea" }),
};
