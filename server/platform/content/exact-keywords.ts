import type { Ajv, AnySchemaObject, ErrorObject } from "ajv";
import type { DataValidationCxt } from "ajv/dist/types/index.js";
import Big from "big.js";
import { compareNumber, splitNumber } from "lossless-json";
import { type ExactNumber, isExactNumber, isJsonNumber, isRecord, type Json } from "../../../shared/json.ts";

// Ajv knows only doubles. So it is given a copy in which each exact number is a double that is whole just if the number
// is, which settles `type`. Every other keyword that reads a number is defined here, on the original.

const originals = new WeakMap<object, Json>();

/** Only the lists and objects that hold an exact number are copied. */
export function forAjv(value: Json): Json {
  if (typeof value !== "object" || value === null) return value;
  if (isExactNumber(value)) return standIn(value);
  let copy: typeof value | undefined;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const member: Json = Reflect.get(value, key);
    const seen = forAjv(member);
    if (seen === member) continue;
    copy ??= Array.isArray(value) ? [...value] : { ...value };
    Reflect.set(copy, key, seen);
  }
  if (copy) originals.set(copy, value);
  return copy ?? value;
}

function standIn(number: ExactNumber): number {
  const { digits, exponent } = splitNumber(number.digits);
  if (digits.length > exponent + 1) return 0.5;
  return Math.max(-Number.MAX_VALUE, Math.min(Number(number.digits), Number.MAX_VALUE));
}

function originalOf(data: Json, holder: object | undefined, key: string | number | undefined): Json {
  if (typeof data === "object" && data !== null) return originals.get(data) ?? data;
  const original = typeof data === "number" && holder && originals.get(holder);
  return original && key !== undefined ? Reflect.get(Object(original), key) : data;
}

/** What the schema gave for the keyword that failed. */
export function askedBy({ keyword, parentSchema = {} }: ErrorObject): Json {
  return originalOf(parentSchema[keyword], parentSchema, keyword);
}

/** Equal for values that JSON Schema counts as equal. */
function canonical(value: Json): string {
  if (isJsonNumber(value)) {
    const { sign, digits, exponent } = splitNumber(String(value));
    return `${sign}${digits}e${exponent}`;
  }
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (!isRecord(value)) return JSON.stringify(value);
  const members = Object.entries<Json>(value).map(([key, member]) => JSON.stringify(key) + canonical(member));
  return `{${members.sort()}}`;
}

/** The positions of the first two equal items. Ajv's own search compares every pair. */
export function findRepeat(items: Json[]): [number, number] | undefined {
  const seen = new Map<string, number>();
  for (const [index, item] of items.entries()) {
    const text = canonical(item);
    const first = seen.get(text);
    if (first !== undefined) return [first, index];
    seen.set(text, index);
  }
  return undefined;
}

type Test = (value: Json) => boolean;

function oneOf(allowed: Json): Test {
  if (!Array.isArray(allowed) || allowed.length === 0) throw new Error("enum must be a list of at least one value");
  const texts = new Set(allowed.map(canonical));
  return (value) => texts.has(canonical(value));
}

function bound(passes: (order: number) => boolean): (limit: Json) => Test {
  return (limit) => (value) =>
    passes(
      typeof value === "number" && typeof limit === "number"
        ? value - limit
        : compareNumber(String(value), String(limit)),
    );
}

function multipleOf(step: Json): Test {
  const divisor = new Big(String(step));
  return (value) => !divisor.eq(0) && new Big(String(value)).mod(divisor).eq(0);
}

/** `must` completes "The value must be … 10". */
export const NUMBER_KEYWORDS = new Map([
  ["maximum", { must: "<=", test: bound((order) => order <= 0) }],
  ["minimum", { must: ">=", test: bound((order) => order >= 0) }],
  ["exclusiveMaximum", { must: "<", test: bound((order) => order < 0) }],
  ["exclusiveMinimum", { must: ">", test: bound((order) => order > 0) }],
  ["multipleOf", { must: "multiple of", test: multipleOf }],
]);

export function useExactKeywords(ajv: Ajv): void {
  function define(keyword: string, testFor: (asked: Json) => Test, type?: "number" | "array"): void {
    ajv.removeKeyword(keyword).addKeyword({
      keyword,
      type,
      schemaType: type === "array" ? "boolean" : type,
      errors: false,
      compile(asked: Json, schema: AnySchemaObject) {
        const test = testFor(originalOf(asked, schema, keyword));
        return (data: Json, place?: DataValidationCxt) =>
          test(originalOf(data, place?.parentData, place?.parentDataProperty));
      },
    });
  }
  for (const [keyword, { test }] of NUMBER_KEYWORDS) define(keyword, test, "number");
  define("const", (asked) => oneOf([asked]));
  define("enum", oneOf);
  define("uniqueItems", (isAsked) => (items) => !isAsked || !Array.isArray(items) || !findRepeat(items), "array");
}
