import Big from "big.js";
import { isExactNumber, stringifyJson } from "../json.ts";
import { type CellKind, type CellValue, type ColumnReading, readCell, STANDARD } from "../table/cell-value.ts";
import { compareDates, type DateValue } from "../table/date-cell.ts";
import { quote } from "../table/issue-list.ts";
import { type Amount, compareAmounts, unitClash } from "../table/number-cell.ts";
import type { Misread } from "../table/spelling.ts";
import { isEmpty, valueAsText } from "./values.ts";

export interface Operand {
  value: unknown;
  /** Absent unless the value was named. */
  path?: string[];
  /** Present when it is a table's cell. */
  column?: ColumnReading;
  /** The time zone that a function put it in. Its text has only an offset, which says nothing of other days. */
  zone?: string;
}

/** A value is not what its operator needs. Taking the test as false would lose a row or skip a stage unnoticed. */
export class OperandFault extends Error {
  readonly path: string[] | undefined;

  constructor({ path }: Operand, message: string) {
    super(message);
    this.path = path;
  }
}

type Operator = (left: Operand, right: Operand) => unknown;

export const ARITHMETIC = {
  "+": inDecimal("plus"),
  "-": inDecimal("minus"),
  "*": inDecimal("times"),
  "/": inDecimal("div"),
  "%": inDecimal("mod"),
} satisfies Record<string, Operator>;

/** Those that need both of their operands. */
export const OPERATORS = {
  ...ARITHMETIC,
  "==": equals,
  "!=": (left, right) => !equals(left, right),
  "<": (left, right) => compare(left, right) < 0,
  "<=": (left, right) => compare(left, right) <= 0,
  ">": (left, right) => compare(left, right) > 0,
  ">=": (left, right) => compare(left, right) >= 0,
  includes,
} satisfies Record<string, Operator>;

const EXPECTED: Record<CellKind, string> = { amount: "a number", date: "a date", time: "a time" };

function isNumber(value: unknown): boolean {
  return typeof value === "number" || isExactNumber(value);
}

/** NaN is what arithmetic makes of an empty value. */
export function hasNoValue({ value }: Operand): boolean {
  return isEmpty(value) || Number.isNaN(value) || value === Infinity || value === -Infinity;
}

function read({ value, column }: Operand, expected?: CellKind): CellValue | Misread<CellKind> | undefined {
  if (isNumber(value)) return { kind: "amount", digits: String(value), written: String(value), unit: "" };
  if (typeof value !== "string") return undefined;
  const text = value.trim();
  if (expected === "date" && /^\d{4}$/.test(text)) return { kind: "date", day: text, time: "", zone: "" };
  return readCell(text, column ?? STANDARD, expected);
}

function misfit(operand: Operand, kind: CellKind): OperandFault {
  return new OperandFault(operand, `expected ${EXPECTED[kind]}, got ${quote(valueAsText(operand.value))}`);
}

function readAs(operand: Operand, kind: CellKind): CellValue {
  const value = read(operand, kind);
  if (value?.kind !== kind) throw misfit(operand, kind);
  if ("fault" in value) throw new OperandFault(operand, value.fault);
  return value;
}

export function dateOf(operand: Operand): DateValue | undefined {
  const value = hasNoValue(operand) ? undefined : readAs(operand, "date");
  return value?.kind === "date" ? value : undefined;
}

export function amountOf(operand: Operand): Amount | undefined {
  const value = hasNoValue(operand) ? undefined : readAs(operand, "amount");
  return value?.kind === "amount" ? value : undefined;
}

function requireSameUnit(a: Amount, b: Amount, right: Operand): void {
  const clash = unitClash(a.unit, b.unit);
  if (clash) throw new OperandFault(right, clash);
}

/** Works on numbers as they are written, so 0.1 + 0.2 is 0.3. An empty value or a division by zero has no answer. */
function inDecimal(method: "plus" | "minus" | "times" | "div" | "mod"): Operator {
  return (left, right) => {
    const [a, b] = [amountOf(left), amountOf(right)];
    if (!a || !b || (Number(b.digits) === 0 && (method === "div" || method === "mod"))) return Number.NaN;
    if (method === "plus" || method === "minus") requireSameUnit(a, b, right);
    const exact = new Big(a.digits)[method](b.digits);
    const result = exact.toNumber();
    if (Number.isSafeInteger(Math.trunc(result)) || (Number.isFinite(result) && exact.eq(result))) return result;
    throw new OperandFault(left.path ? left : right, "the result has more digits than a number can hold");
  };
}

export function negate(operand: Operand): unknown {
  return ARITHMETIC["-"]({ value: 0 }, operand);
}

function includes({ value: whole }: Operand, part: Operand): boolean {
  if (Array.isArray(whole)) return whole.some((value) => equals({ value }, part));
  return typeof whole === "string" && typeof part.value === "string" && whole.includes(part.value);
}

function compareAs(kind: CellKind, left: Operand, right: Operand): number {
  const [a, b] = [readAs(left, kind), readAs(right, kind)];
  if (a.kind === "amount" && b.kind === "amount") {
    requireSameUnit(a, b, right);
    return compareAmounts(a, b);
  }
  if (a.kind === "date" && b.kind === "date") return compareDates(a, b);
  return a.kind === "time" && b.kind === "time" ? a.seconds - b.seconds : Number.NaN;
}

/** Null, which "is empty" compares with, equals whatever is empty, and the unticked box that a form shows for no answer. */
function equals(left: Operand, right: Operand): boolean {
  const [a, b] = [left.value, right.value];
  if (a === undefined || a === null) return isBlank(b);
  if (b === undefined || b === null) return isBlank(a);
  if (a === b) return true;
  if (typeof a === "number" && typeof b === "number") return false;
  if (typeof a === "object" && !isExactNumber(a)) return stringifyJson(a) === stringifyJson(b);
  if (hasNoValue(left) || hasNoValue(right)) return false;
  const second = read(right);
  const first = second && read(left);
  if (!first || !second || first.kind !== second.kind) return false;
  // Text that reads two ways is still the same text or not. A cell, though, may be the value that is looked for.
  const isOpenText = (operand: Operand, value: object): boolean => "fault" in value && !operand.column;
  if (typeof a === typeof b && (isOpenText(left, first) || isOpenText(right, second))) return false;
  if (first.kind === "amount") {
    if (!areQuantities(left, right)) return false;
    if ("unit" in first && "unit" in second && unitClash(first.unit, second.unit)) return false;
  }
  return compareAs(first.kind, left, right) === 0;
}

/**
 * Two texts that read as one number may be different codes: "0042" and "42", or the sections "1.1" and "1.10". They are
 * amounts where one is written as only an amount is, or where both are cells with no leading zero.
 */
function areQuantities(left: Operand, right: Operand): boolean {
  if (isNumber(left.value) || isNumber(right.value)) return true;
  const texts = [left, right].map(({ value }) => String(value).trim());
  if (texts.some((text) => /[^\d.+e-]/i.test(text))) return true;
  return Boolean(left.column && right.column) && !texts.some((text) => /^[+0]\d|e/i.test(text));
}

function isBlank(value: unknown): boolean {
  return value === false || isEmpty(value);
}

/** A cell is of its column's kind, so that `n/a` among amounts is a fault, and "1984" among titles is a title. */
function kindOf(operand: Operand): CellKind | "text" {
  if (typeof operand.value !== "string") return "amount";
  return operand.column?.kind ?? read(operand)?.kind ?? "text";
}

/** As text, "9 kg" would be more than "10 kg". Only figures of one shape, such as "2027-W05", order rightly so. */
const FIGURE_FIRST = /^[\s(<>~+-]*\p{Sc}? ?\d/u;

/** NaN, for an empty value, makes every test false. Text in quotes that is no amount, date or time orders as text. */
function compare(left: Operand, right: Operand): number {
  const [a, b] = [left.value, right.value];
  if (hasNoValue(left) || hasNoValue(right)) return Number.NaN;
  if (typeof a === "number" && typeof b === "number") return a - b;
  if (typeof a !== "string" || typeof b !== "string") return compareAs("amount", left, right);
  const kinds = [kindOf(left), kindOf(right)];
  const kind = (["date", "time", "amount"] as const).find((each) => kinds.includes(each));
  const isQuotedText = (!left.path && kinds[0] === "text") || (!right.path && kinds[1] === "text");
  if (kind && !isQuotedText) return compareAs(kind, left, right);
  if (FIGURE_FIRST.test(a) && FIGURE_FIRST.test(b) && a.replace(/\d/g, "0") !== b.replace(/\d/g, "0")) {
    const message = `${quote(a)} and ${quote(b)} are not both numbers or dates, so they have no order`;
    throw new OperandFault(left.path && kinds[0] === "text" ? left : right, message);
  }
  return Number(a > b) - Number(a < b);
}
