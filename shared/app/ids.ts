import { customAlphabet } from "nanoid";
import { z } from "zod";

export const RESERVED_IDS: readonly string[] = ["input", "item", "stages"];

export const idSchema = z
  .string()
  .max(64)
  .regex(/^[a-z][a-z0-9_]*$/, "An id starts with a lower-case letter and holds only a-z, 0-9 and _.");

export const uidSchema = z.string().regex(/^[A-Za-z0-9_-]{1,64}$/, "A uid holds up to 64 letters, digits, _ and -.");

export const newUid: () => string = customAlphabet("0123456789abcdefghijklmnopqrstuvwxyz", 12);

/** Something as stored: its `uid`, which a writer may leave out, has been filled in. */
export type WithUid<T> = T & { uid: string };

export const positionSchema = z.strictObject({ x: z.number(), y: z.number() });
export type Position = z.output<typeof positionSchema>;

export function idAsWords(id: string): string {
  return id.charAt(0).toUpperCase() + id.slice(1).replaceAll("_", " ");
}

/** Leaves room for a suffix within an id's 64 characters. */
const LONGEST_STEM = 56;

/** Words that a template or a condition would not read as a name. */
const KEYWORDS = ["true", "false", "null", "undefined", "this", "else"];

/** A valid id for a name, not among `taken`. A name with no Latin letters gets `fallback`. */
export function deriveId(name: string, taken: Iterable<string>, fallback = "untitled"): string {
  const stem =
    name
      .normalize("NFKD")
      .replace(/\p{Mark}/gu, "")
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "_")
      .replace(/^[^a-z]+/, "")
      .slice(0, LONGEST_STEM)
      .replace(/_$/, "") || fallback;
  const unavailable = new Set([...taken, ...RESERVED_IDS, ...KEYWORDS]);
  let id = stem;
  for (let count = 2; unavailable.has(id); count++) id = `${stem}_${count}`;
  return id;
}

/**
 * The id of something that is given a new name. It follows the name, unless the author chose one that the old name
 * does not explain. `taken` may hold its present id.
 */
export function followName({ id, name }: { id: string; name?: string }, newName: string, taken: string[]): string {
  if (unnumbered(id) !== unnumbered(deriveId(name?.trim() || id, [], id))) return id;
  const others = taken.filter((other) => other !== id);
  return deriveId(newName, others, id);
}

function unnumbered(id: string): string {
  return id.replace(/(_\d+)+$/, "");
}
