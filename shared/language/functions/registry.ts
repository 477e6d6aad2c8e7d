// The functions of templates, conditions and formulas. Evaluation, validation, completion, the manual's table and the
// chat builder all go by this list. An empty date or number gives no value, as it does in arithmetic.
import Big from "big.js";
import { parseJsonText } from "../../json.ts";
import { LIMITS } from "../../limits.ts";
import { hasNoValue, OPERATORS, OperandFault } from "../operators.ts";
import { addTo, type CalendarDate, inZone, momentIn, type Unit, unitsBetween, writeDate } from "./calendar.ts";
import {
  anything,
  DATE_FORMAT,
  date,
  LANGUAGE,
  LIST_OF_TEXTS,
  NUMBER_FORMAT,
  number,
  PLACES,
  SEPARATOR,
  text,
  textOf,
  UNIT,
  ZONE,
} from "./parameters.ts";
import type { Given, LanguageFunction } from "./signature.ts";

const [DATE, FROM, TO] = [date("date"), date("from"), date("to")];
const [NUMBER, AMOUNT] = [number("number"), number("amount")];
const [TEXT, OLD, NEW, GLUE] = [text("text"), text("old"), text("new"), text("separator")];
const [WHOLE, PART, VALUE, FALLBACK] = [anything("whole"), anything("part"), anything("value"), anything("fallback")];

function fault(message: string): OperandFault {
  return new OperandFault({ value: undefined }, message);
}

function nowIn(given: Given): CalendarDate {
  return momentIn(given.optional(ZONE) ?? "UTC", Math.floor(given.now() / 1000) * 1000);
}

function requireDay(date: CalendarDate, unit?: Unit): void {
  if (date.precision === "month" && unit?.of !== "month") throw fault(`${writeDate(date)} is a month, and has no day`);
}

/** Before the text is made, which could take all the memory. */
function requireRoom(characters: number): void {
  const most = LIMITS.madeCharacters;
  if (characters > most) throw fault(`the result would be over ${most.toLocaleString("en")} characters, the limit`);
}

function countIn(whole: string, part: string): number {
  let count = 0;
  for (let at = whole.indexOf(part); at >= 0; at = whole.indexOf(part, at + part.length)) count++;
  return count;
}

function ofText(
  name: string,
  description: string,
  example: string,
  change: (text: string) => string,
): LanguageFunction {
  return {
    name,
    parameters: [TEXT],
    returns: "text",
    description,
    example,
    reading: (column) => column,
    run(given): string | undefined {
      const value = given.get(TEXT);
      return value && change(value);
    },
  };
}

const DATES: LanguageFunction[] = [
  {
    name: "today",
    parameters: [ZONE],
    optional: 1,
    returns: "date",
    description: "Today's date, in UTC or in a time zone",
    example: 'today("Europe/Berlin")',
    readsClock: true,
    run: (given) => writeDate({ ...nowIn(given), precision: "day" }),
  },
  {
    name: "now",
    parameters: [ZONE],
    optional: 1,
    returns: "date",
    description: "The date and time, in UTC or in a time zone",
    example: "now()",
    readsClock: true,
    run: (given) => writeDate(nowIn(given)),
  },
  {
    name: "add",
    parameters: [DATE, AMOUNT, UNIT],
    returns: "date",
    description: "A later date, or with a negative amount an earlier one",
    example: 'add(today(), 3, "days")',
    run(given): string | undefined {
      const [start, amount, unit] = [given.get(DATE), given.get(AMOUNT), given.get(UNIT)];
      if (!start || !amount) return undefined;
      requireDay(start, unit);
      if (unit.of !== "time" && !amount.times(unit.size).mod(1).eq(0))
        throw fault(`a date moves by whole ${unit.of}s, and ${amount} makes a part of one`);
      const end = addTo(start, amount.toNumber(), unit);
      if (!end) throw fault("the result is not within the years 1 to 9999");
      return writeDate(end);
    },
  },
  {
    name: "difference",
    parameters: [FROM, TO, UNIT],
    returns: "number",
    description: "The whole units from one date to another, negative if the second is earlier",
    example: 'difference(due, today(), "days")',
    run(given): number | undefined {
      const [from, to, unit] = [given.get(FROM), given.get(TO), given.get(UNIT)];
      if (!from || !to) return undefined;
      for (const each of [from, to]) requireDay(each, unit);
      return unitsBetween(from, to, unit);
    },
  },
  {
    name: "format_date",
    parameters: [DATE, DATE_FORMAT, LANGUAGE],
    optional: 1,
    returns: "text",
    description: "A date as people write it",
    example: 'format_date(due, "D MMMM YYYY")',
    run(given): string | undefined {
      const [value, format, language = "en"] = [given.get(DATE), given.get(DATE_FORMAT), given.optional(LANGUAGE)];
      if (!value) return undefined;
      if (format.needsDay) requireDay(value);
      if (format.needsOffset && value.offset === undefined)
        throw fault(`${writeDate(value)} is in no time zone, so Z has nothing to show`);
      return format.write(value, language);
    },
  },
  {
    name: "in_zone",
    parameters: [DATE, ZONE],
    returns: "date",
    description: "The same moment on the clocks of a time zone",
    example: 'in_zone(sent, "America/New_York")',
    run(given): string | undefined {
      const [value, zone] = [given.get(DATE), given.get(ZONE)];
      return value && writeDate(inZone(value, zone));
    },
  },
];

const TEXTS: LanguageFunction[] = [
  ofText("trim", "Text without the white space around it", "trim(name)", (value) => value.trim()),
  ofText("upper", "Text in capitals", "upper(code)", (value) => value.toUpperCase()),
  ofText("lower", "Text in small letters", "lower(email)", (value) => value.toLowerCase()),
  ofText("capitalize", "Text with a capital at the start of each word only", "capitalize(name)", (value) =>
    value.toLowerCase().replace(/(?<![\p{L}\p{M}\p{N}]['’]?)\p{L}/gu, (letter) => letter.toUpperCase()),
  ),
  {
    name: "split",
    parameters: [TEXT, SEPARATOR],
    returns: "list",
    description: "The list of a text's parts, each trimmed",
    example: 'split(tags, ",")',
    run(given): string[] {
      const [whole, separator] = [given.get(TEXT)?.trim(), given.get(SEPARATOR)];
      const parts = whole ? whole.split(separator, LIMITS.tableRows + 1) : [];
      if (parts.length > LIMITS.tableRows)
        throw fault(`it has over ${LIMITS.tableRows.toLocaleString("en")} parts, the limit`);
      return parts.map((part) => part.trim());
    },
  },
  {
    name: "join",
    parameters: [LIST_OF_TEXTS, GLUE],
    returns: "text",
    description: "A list as one text",
    example: 'join(topics, " and ")',
    run(given): string | undefined {
      const [parts, glue = ""] = [given.get(LIST_OF_TEXTS), given.get(GLUE)];
      requireRoom(parts?.reduce((sum, part) => sum + part.length + glue.length, -glue.length) ?? 0);
      return parts?.join(glue);
    },
  },
  {
    name: "replace",
    parameters: [TEXT, OLD, NEW],
    returns: "text",
    description: "Text with every occurrence of one part replaced",
    example: 'replace(phone, " ", "")',
    // Among decimal commas, a point in the result could be the column's or the author's.
    reading: ({ kind, decimal_mark }) => (decimal_mark === "comma" ? { kind } : undefined),
    run(given): string | undefined {
      const [whole, old, next = ""] = [given.get(TEXT), given.get(OLD), given.get(NEW)];
      if (!whole || !old) return whole;
      if (next.length > old.length) requireRoom(whole.length + countIn(whole, old) * (next.length - old.length));
      return whole.replaceAll(old, () => next);
    },
  },
  {
    name: "contains",
    parameters: [WHOLE, PART],
    returns: "boolean",
    description: "Whether a text has this part, or a list this item",
    example: 'contains(lower(subject), "invoice")',
    run(given): boolean {
      const [whole, part] = [given.get(WHOLE), given.get(PART)];
      if (Array.isArray(whole.value)) return OPERATORS.includes(whole, part);
      const [within, sought] = [textOf(whole), textOf(part)];
      return Boolean(sought && within?.includes(sought));
    },
  },
];

const NUMBERS: LanguageFunction[] = [
  {
    name: "round",
    parameters: [NUMBER, PLACES],
    optional: 1,
    returns: "number",
    description: "A number rounded to so many decimal places, or none. A half goes away from zero",
    example: "round(total * 1.19, 2)",
    run(given): unknown {
      const rounded = given.get(NUMBER)?.round(given.optional(PLACES) ?? 0, Big.roundHalfUp);
      return rounded && (rounded.eq(0) ? 0 : parseJsonText(rounded.toFixed()));
    },
  },
  {
    name: "format_number",
    parameters: [NUMBER, NUMBER_FORMAT, LANGUAGE],
    optional: 1,
    returns: "text",
    description: "A number as people write it",
    example: 'format_number(total, "$#,##0.00")',
    run(given): string | undefined {
      const [value, write] = [given.get(NUMBER), given.get(NUMBER_FORMAT)];
      return value && write(value, given.optional(LANGUAGE) ?? "en");
    },
  },
];

/** A call of it stands for one of its arguments, so a table that it gives is still written as CSV. */
export const DEFAULT: LanguageFunction = {
  name: "default",
  parameters: [VALUE, FALLBACK],
  returns: "either",
  description: "A value, or another where that is empty",
  example: 'default(name, "there")',
  run: (given) => given.get(hasNoValue(given.get(VALUE)) ? FALLBACK : VALUE).value,
};

export const FUNCTIONS: ReadonlyMap<string, LanguageFunction> = new Map(
  [...DATES, ...TEXTS, ...NUMBERS, DEFAULT].map((each) => [each.name, each]),
);
