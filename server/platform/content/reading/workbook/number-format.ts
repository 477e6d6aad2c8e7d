import Big from "big.js";
import { format, getFormatFromId, getFormatInfo, isValidFormat, type Token, tokenize } from "numfmt";
import { unitOf } from "../../../../../shared/table/number-cell.ts";

/** A document gets each cell as it is shown. A table keeps what the format means, and every digit. */
export type View = "document" | "table";

export interface NumberFormat {
  /** Whether its numbers are quantities that could be added up, unlike dates, rates and codes. */
  isAmount: boolean;
  /** The currency or measure that it shows and its numbers leave out. */
  unit?: string;
  /** Whether it shows a date, a time of day or a duration. */
  isTemporal: boolean;
  /** Whether this number counts days from the workbook's epoch. */
  countsDays(value: number): boolean;
  /** `stored` is the number as the file spells it. */
  number(value: number, stored: string): string;
  text(text: string): string;
}

const SECONDS_IN_A_DAY = 86_400;
/** 10000-01-01. From here on a spreadsheet shows no date. */
const END_OF_DATES = 2_958_466;

/**
 * These built-in formats follow the region of whoever opens the file. 14 is day first in London and month first in New
 * York, and the rest are East Asian and Thai. Each is given a pattern that reads one way.
 */
const REGIONAL: [pattern: string, ids: number[]][] = [
  ["yyyy-mm-dd", [14, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58, 71, 72, 73, 74, 81]],
  ["yyyy-mm-dd hh:mm", [22, 77]],
  ["h:mm", [32, 75]],
  ["h:mm:ss", [33, 76]],
  ["# ?/?", [69]],
  ["# ??/??", [70]],
  ["mm:ss", [78]],
  ["[h]:mm:ss", [79]],
  ["mm:ss.0", [80]],
];
/** A time of day in one region, and a date in another. */
const DATE_OR_TIME = [34, 35, 52, 53, 55, 56];
const LAST_BUILT_IN = 81;

/** A fraction is stored with binary noise (1.1000000000000001) past the 15 digits that a spreadsheet shows. */
function plainNumber(value: number, stored: string): string {
  if (Number.isSafeInteger(value)) return String(value);
  if (/^-?\d+$/.test(stored)) return stored;
  const text = String(Number.isInteger(value) || stored.length < 16 ? value : Number(value.toPrecision(15)));
  return text.includes("e-") && Math.abs(value) > 1e-20 ? new Big(text).toFixed() : text;
}

function withDecimals(digits: string, least: number): string {
  const [whole, fraction = ""] = digits.split(".");
  return least > fraction.length && !digits.includes("e") ? `${whole}.${fraction.padEnd(least, "0")}` : digits;
}

/** The smallest pattern for a clock that drops none of the value's seconds. */
function clockPattern(hours: string, value: number, showsFractions: boolean): string {
  const seconds = Math.abs(value) * SECONDS_IN_A_DAY;
  if (showsFractions && Math.round(seconds * 1000) % 1000 !== 0) return `${hours}:mm:ss.000`;
  return Math.round(seconds) % 60 === 0 ? `${hours}:mm` : `${hours}:mm:ss`;
}

/** numfmt wraps a negative time around midnight, where a spreadsheet shows a minus. */
function signed(pattern: string, value: number): string {
  return value < 0 ? `-${format(pattern, -value)}` : format(pattern, value);
}

function isoDate(value: number, { showsTime = false, showsFractions = false }): string {
  const clock = clockPattern("hh", value, showsFractions);
  const isMidnight = clock === "hh:mm" && Math.round(value * SECONDS_IN_A_DAY) % SECONDS_IN_A_DAY === 0;
  if (isMidnight && !showsTime) return format("yyyy-mm-dd", value);
  return format(value >= 0 && value < 1 ? clock : `yyyy-mm-dd ${clock}`, value);
}

function isDigit({ type }: Token): boolean {
  return type === "ZERO" || type === "HASH" || type === "QMARK";
}

const LITERALS = new Set(["STRING", "ESCAPED", "CHAR", "MINUS", "PLUS", "SPACE", "PAREN", "DIGIT", "SLASH", "COMMA"]);

function literalsIn(tokens: Token[]): string {
  return tokens.map(({ type, value }) => (LITERALS.has(type) ? value : "")).join("");
}

/** A format code, taken apart. */
class Pattern {
  readonly code: string;
  readonly tokens: Token[];
  /** The section for positive numbers, or the first that shows digits. */
  readonly main: Token[];
  readonly isValid: boolean;
  readonly isTemporal: boolean;

  constructor(code: string) {
    this.tokens = tokenize(code);
    this.isValid = isValidFormat(code);
    this.isTemporal = this.isValid
      ? getFormatInfo(code).isDate || this.has("DURATION")
      : this.has("DATETIME") && !this.tokens.some(isDigit) && !this.has("GENERAL");
    const sections: Token[][] = [[]];
    for (const token of this.tokens) {
      if (token.type === "BREAK") sections.push([]);
      else sections.at(-1)?.push(token);
    }
    this.main = (this.isTemporal ? undefined : sections.find((section) => section.some(isDigit))) ?? sections[0] ?? [];
    this.code = this.tokens.map((token) => this.#respell(token)).join("");
  }

  has(type: Token["type"]): boolean {
    return this.tokens.some((token) => token.type === type);
  }

  /** Whether it shows a part of a date or a time whose code starts with one of these letters. */
  shows(letters: RegExp): boolean {
    return this.main.some(({ type, value }) => (type === "DATETIME" || type === "DURATION") && letters.test(value));
  }

  /** Padding only lines cells up. A currency's region picks its sign, but not the separators, as numfmt has it do. */
  #respell({ type, raw, value }: Token): string {
    if (type === "SKIP" || type === "FILL") return '""';
    return type === "LOCALE" && !this.isTemporal ? `[$${value.split("-")[0]}]` : raw;
  }
}

type Writer = NumberFormat["number"];

function temporalFormat(pattern: Pattern, view: View): Omit<NumberFormat, "text"> {
  const { code, isValid } = pattern;
  const showsTime = pattern.shows(/^[hs]/i);
  const showsSeconds = pattern.shows(/^s/i);
  const showsFractions = pattern.main.some(isDigit);
  const isElapsed = pattern.has("DURATION");
  const isDate = !isElapsed && (!showsTime || pattern.shows(/^[abdegy]|^mmm/i));
  const isStopwatch = !isElapsed && !pattern.shows(/^h/i);

  // A whole date can stand behind a time of day.
  const countsDays = (value: number): boolean => isDate || (!isElapsed && value > 366);

  const write = (value: number): string => {
    if (view === "document" && isValid) return isDate ? format(code, value) : signed(code, value);
    if (countsDays(value)) return isoDate(value, { showsTime, showsFractions });
    const clock = clockPattern("[h]", value, showsFractions);
    if (!isElapsed && !isStopwatch) return signed(clock.replace("[h]", "[hh]"), value);
    const seconds = Math.round(Math.abs(value) * SECONDS_IN_A_DAY);
    const step = showsSeconds ? 1 : pattern.shows(/^m/i) ? 60 : 3600;
    const isWhole = isValid && seconds % step === 0 && (isElapsed || seconds < 3600);
    return signed(isWhole ? code : clock, value);
  };
  return {
    isAmount: !isDate && (isElapsed || isStopwatch),
    isTemporal: true,
    countsDays,
    number: (value, stored) => (Math.abs(value) < END_OF_DATES ? write(value) : plainNumber(value, stored)),
  };
}

/** `000-00-0000` and `"INV-"0` make a code of a number. `# ##0` and India's `##\,##\,##0` only group its digits. */
function isMask({ main }: Pattern): boolean {
  const point = main.findIndex(({ type }) => type === "POINT");
  const whole = point < 0 ? main : main.slice(0, point);
  if (!whole.some(isDigit) || main.some(({ type }) => type === "EXP")) return false;
  const first = whole.findIndex(isDigit);
  const digits = whole.slice(first, whole.findLastIndex(isDigit) + 1);
  const shape = digits.map((token) => (isDigit(token) ? token.value : literalsIn([token]))).join("");
  const isFraction = main.some(({ type }) => type === "SLASH") && !/0\/0/.test(shape);
  const isGrouped = /^[#0?]+$|^(?:[#?]+[ ,.'’\u00A0\u202F])+[#0?]{3}$/.test(shape);
  const prefix = literalsIn(whole.slice(0, first));
  const isCodePrefix = /\d|[\p{L}.][-#/_]$|^#$/u.test(prefix) || (/\p{L}/u.test(prefix) && /^00+$/.test(shape));
  return !isFraction && (!isGrouped || isCodePrefix);
}

/** Undefined for an amount, which is written plainly whatever its currency, unit, grouping or scale. */
function meaningfulWriter(pattern: Pattern, shown: Writer): Writer | undefined {
  const { main } = pattern;
  const point = main.findIndex(({ type }) => type === "POINT");
  const zeros = (tokens: Token[]): number => tokens.filter(({ type }) => type === "ZERO").length;
  const decimals = point < 0 ? 0 : zeros(main.slice(point));
  const width = zeros(point < 0 ? main : main.slice(0, point));

  const isScaled = main.some(({ type }) => type === "PERCENT");
  if (isScaled || literalsIn(main).trim().endsWith("%")) {
    return (value, stored) => {
      const percent = new Big(plainNumber(value, stored)).times(isScaled ? 100 : 1);
      return `${withDecimals(percent.toFixed(), decimals)}%`;
    };
  }
  if (pattern.isValid && isMask(pattern)) {
    return (value, stored) => (Number.isSafeInteger(value) ? shown : plainNumber)(value, stored);
  }
  if (width < 2 || main.some(({ type }) => ["EXP", "GROUP", "SCALE", "SLASH"].includes(type))) return undefined;
  return (value, stored) =>
    withDecimals(plainNumber(value, stored), decimals).replace(/\d+/, (whole) => whole.padStart(width, "0"));
}

const NUMERIC = { isTemporal: false, countsDays: () => false };

function numericFormat(pattern: Pattern, view: View): Omit<NumberFormat, "text"> {
  const { code, tokens, isValid } = pattern;
  // General drops digits only to fit the column, and a longer id would turn into 1.23457E+14.
  if (tokens.every(({ type }) => type === "GENERAL" || type === "TEXT")) {
    return { ...NUMERIC, isAmount: true, number: plainNumber };
  }
  const shown: Writer = (value) => format(code, value).trim();
  const meaningful = meaningfulWriter(pattern, shown);
  const exact = meaningful ?? plainNumber;
  const kind = { ...NUMERIC, isAmount: !meaningful };
  if (!isValid) return { ...kind, number: exact };
  if (view === "document") return { ...kind, number: shown };

  // `"Yes";;"No"` shows a word for a number, and `;;;` nothing.
  if (!tokens.some(isDigit) && !pattern.has("GENERAL") && pattern.main.every(({ type }) => type !== "TEXT")) {
    return { ...kind, isAmount: false, number: shown };
  }
  const namesNumbers = !pattern.has("SCALE") && pattern.has("CONDITION");
  const one = meaningful || pattern.has("SCALE") ? "" : shown(1, "1");
  if (!namesNumbers) return { ...kind, unit: unitOf(one) || /\d\s*(\p{L}[\p{L}²³/]*)$/u.exec(one)?.[1], number: exact };
  return {
    ...kind,
    number: (value, stored) => {
      const word = shown(value, stored);
      return /^\p{L}[\p{L} ]*$/u.test(word) ? word : exact(value, stored);
    },
  };
}

/** For a date that the file stores as ISO text, under no date format. */
export const ISO_DATE: NumberFormat = {
  isAmount: false,
  isTemporal: true,
  countsDays: (value) => value >= 1,
  number: (value) => isoDate(value, {}),
  text: (text) => text,
};

/** `code` is the workbook's own for this id, if it has one. */
export function numberFormat(id: number, code: string | undefined, view: View): NumberFormat {
  if (code === undefined && DATE_OR_TIME.includes(id)) return ISO_DATE;
  const builtIn = (): string =>
    REGIONAL.find(([, ids]) => ids.includes(id))?.[0] ?? getFormatFromId(id <= LAST_BUILT_IN ? id : 0);
  const pattern = new Pattern(code ?? builtIn());
  const hasTextSection = pattern.has("TEXT") || pattern.tokens.filter(({ type }) => type === "BREAK").length > 2;
  return {
    ...(pattern.isTemporal ? temporalFormat : numericFormat)(pattern, view),
    text: pattern.isValid && hasTextSection ? (text) => format(pattern.code, text) : (text) => text,
  };
}
