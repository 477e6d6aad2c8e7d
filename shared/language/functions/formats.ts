// The patterns of `format_date` and `format_number`. A pattern is compiled to its writer, or to what is wrong with it.
import Big from "big.js";
import { quote } from "../../table/issue-list.ts";
import { type CalendarDate, writeOffset } from "./calendar.ts";
import { cached } from "./signature.ts";

export const isLanguage = cached((tag) => {
  try {
    return /^[a-z]{2,3}(?:-|$)/.test(tag) && Intl.DateTimeFormat.supportedLocalesOf(tag).length > 0;
  } catch {
    return false;
  }
});

function names(count: number, options: Intl.DateTimeFormatOptions): (language: string) => string[] {
  return cached((language) => {
    const format = new Intl.DateTimeFormat(language, { ...options, timeZone: "UTC", calendar: "gregory" });
    // 2023 began on a Sunday, which is day 0 of the week.
    return Array.from({ length: count }, (_, at) => {
      const date = options.weekday ? Date.UTC(2023, 0, 1 + at) : Date.UTC(2023, at);
      const month = format.formatToParts(date).find(({ type }) => type === "month")?.value;
      return options.day && month ? month : format.format(date);
    });
  });
}

const MONTHS = names(12, { month: "long" });
/** Beside a day, many languages inflect the month. */
const MONTHS_OF_DAYS = names(12, { month: "long", day: "numeric" });
const SHORT_MONTHS = names(12, { month: "short" });
const WEEKDAYS = names(7, { weekday: "long" });
const SHORT_WEEKDAYS = names(7, { weekday: "short" });

interface DateFacts {
  date: Date;
  offset: number;
  language: string;
  hasDay: boolean;
}

const padded = (number: number, digits = 2): string => String(number).padStart(digits, "0");

const DATE_TOKENS = new Map<string, (facts: DateFacts) => string | number | undefined>([
  ["YYYY", ({ date }) => padded(date.getUTCFullYear(), 4)],
  ["YY", ({ date }) => padded(date.getUTCFullYear() % 100)],
  ["MMMM", ({ date, language, hasDay }) => (hasDay ? MONTHS_OF_DAYS : MONTHS)(language)[date.getUTCMonth()]],
  ["MMM", ({ date, language }) => SHORT_MONTHS(language)[date.getUTCMonth()]],
  ["MM", ({ date }) => padded(date.getUTCMonth() + 1)],
  ["M", ({ date }) => date.getUTCMonth() + 1],
  ["DD", ({ date }) => padded(date.getUTCDate())],
  ["D", ({ date }) => date.getUTCDate()],
  ["dddd", ({ date, language }) => WEEKDAYS(language)[date.getUTCDay()]],
  ["ddd", ({ date, language }) => SHORT_WEEKDAYS(language)[date.getUTCDay()]],
  ["HH", ({ date }) => padded(date.getUTCHours())],
  ["H", ({ date }) => date.getUTCHours()],
  ["hh", ({ date }) => padded(date.getUTCHours() % 12 || 12)],
  ["h", ({ date }) => date.getUTCHours() % 12 || 12],
  ["mm", ({ date }) => padded(date.getUTCMinutes())],
  ["ss", ({ date }) => padded(date.getUTCSeconds())],
  ["A", ({ date }) => (date.getUTCHours() < 12 ? "AM" : "PM")],
  ["a", ({ date }) => (date.getUTCHours() < 12 ? "am" : "pm")],
  ["Z", ({ offset }) => writeOffset(offset)],
  ["T", () => "T"],
]);

const LONGEST_PATTERN = 200;

export interface DateFormat {
  needsDay: boolean;
  needsOffset: boolean;
  write(date: CalendarDate, language: string): string;
}

export const dateFormat = cached((pattern): DateFormat | string => {
  const advice = 'Write it like "YYYY-MM-DD HH:mm" or "dddd, D MMMM", with other words in [brackets]';
  if (pattern.length > LONGEST_PATTERN) return `a format holds up to ${LONGEST_PATTERN} characters`;
  const pieces = [...pattern.matchAll(/\[([^\]]*)\]|([A-Za-z])\2*|./gs)];
  const tokens = pieces.flatMap(([piece, , letter]) => (letter ? piece : []));
  const has = (token: RegExp): boolean => tokens.some((each) => token.test(each));
  const unknown = tokens.find((token) => !DATE_TOKENS.has(token));
  if (unknown) return `${quote(unknown)} is not a part of a date. ${advice}`;
  if (tokens.length === 0) return `${quote(pattern)} shows no part of a date. ${advice}`;
  // Each of these would write something that looks right and is not.
  if (has(/mm/) && !has(/[Hhs]/)) return "mm is the minutes. Write MM for the month";
  if (/[Hh]:M/.test(pattern)) return "MM is the month. Write mm for the minutes";
  if (has(/h/) && !has(/[Aa]/)) return "h counts to 12, so it needs A for AM or PM. Write HH to count to 24";
  const hasDay = has(/D/);
  return {
    needsDay: has(/[DdHh]/),
    needsOffset: has(/Z/),
    write({ wall, offset = 0 }, language): string {
      const facts = { date: new Date(wall), offset, language, hasDay };
      return pieces.map(([piece, literal]) => literal ?? DATE_TOKENS.get(piece)?.(facts) ?? piece).join("");
    },
  };
});

const numberStyle = cached((language) => {
  const format = new Intl.NumberFormat(language, { numberingSystem: "latn", useGrouping: "always" });
  return { format, mark: format.formatToParts(0.5).find(({ type }) => type === "decimal")?.value ?? "." };
});

const NUMBER_PATTERN = /^([^\d#]*?)(#+,##[#0]|#*0+|#+)(?:\.(?=[0#])(0*)(#*))?([^\d#]*)$/;

export type NumberFormat = (number: Big, language: string) => string;

export const numberFormat = cached((pattern): NumberFormat | string => {
  const match = pattern.length > LONGEST_PATTERN ? null : NUMBER_PATTERN.exec(pattern);
  const [, before = "", digits = "", fixed = "", free = "", after = ""] = match ?? [];
  if (!match || /[.,]$/.test(before) || /^[.,]/.test(after)) {
    return `${quote(pattern)} is not a format for numbers. Write it like "#,##0.00", "$0.00" or "0.#%". A language such as "de" gives its own separators`;
  }
  const scale = `${before}${after}`.includes("%") ? 100 : 1;
  return (number, language) => {
    const { format, mark } = numberStyle(language);
    const rounded = number.times(scale).round(fixed.length + free.length, Big.roundHalfUp);
    const [whole = "", decimals = ""] = rounded.abs().toFixed().split(".");
    const fraction = decimals.padEnd(fixed.length, "0");
    const integer = digits.includes(",")
      ? format.format(BigInt(whole))
      : whole.padStart(digits.replaceAll("#", "").length, "0");
    return `${rounded.lt(0) ? "-" : ""}${before}${integer}${fraction && mark}${fraction}${after}`;
  };
});
