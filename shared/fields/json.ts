import { z } from "zod";
import { refinementShape } from "../app/data-type.ts";
import type { FieldValue } from "../app/field.ts";
import { propertiesOf, stringsIn, typesOf } from "../app/fit.ts";
import { asJsonInSteps, isRecord, type Json, jsonValue, stringifyJson } from "../json.ts";
import { LIMITS } from "../limits.ts";
import { parseJson } from "../parse-json.ts";
import { atOnce } from "../table/steps.ts";
import { type AnswerReading, DEFAULT_FIELD_TRAITS, type FieldKind, fieldBaseShape } from "./kind.ts";

const schema = z.strictObject({
  ...fieldBaseShape,
  type: z.literal("json"),
  default: jsonValue.optional(),
  schema: refinementShape.schema,
});

/** Only the server can check an answer against the field's `schema`, since a pattern may need stopping. */
export const jsonField: FieldKind<"json", typeof schema> = {
  ...DEFAULT_FIELD_TRAITS,
  schema,
  holds: "json",
  noun: "structured data",
  isTyped: true,
  titleRank: 3,
  create: (base, from) => ({ ...base, type: "json", ...("schema" in from && from.schema && { schema: from.schema }) }),
  read: (_field, given) => readJsonAnswer(given),
  sample: (field) => sampleOf(field.schema) ?? "",
};

/**
 * Any text is a JSON value, so text that was meant as JSON and is not travels under this key. Whoever checks the form
 * then says where it goes wrong, and a box that is filled in again gets it back.
 */
const UNFINISHED = "$unfinished_json";

function unfinishedText(answer: unknown): string | undefined {
  const text = isRecord(answer) && Object.hasOwn(answer, UNFINISHED) ? answer[UNFINISHED] : undefined;
  return typeof text === "string" ? text : undefined;
}

/** The answer for JSON as a person types it. */
export function answerInJsonText(text: string): FieldValue {
  if (text.trim() === "") return "";
  const parsed = parseJson(text);
  // A typed `null` says "nothing", where a null answer would take the default.
  return parsed.ok && asAnswer(parsed.value) !== undefined ? (parsed.value ?? "") : { [UNFINISHED]: text };
}

function asAnswer(given: unknown): Json | undefined {
  return atOnce(asJsonInSteps(given, LIMITS.answerDepth));
}

/** `expected` says what is wrong with text that is not JSON. */
export function readJsonAnswer(given: unknown): AnswerReading {
  const text = unfinishedText(given);
  const parsed = text === undefined ? undefined : parseJson(text);
  if (parsed?.ok === false) return { expected: `valid JSON. ${parsed.issues[0]?.message.replace(/\.$/, "")}` };
  const value = asAnswer(parsed ? parsed.value : given);
  if (value !== undefined && value !== null) return { value };
  return { expected: `a JSON value, nested at most ${LIMITS.answerDepth} levels deep` };
}

/** Indenting a longer one could make it many times as long. */
const LONGEST_INDENTED = 100_000;
const LONGEST_LINE = 60;

/** An answer as a person reads and edits it. */
export function jsonTextOf(answer: Json | undefined): string {
  if (answer === undefined || answer === "") return "";
  const text = stringifyJson(answer);
  const isIndented = text.length > LONGEST_LINE && text.length <= LONGEST_INDENTED;
  return unfinishedText(answer) ?? (isIndented ? stringifyJson(answer, null, 2) : text);
}

function sampleOf(given: Json | undefined): Json {
  const part = isRecord(given) ? given : {};
  const listed = part.examples ?? part.enum;
  const stated = part.const ?? part.default ?? (Array.isArray(listed) ? listed[0] : undefined);
  if (stated !== undefined) return stated;
  switch (typesOf(part).find((type) => type !== "null")) {
    case "string":
      return "Example";
    case "number":
    case "integer":
      return part.minimum ?? 1;
    case "boolean":
      return true;
    case "array":
      return [sampleOf(part.items)];
    default: {
      const properties = isRecord(part.properties) ? part.properties : {};
      const names = new Set([...propertiesOf(part).keys(), ...stringsIn(part.required)]);
      return Object.fromEntries([...names].map((name) => [name, sampleOf(properties[name])]));
    }
  }
}
