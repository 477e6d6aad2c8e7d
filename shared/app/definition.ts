import { z } from "zod";
import { stageSchema } from "../kinds/registry.ts";
import { LIMITS } from "../limits.ts";
import { connectListSchema } from "./connect-ref.ts";
import { type Example, exampleSchema } from "./example.ts";
import { type Field, fieldSchema } from "./field.ts";
import { type Position, positionSchema, uidSchema, type WithUid } from "./ids.ts";
import type { Stage } from "./stage.ts";

export const FORMAT_VERSION = 1;

const noteSchema = z.strictObject({ uid: uidSchema.optional(), text: z.string(), position: positionSchema });
type Note = WithUid<z.output<typeof noteSchema>>;

/** The shape of an App. A draft always has this shape; whether it also makes sense is for `validate` to say. */
export const definitionSchema = z.strictObject({
  format_version: z.literal(FORMAT_VERSION).default(FORMAT_VERSION),
  name: z.string().max(LIMITS.appName),
  description: z.string().optional(),
  icon: z.string().optional(),
  tags: z.array(z.string()).default([]),
  input_schema: z.array(fieldSchema).max(LIMITS.fields).default([]),
  stages: z.array(stageSchema).max(LIMITS.stages).default([]),
  resources: z
    .strictObject({ skills: z.array(z.string()).optional(), connects: connectListSchema.optional() })
    .optional(),
  examples: z.array(exampleSchema).max(LIMITS.examples).default([]),
  notes: z.array(noteSchema).default([]),
  form_position: positionSchema.optional(),
});

export type WrittenDefinition = z.output<typeof definitionSchema>;

/** An App as stored in a draft or a version. Treat it as immutable: edits share what they do not change. */
export interface AppDefinition extends WrittenDefinition {
  input_schema: Field[];
  stages: Stage[];
  examples: Example[];
  notes: Note[];
  form_position: Position;
}
