import { z } from "zod";
import { type AnswerReading, DEFAULT_FIELD_TRAITS, type FieldKind, fieldBaseShape } from "./kind.ts";

export const dateRangeSchema = z.strictObject({ from: z.string(), to: z.string() });

const daySchema = z.strictObject({
  ...fieldBaseShape,
  type: z.literal("date"),
  default: z.string().optional(),
  dynamic_default: z.enum(["today", "yesterday"]).optional(),
});

const rangeSchema = z.strictObject({
  ...fieldBaseShape,
  type: z.literal("daterange"),
  default: dateRangeSchema.optional(),
  dynamic_default: z.enum(["last7days", "last30days", "thisMonth", "lastMonth"]).optional(),
});

export const dateField: FieldKind<"date", typeof daySchema> = {
  ...DEFAULT_FIELD_TRAITS,
  schema: daySchema,
  holds: "date",
  noun: "a date",
  create: (base) => ({ ...base, type: "date" }),
  read: (_field, value) => (isCalendarDate(value) ? { value } : { expected: dateFault(value) }),
  sample: (_field, today) => today,
};

export const dateRangeField: FieldKind<"daterange", typeof rangeSchema> = {
  ...DEFAULT_FIELD_TRAITS,
  schema: rangeSchema,
  holds: "range",
  noun: "a range of dates",
  create: (base) => ({ ...base, type: "daterange" }),
  read: (_field, value) => readRange(value),
  sample: (_field, today) => ({ from: today, to: today }),
};

/** What a form sends for a date that is half typed or does not exist, since a browser does not say what was typed. */
export const UNFINISHED_DATE = "unfinished";

/** What a value that is no date must be. */
export function dateFault(value: unknown): string {
  if (value === UNFINISHED_DATE) return "a complete date that exists. Check its day, month and year";
  const hasShortYear = typeof value === "string" && /^\d{1,3}-\d\d-\d\d$/.test(value);
  return hasShortYear ? "a date with all four digits of its year" : "a real date, written like 2027-03-15";
}

function readRange(value: unknown): AnswerReading {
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

/** Dates are plain calendar strings. They pass through UTC only for arithmetic, so no time zone can shift them. */
export function isCalendarDate(value: unknown): value is string {
  return (
    typeof value === "string" &&
    /^\d{4}-\d\d-\d\d$/.test(value) &&
    !Number.isNaN(Date.parse(value)) &&
    addDays(value, 0) === value
  );
}

export function addDays(date: string, days: number): string {
  const moment = new Date(date);
  moment.setUTCDate(moment.getUTCDate() + days);
  return moment.toISOString().slice(0, 10);
}

/** The whole month in which a date falls. */
export function monthOf(date: string): { from: string; to: string } {
  const from = `${date.slice(0, 8)}01`;
  return { from, to: addDays(`${addDays(from, 31).slice(0, 8)}01`, -1) };
}

/** The calendar date where this browser is. */
export function localToday(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
