import { compareNumber, isInteger, isNumber, isSafeNumber, splitNumber } from "lossless-json";
import { z } from "zod";
import { atOnce, type Steps } from "./table/steps.ts";

export type Json = string | number | ExactNumber | boolean | null | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

// Node 20 has no JSON.rawJSON, and gives a reviver no source text. So an exact number passes the engine's own reader
// and writer as a string that begins with this mark, which no data can guess. lossless-json's reader would need none,
// but took 70 times the time and 24 times the memory on 11 MB of records.
const MARK = `exact${crypto.getRandomValues(new Uint32Array(4)).join("")}:`;
const MARKED = new RegExp(`"${MARK}([\\d.eE+-]+)"`, "g");
let isWriting = false;

/** A JSON number that a double would change, such as a 19-digit id, as it was written. */
export class ExactNumber {
  readonly digits: string;

  constructor(digits: string) {
    if (!isNumber(digits)) throw new SyntaxError(`${digits} is not a JSON number.`);
    this.digits = digits;
    Object.freeze(this);
  }

  toString(): string {
    return this.digits;
  }

  /** Any writer but `stringifyJson` gets the digits as text, so none is lost there either. */
  toJSON(): string {
    return isWriting ? MARK + this.digits : this.digits;
  }
}

export function isExactNumber(value: unknown): value is ExactNumber {
  return value instanceof ExactNumber;
}

export function isJsonNumber(value: unknown): value is number | ExactNumber {
  return Number.isFinite(value) || isExactNumber(value);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isExactNumber(value);
}

/** The most digits that C's `%.17g` and its like print for a double: 0.10000000000000001 is their 0.1. */
const DOUBLE_DIGITS = 17;

/** Whole numbers past 2^53 do, so that ids of one length are of one kind. Not so 1e20, which JSON writes in full. */
function needsDigits(literal: string): boolean {
  const double = Number(literal);
  const printed = String(double);
  if (isInteger(literal)) return !isSafeNumber(literal) && !(printed === literal && literal.endsWith("000000"));
  if (!Number.isFinite(double)) return true;
  if (compareNumber(literal, printed) === 0) return false;
  const isFullPrint = splitNumber(literal).digits.length === DOUBLE_DIGITS;
  return !isFullPrint || compareNumber(literal, double.toPrecision(DOUBLE_DIGITS)) !== 0;
}

/** The value of one JSON number. */
export function readNumber(literal: string): number | ExactNumber {
  return needsDigits(literal) ? new ExactNumber(literal) : Number(literal);
}

/** `JSON.parse`, but no number is changed. */
export function parseJsonText(text: string): Json {
  const marked = markText(text);
  if (marked.length === text.length) return JSON.parse(text);
  try {
    return unmarkValue<Json>(JSON.parse(marked));
  } catch {
    // This throws too, with the right position and no mark.
    return JSON.parse(text);
  }
}

type Replacer = (key: string, member: unknown) => unknown;

/** `JSON.stringify`, with each exact number bare. A replacer meets such a number as a string, and must leave it be. */
export function stringifyJson(value: unknown, replacer?: Replacer | null, indent?: number): string {
  const text = writeMarked(value, replacer ?? undefined, indent);
  return text && unmarkText(text);
}

function writeMarked(value: unknown, replacer?: Replacer, indent?: number): string {
  const wasWriting = isWriting;
  isWriting = true;
  try {
    return JSON.stringify(value, replacer, indent);
  } finally {
    isWriting = wasWriting;
  }
}

// These four carry exact numbers through a library that reads or writes the JSON itself: `markText` before it reads
// and `unmarkValue` after, `markValue` before it writes and `unmarkText` after.

const LONG_NUMBER = /(?<![^\s,:[])-?\d(?:[\d.]{15}|[\d.]{0,14}[eE][+-]?\d{3})[\d.eE+-]*(\s*:)?/g;

export function markText(text: string): string {
  let marked = "";
  let copied = 0;
  let stringEnd = -1;
  let quote: number | undefined;
  for (const { 0: literal, 1: colon, index } of text.matchAll(LONG_NUMBER)) {
    if (index < stringEnd || colon || !isNumber(literal) || !needsDigits(literal)) continue;
    for (quote ??= text.indexOf('"'); quote >= 0 && quote < index; quote = text.indexOf('"', stringEnd + 1))
      stringEnd = closingQuote(text, quote);
    if (index < stringEnd) continue;
    marked += `${text.slice(copied, index)}"${MARK}${literal}"`;
    copied = index + literal.length;
  }
  return marked + text.slice(copied);
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/** In place. */
export function unmarkValue<Parsed>(value: Parsed): Parsed {
  const whole = { value };
  const pending: object[] = [whole];
  for (let holder = pending.pop(); holder; holder = pending.pop()) {
    for (const key of Array.isArray(holder) ? holder.keys() : Object.keys(holder)) {
      const member: unknown = Reflect.get(holder, key);
      if (typeof member === "object" && member !== null) pending.push(member);
      else if (typeof member === "string" && member.startsWith(MARK))
        Reflect.set(holder, key, new ExactNumber(member.slice(MARK.length)));
    }
  }
  return whole.value;
}

/** A copy, if it holds an exact number. */
export function markValue<Written>(value: Written): Written {
  const text = writeMarked(value);
  return text?.includes(MARK) ? JSON.parse(text) : value;
}

export function unmarkText(text: string): string {
  return text.includes(MARK) ? text.replace(MARKED, "$1") : text;
}

const VALUES_A_STEP = 50_000;

/** The value itself, if it is nothing but JSON, in no more than `depth` levels of lists and objects. */
export function* asJsonInSteps(whole: unknown, depth = Infinity): Steps<Json | undefined> {
  let seen = 0;
  for (let level: unknown[][] = [[whole]], left = depth; level.length > 0; left--) {
    if (left < 0) return undefined;
    const next: unknown[][] = [];
    for (const members of level) {
      for (const value of members) {
        if (++seen % VALUES_A_STEP === 0) yield;
        if (Array.isArray(value)) next.push(value);
        else if (isPlainRecord(value)) next.push(Object.values(value));
        else if (!(typeof value === "string" || typeof value === "boolean" || value === null || isJsonNumber(value)))
          return undefined;
      }
    }
    level = next;
  }
  // A generator cannot be a type guard.
  return whole as Json;
}

function isJson(value: unknown): value is Json {
  return atOnce(asJsonInSteps(value)) !== undefined;
}

function isPlainRecord(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && (Object.getPrototypeOf(value) ?? Object.prototype) === Object.prototype;
}

/** In place of `z.json()`, which refuses an exact number, drops a `__proto__` key and copies all that it checks. */
export const jsonValue: z.ZodType<Json> = z.unknown().refine(isJson, "Expected a JSON value.");

/** Whether two values would be the same once stored: the order of keys and keys set to `undefined` do not count. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (isExactNumber(a) || isExactNumber(b))
    return isJsonNumber(a) && isJsonNumber(b) && compareNumber(String(a), String(b)) === 0;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((element, index) => sameJson(element, b[index]));
  }
  if (!isRecord(a) || !isRecord(b)) return false;
  // Plain loops, as this runs over every stage on each keystroke.
  for (const key in a) if (!sameJson(a[key], own(b, key))) return false;
  for (const key in b) if (b[key] !== undefined && !Object.hasOwn(a, key)) return false;
  return true;
}

/** Every key that any of the records has, once. */
export function keysOf(...records: object[]): string[] {
  return [...new Set(records.flatMap(Object.keys))];
}

/** An own property only, since a tool's argument may well be called `constructor`. */
export function own(record: object, key: string): unknown {
  return Object.hasOwn(record, key) ? Reflect.get(record, key) : undefined;
}

/** Undefined for text that is not JSON. */
export function jsonIn(text: string): Json | undefined {
  try {
    return parseJsonText(text);
  } catch {
    return undefined;
  }
}
