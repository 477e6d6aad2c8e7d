import { z } from "zod";
import { formatSchema, refinementShape } from "../app/data-type.ts";
import { LIMITS } from "../limits.ts";
import { type AnswerReading, DEFAULT_FIELD_TRAITS, type FieldKind, fieldBaseShape } from "./kind.ts";

const schema = z.strictObject({
  ...fieldBaseShape,
  type: z.literal("file"),
  format: formatSchema.optional(),
  ...refinementShape,
  multiple: z.boolean().optional(),
});

export const fileField: FieldKind<"file", typeof schema> = {
  ...DEFAULT_FIELD_TRAITS,
  schema,
  holds: "file",
  noun: "a file",
  takesSeveral: ({ multiple }) => multiple === true,
  create: (base, from) => (from.type === "file" ? from : { ...base, type: "file", format: "csv" }),
  read({ multiple }, value): AnswerReading {
    if (multiple) return readUploadIds(value);
    return typeof value === "string" ? { value } : { expected: "the id of an uploaded file" };
  },
  sample: ({ id, format }) => `${id}.${EXTENSIONS[format ?? ""] ?? "pdf"}`,
};

const EXTENSIONS: Record<string, string> = {
  csv: "csv",
  json: "json",
  html: "html",
  markdown: "md",
  code: "txt",
  image: "png",
};

/** One id alone is understood, since one zip may be the whole answer. */
function readUploadIds(value: unknown): AnswerReading {
  const ids: unknown[] = Array.isArray(value) ? value : [value];
  if (ids.length > LIMITS.filesInAField)
    return { expected: `at most ${LIMITS.filesInAField.toLocaleString("en")} files` };
  return ids.every((id) => typeof id === "string")
    ? { value: [...new Set(ids)] }
    : { expected: "a list of the ids of uploaded files" };
}
