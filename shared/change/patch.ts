import { z } from "zod";
import { uidSchema } from "../app/ids.ts";
import { sameJson } from "../json.ts";
import { PART_LISTS } from "./parts.ts";
import { invertStrokes, joinStrokes, strokeSchema } from "./strokes.ts";
import { typingOf } from "./typing.ts";

/** Typing that has hopped about more than this starts a new patch. */
const MOST_STROKES_JOINED = 100;

const listSchema = z.enum(PART_LISTS);

/** From the App to one of its parts. Empty for the App itself. */
const addressSchema = z.array(z.object({ list: listSchema, uid: uidSchema })).max(2);
export type Address = z.output<typeof addressSchema>;

const operationSchema = z.discriminatedUnion("op", [
  // `before` is what the author saw, so a value that has changed since can be merged. An absent value is an absent key.
  z.object({
    op: z.literal("set"),
    at: addressSchema,
    key: z.string(),
    before: z.unknown().optional(),
    after: z.unknown().optional(),
    /** How it was typed, in the value itself or in the text at `path` within it. */
    typed: z.object({ path: z.array(z.string()), strokes: z.array(strokeSchema) }).optional(),
    /** Leaves as it is whatever someone else has set since. */
    spare: z.boolean().optional(),
  }),
  z.object({
    op: z.enum(["add", "remove"]),
    at: addressSchema,
    list: listSchema,
    part: z.looseObject({ uid: uidSchema, id: z.string().optional() }),
    /** The uid of the part just ahead of it, or null for the first. */
    follows: uidSchema.nullable(),
    /** Refuses a removal if the part has come to hold more than `part`, or to feed another stage. */
    spare: z.boolean().optional(),
  }),
  z.object({
    op: z.literal("order"),
    at: addressSchema,
    list: listSchema,
    before: z.array(uidSchema),
    after: z.array(uidSchema),
  }),
]);
export type PatchOperation = z.output<typeof operationSchema>;
export type SetOperation = Extract<PatchOperation, { op: "set" }>;

/** Operations on the linked form of an App, to be applied in order. */
export const patchSchema = z.array(operationSchema);
export type Patch = z.output<typeof patchSchema>;

export function invertPatch(patch: Patch): Patch {
  return patch.map(invert).reverse();
}

/**
 * One patch in place of two, when the second only carries on from where the first left the same settings, as the
 * keystrokes of a word and the frames of a drag do.
 */
export function joinPatches(first: Patch, second: Patch): Patch | undefined {
  if (first.length !== second.length) return undefined;
  const joined = first.flatMap((earlier, index): Patch => {
    const later = second[index];
    if (earlier.op !== "set" || later?.op !== "set") return [];
    const carriesOn = earlier.key === later.key && sameJson([earlier.at, earlier.after], [later.at, later.before]);
    if (!carriesOn || earlier.spare !== later.spare || !sameJson(earlier.typed?.path, later.typed?.path)) return [];
    if (!earlier.typed || !later.typed) return [{ ...earlier, after: later.after }];
    const strokes = joinStrokes(earlier.typed.strokes, later.typed.strokes);
    const typed = { ...earlier.typed, strokes };
    return strokes.length > MOST_STROKES_JOINED ? [] : [{ ...earlier, after: later.after, typed }];
  });
  return joined.length === first.length ? joined : undefined;
}

function invert(operation: PatchOperation): PatchOperation {
  switch (operation.op) {
    case "set": {
      const typing = typingOf(operation);
      const typed = typing && { path: typing.path, strokes: invertStrokes(typing.before, typing.strokes) };
      return { ...operation, before: operation.after, after: operation.before, typed };
    }
    case "order":
      return { ...operation, before: operation.after, after: operation.before };
    case "add":
      return { ...operation, op: "remove" };
    case "remove":
      return { ...operation, op: "add" };
  }
}
