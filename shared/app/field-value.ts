import { compareNumber, isNumber } from "lossless-json";
import { isExactNumber } from "../json.ts";
import { LIMITS } from "../limits.ts";
import { addDays, isCalendarDate, monthOf } from "./calendar.ts";
import { dateRangeSchema, type Field, type FieldOption, type FieldValue } from "./field.ts";
import { readTypedNumber } from "./typed-number.ts";

/** `expected` completes the sentence "The field must be …". */
export type Reading = { value: FieldValue } | { expected: string };

export function readFieldValue(field: Field, value: unknown): Reading {
  switch (field.type) {
    case "text":
    case "textarea":
      // A short id is taken as a long one is, or a sender's requests would pass or fail by their digits.
      if (isExactNumber(value) || Number.isInteger(value)) return { value: String(value) };
      return typeof value === "string" ? { value } : { expected: "text" };
    case "number":
    case "slider":
      return readNumber(value, field);
    case "select":
    case "radio":
      return isOption(value, field.options) ? { value } : { expected: `one of: ${listOptions(field.options)}` };
    case "multiselect":
      return Array.isArray(value) && value.every((choice) => isOption(choice, field.options))
        ? { value: [...new Set(value)] }
        : { expected: `a list chosen from: ${listOptions(field.options)}` };
    case "boolean":
      return typeof value === "boolean" ? { value } : { expected: "true or false" };
    case "date":
      return isCalendarDate(value) ? { value } : { expected: dateFault(value) };
    case "daterange":
      return readRange(value);
    case "file":
      if (field.multiple) return readUploadIds(value);
      return typeof value === "string" ? { value } : { expected: "the id of an uploaded file" };
  }
}

/** What a form sends for a date that is half typed or does not exist, since a browser does not say what was typed. */
export const UNFINISHED_DATE = "unfinished";

/** What a value that is no date must be. */
export function dateFault(value: unknown): string {
  if (value === UNFINISHED_DATE) return "a complete date that exists. Check its day, month and year";
  const hasShortYear = typeof value === "string" && /^\d{1,3}-\d\d-\d\d$/.test(value);
  return hasShortYear ? "a date with all four digits of its year" : "a real date, written like 2027-03-15";
}

/** `0` and `false` are answers. */
export function isBlank(value: unknown): boolean {
  if (typeof value === "string") return value.trim() === "";
  if (Array.isArray(value)) return value.length === 0;
  const range = dateRangeSchema.safeParse(value).data;
  return range ? !range.from && !range.to : value === undefined || value === null;
}

/** A dynamic default wins over a fixed one. */
export function defaultOf(field: Field, today: string): FieldValue | undefined {
  if (field.type === "file") return undefined;
  switch ("dynamic_default" in field ? field.dynamic_default : undefined) {
    case "today":
      return today;
    case "yesterday":
      return addDays(today, -1);
    case "last7days":
      return { from: addDays(today, -6), to: today };
    case "last30days":
      return { from: addDays(today, -29), to: today };
    case "thisMonth":
      return monthOf(today);
    case "lastMonth":
      return monthOf(addDays(monthOf(today).from, -1));
    case undefined:
      return isBlank(field.default) ? undefined : field.default;
  }
}

/** Whether a number field would hold this as another number. */
export function wouldRound(literal: string): boolean {
  if (!isNumber(literal)) return false;
  const double = Number(literal);
  return !Number.isFinite(double) || compareNumber(literal, String(double)) !== 0;
}

function readNumber(given: unknown, { min, max }: { min?: number; max?: number }): Reading {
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

/** One id alone is understood, since one zip may be the whole answer. */
function readUploadIds(value: unknown): Reading {
  const ids: unknown[] = Array.isArray(value) ? value : [value];
  if (ids.length > LIMITS.filesInAField)
    return { expected: `at most ${LIMITS.filesInAField.toLocaleString("en")} files` };
  return ids.every((id) => typeof id === "string")
    ? { value: [...new Set(ids)] }
    : { expected: "a list of the ids of uploaded files" };
}

function readRange(value: unknown): Reading {
  const range = dateRangeSchema.safeParse(value).data;
  if (!range) return { expected: "two real dates, from and to, written like 2027-03-15" };
  for (const [end, day] of [
    ["start", range.from],
    ["end", range.to],
  ]) {
    if (day === "") return { expected: `two real dates, but its ${end} is empty` };
    if (!isCalendarDate(day)) return { expected: `two real dates, and its ${end} ${dateFault(day)}` };
  }
  return range.from <= range.to ? { value: range } : { expected: "a range that does not end before it starts" };
}

function isOption(value: unknown, options: FieldOption[]): value is string {
  return options.some((option) => option.value === value);
}

function listOptions(options: FieldOption[]): string {
  const shown = options.slice(0, 20).map((option) => option.value);
  return [...shown, ...(options.length > shown.length ? ["…"] : [])].join(", ");
}
