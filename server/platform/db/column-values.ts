import { customAlphabet } from "nanoid";
import { isRecord, stringifyJson } from "../../../shared/json.ts";

// With the `u` flag, a surrogate matches only when it is not half of a pair.
const UNSTORABLE = /[\0\p{Surrogate}]/gu;

// How stringifyJson spells those characters.
const ESCAPED_UNSTORABLE = /\\u(0000|d[89a-f])/;

/** Replaces what Postgres refuses, NUL and half a surrogate pair, with U+FFFD. */
export function storableText(text: string): string {
  return text.replace(UNSTORABLE, "\uFFFD");
}

/** The text for a `json` or `jsonb` column, with every key and string made storable. */
export function storableJson(value: unknown): string {
  const text = stringifyJson(value ?? null);
  return ESCAPED_UNSTORABLE.test(text) ? stringifyJson(value, storableMember) : text;
}

function storableMember(_key: string, value: unknown): unknown {
  if (typeof value === "string") return storableText(value);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [storableText(key), member]));
}

const random = customAlphabet("0123456789abcdefghijklmnopqrstuvwxyz", 22);

/** About 113 random bits, so an id cannot be guessed. */
export function newId(prefix: string): string {
  return `${prefix}_${random()}`;
}
