// How each kind of argument is read. Dates and amounts are read as the operators read them.
import Big from "big.js";
import { nearestName } from "../../app/nearest-name.ts";
import { isExactNumber } from "../../json.ts";
import { timeZones } from "../../schedules/time-zones.ts";
import { quote } from "../../table/issue-list.ts";
import { amountOf, dateOf, hasNoValue, type Operand, OperandFault } from "../operators.ts";
import { valueAsText } from "../values.ts";
import { type CalendarDate, fromCell, isZone, UNITS, type Unit } from "./calendar.ts";
import { type DateFormat, dateFormat, isLanguage, type NumberFormat, numberFormat } from "./formats.ts";
import type { Parameter } from "./signature.ts";

function expected(what: string, operand: Operand, advice = ""): OperandFault {
  return new OperandFault(operand, `expected ${what}, got ${quote(valueAsText(operand.value))}${advice}`);
}

/** A number or a yes or no is its text. Nothing for a value that is missing. */
export function textOf(operand: Operand): string | undefined {
  const { value } = operand;
  if (typeof value === "string") return value;
  if (hasNoValue(operand)) return undefined;
  if (typeof value !== "object" || isExactNumber(value)) return String(value);
  throw new OperandFault(operand, `expected text, got ${Array.isArray(value) ? "a list" : "an object or a file"}`);
}

export function anything(name: string): Parameter<Operand> {
  return { name, read: (operand) => operand };
}

export function text(name: string): Parameter<string | undefined> {
  return { name, read: textOf };
}

export function number(name: string): Parameter<Big | undefined> {
  return {
    name,
    read(operand): Big | undefined {
      const amount = amountOf(operand);
      return amount && new Big(amount.digits);
    },
  };
}

export function date(name: string): Parameter<CalendarDate | undefined> {
  return {
    name,
    read(operand): CalendarDate | undefined {
      const value = dateOf(operand);
      if (value?.day.length === "2027".length) throw expected("a date", operand);
      return value && fromCell(value, operand.zone);
    },
  };
}

/** A table has no one text for a row, so it is not such a list. */
export const LIST_OF_TEXTS: Parameter<string[] | undefined> = {
  name: "list",
  read(operand): string[] | undefined {
    const { value } = operand;
    if (!Array.isArray(value)) {
      if (hasNoValue(operand)) return undefined;
      throw expected("a list", operand);
    }
    if (value.every((element) => typeof element !== "object" || element === null || isExactNumber(element)))
      return value.map(valueAsText);
    throw new OperandFault(operand, "expected a list of texts or numbers, got rows. Go over them with {{#each}}");
  },
};

export const SEPARATOR: Parameter<string> = {
  name: "separator",
  read(operand): string {
    const separator = textOf(operand);
    if (!separator) throw expected('a separator such as ","', operand);
    return separator;
  },
};

const MOST_PLACES = 12;

export const PLACES: Parameter<number> = {
  name: "places",
  read(operand): number {
    const places = Number(amountOf(operand)?.digits);
    if (Number.isInteger(places) && Math.abs(places) <= MOST_PLACES) return places;
    throw expected(`a whole number of places from -${MOST_PLACES} to ${MOST_PLACES}`, operand);
  },
};

const UNITS_BY_NAME = new Map<string, Unit>(Object.entries(UNITS));

export const UNIT: Parameter<Unit> = {
  name: "unit",
  choices: () => Object.keys(UNITS),
  read(operand): Unit {
    const name = textOf(operand)?.trim().toLowerCase() ?? "";
    const unit = UNITS_BY_NAME.get(name) ?? UNITS_BY_NAME.get(`${name}s`);
    if (!unit) throw expected(`one of ${Object.keys(UNITS).join(", ")}`, operand);
    return unit;
  },
};

export const ZONE: Parameter<string> = {
  name: "zone",
  choices: () => timeZones("UTC"),
  read(operand): string {
    const name = textOf(operand)?.trim() ?? "";
    if (isZone(name)) return name;
    const city = `/${name.toLowerCase().replaceAll(" ", "_")}`;
    const zones = timeZones("UTC");
    const meant =
      zones.find((zone) => zone.toLowerCase().endsWith(city)) ?? (name.includes("/") && nearestName(name, zones));
    throw expected(`a time zone such as ${quote(meant || "Europe/Berlin")}`, operand);
  },
};

export const LANGUAGE: Parameter<string> = {
  name: "language",
  choices: () => ["en", "de", "es", "fr", "it", "nl", "pt"],
  read(operand): string {
    const tag = textOf(operand)?.trim() ?? "";
    if (isLanguage(tag)) return tag;
    throw expected('a language such as "de" or "pt-BR"', operand, isZone(tag) ? ". For a time zone, use in_zone" : "");
  },
};

function format<Format extends object>(
  compile: (pattern: string) => Format | string,
  choices: string[],
): Parameter<Format> {
  return {
    name: "format",
    choices: () => choices,
    read(operand): Format {
      const compiled = compile(textOf(operand) ?? "");
      if (typeof compiled === "string") throw new OperandFault(operand, compiled);
      return compiled;
    },
  };
}

export const DATE_FORMAT = format<DateFormat>(dateFormat, [
  "D MMMM YYYY",
  "MMMM D, YYYY",
  "dddd, D MMMM",
  "YYYY-MM-DD",
  "DD.MM.YYYY",
  "MM/DD/YYYY",
  "YYYY-MM-DD HH:mm",
  "h:mm A",
]);

export const NUMBER_FORMAT = format<NumberFormat>(numberFormat, [
  "#,##0",
  "#,##0.00",
  "$#,##0.00",
  "0.##",
  "0%",
  "0.0%",
]);
