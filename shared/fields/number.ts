import { compareNumber, isNumber } from "lossless-json";
import { z } from "zod";
import type { FieldOf } from "../app/field.ts";
import { isExactNumber } from "../json.ts";
import { type AnswerReading, DEFAULT_FIELD_TRAITS, type FieldKind, fieldBaseShape } from "./kind.ts";

const schema = z.strictObject({
  ...fieldBaseShape,
  type: z.enum(["number", "slider"]),
  default: z.number().optional(),
  min: z.number().optional(),
  max: z.number().optional(),
  step: z.number().positive().optional(),
});

export const numberField: FieldKind<"number", typeof schema> = {
  ...DEFAULT_FIELD_TRAITS,
  schema,
  holds: "number",
  noun: "a number",
  isTyped: true,
  titleRank: 3,
  create(base, from): FieldOf<"number"> {
    const range = from.type === "number" || from.type === "slider" ? from : undefined;
    return { ...base, type: "number", min: range?.min, max: range?.max, step: range?.step };
  },
  read: (field, given) => readNumber(given, field),
  sample: ({ min, max = 1 }) => min ?? Math.min(1, max),
};

export const sliderField: FieldKind<"slider", typeof schema> = {
  ...numberField,
  isTyped: false,
  titleRank: 4,
  create: (base, from) => ({ ...numberField.create(base, from), type: "slider" }),
};

/** Whether a number field would hold this as another number. */
export function wouldRound(literal: string): boolean {
  if (!isNumber(literal)) return false;
  const double = Number(literal);
  return !Number.isFinite(double) || compareNumber(literal, String(double)) !== 0;
}

function readNumber(given: unknown, { min, max }: { min?: number; max?: number }): AnswerReading {
  if ((isExactNumber(given) || typeof given === "string") && wouldRound(String(given)))
    return {
      expected: "a number of up to 15 digits, since a longer one would be rounded. A text field keeps every digit",
    };
  const typed = typeof given === "string" ? readTypedNumber(given) : undefined;
  if (typed && "expected" in typed) return typed;
  const value = isExactNumber(given) ? Number(given.digits) : given;
  if (typeof value !== "number" || !Number.isFinite(value)) return { expected: "a number" };
  if (min !== undefined && value < min) return { expected: `at least ${min}` };
  if (max !== undefined && value > max) return { expected: `at most ${max}` };
  return { value };
}

/** `digits` is a number as JSON writes it. `expected` completes the sentence "It must be …". */
export type TypedNumber = { digits: string } | { expected: string };

const PLAIN = /^([+-]?)(?=[.,]?\d)(\d*)(?:[.,](\d*))?(e[+-]?\d+)?$/i;
/** Groups of three, or of two before the last as in India, and then decimals after another mark. */
const GROUPED = /^([+-]?[1-9]\d{0,2}([., '’])(?:(?:\d{3}\2)*|(?:\d\d\2)*)\d{3})(?:(?!\2)[.,](\d*))?$/;
const THOUSANDS_OR_DECIMALS = /^[+-]?[1-9]\d{0,2}([.,])\d{3}$/;

/**
 * A number as a person types it: `12.5`, `12,5`, `1 234,5`, `1,234.5`. One mark before three digits may be either kind,
 * so it is read only when it is the typist's own decimal mark.
 */
export function readTypedNumber(typed: string, decimalMark?: string): TypedNumber {
  // Not NFKC, which would read 10² as 102.
  const text = typed
    .trim()
    .replace(/[！-～]/g, (wide) => wide.normalize("NFKC"))
    .replace(/\s/g, " ")
    .replace("−", "-");
  const mark = THOUSANDS_OR_DECIMALS.exec(text)?.[1];
  if (mark && mark !== decimalMark) {
    const [whole, fraction] = [text.replace(mark, ""), text.replace(mark, mark === "," ? "." : ",")];
    return { expected: `a number that reads one way only. For “${text}”, write ${whole} or ${fraction}` };
  }
  const [, groups, separator = "", decimals = ""] = (!mark && GROUPED.exec(text)) || [];
  const plain = PLAIN.exec(groups ? `${groups.replaceAll(separator, "")}.${decimals}` : text);
  if (!plain) return { expected: `a number like 12.5, which “${shortened(text)}” is not` };
  const [, sign, whole = "", fraction, exponent = ""] = plain;
  return {
    digits: `${sign === "-" ? "-" : ""}${whole.replace(/^0+/, "") || "0"}${fraction ? `.${fraction}` : ""}${exponent}`,
  };
}

function shortened(text: string): string {
  const letters = [...text.slice(0, 60)];
  return letters.length > 24 ? `${letters.slice(0, 24).join("")}…` : text;
}
