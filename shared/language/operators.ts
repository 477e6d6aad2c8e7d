import Big from "big.js";
import { isEmpty, isTruthy } from "./values.ts";

type Operator = (left: unknown, right: unknown) => unknown;

const differs: Operator = (left, right) => !equals(left, right);

export const OPERATORS: ReadonlyMap<string, Operator> = new Map<string, Operator>([
  ["&&", (left, right) => isTruthy(left) && isTruthy(right)],
  ["||", (left, right) => isTruthy(left) || isTruthy(right)],
  ["==", equals],
  ["===", equals],
  ["!=", differs],
  ["!==", differs],
  ["<", (left, right) => compare(left, right) < 0],
  ["<=", (left, right) => compare(left, right) <= 0],
  [">", (left, right) => compare(left, right) > 0],
  [">=", (left, right) => compare(left, right) >= 0],
  ["+", inDecimal("plus")],
  ["-", inDecimal("minus")],
  ["*", inDecimal("times")],
  ["/", inDecimal("div")],
  ["%", inDecimal("mod")],
]);

/** Works on numbers as they are written, so 0.1 + 0.2 is 0.3. Division by zero has no answer. */
function inDecimal(method: "plus" | "minus" | "times" | "div" | "mod"): Operator {
  return (left, right) => {
    const [a, b] = [asNumber(left), asNumber(right)];
    const hasAnswer = Number.isFinite(a) && Number.isFinite(b) && (b !== 0 || (method !== "div" && method !== "mod"));
    return hasAnswer ? new Big(a)[method](b).toNumber() : Number.NaN;
  };
}

export function includes(whole: unknown, part: unknown): boolean {
  if (Array.isArray(whole)) return whole.some((element) => equals(element, part));
  return typeof whole === "string" && typeof part === "string" && whole.includes(part);
}

/** An untyped cell is text, so "7" is a number beside a number. Nothing else is: not "", null or true. */
export function asNumber(value: unknown): number {
  if (typeof value === "number") return value;
  return typeof value === "string" && value.trim() !== "" ? Number(value) : Number.NaN;
}

/** Null, which "is empty" compares with, equals whatever is empty, and the unticked box that a form shows for no answer. */
function equals(left: unknown, right: unknown): boolean {
  if (left === undefined || left === null) return isBlank(right);
  if (right === undefined || right === null) return isBlank(left);
  if (typeof left === "number" || typeof right === "number") return asNumber(left) === asNumber(right);
  return typeof left === "object" ? JSON.stringify(left) === JSON.stringify(right) : left === right;
}

function isBlank(value: unknown): boolean {
  return value === false || isEmpty(value);
}

/**
 * Two texts that are not both numbers compare as text, which orders dates. NaN, for values that have no order, makes
 * every test false.
 */
function compare(left: unknown, right: unknown): number {
  const difference = asNumber(left) - asNumber(right);
  if (typeof left !== "string" || typeof right !== "string" || !Number.isNaN(difference)) return difference;
  return Number(left > right) - Number(left < right);
}
