import { ok, type Result, refused } from "../result.ts";
import { evaluate } from "./evaluate.ts";
import { OperandFault } from "./operators.ts";
import { type Condition, parseCondition } from "./parse-condition.ts";
import { type PathRewrite, parsed, type Reference, replaceReferences } from "./syntax.ts";
import type { Scope } from "./values.ts";
import { isTruthy, lookUp, valueInWords } from "./values.ts";

/**
 * A blank condition is no condition, and holds. It is refused where a value cannot be compared. Throws on one that
 * `conditionReferences` refuses.
 */
export function evaluateCondition(source: string, scope: Scope): Result<boolean> {
  try {
    return ok(source.trim() === "" || isTruthy(compileExpression(source)(scope)));
  } catch (error) {
    if (!(error instanceof OperandFault)) throw error;
    const name = error.path ? writeConditionPath(error.path) : "The condition";
    return refused({ path: "", message: `${name}: ${error.message}.` });
  }
}

/** A condition or a formula, parsed once for many rows. Working it out can throw an `OperandFault`. */
export function compileExpression(source: string): (scope: Scope) => unknown {
  const expression = parsed(parseCondition(source));
  return (scope) => evaluate(expression, scope);
}

/** In the order written. */
export function conditionReferences(source: string): Result<Reference[]> {
  if (source.trim() === "") return ok([]);
  const condition = parseCondition(source);
  return condition.ok ? ok(referencesIn(condition.value)) : condition;
}

const MOST_DESCRIBED = 20;

/** What each name in a condition stands for, as in `score is 3`. */
export function describeValues(source: string, scope: Scope): string[] {
  const paths = new Map(parsed(conditionReferences(source)).map(({ path }) => [writeConditionPath(path), path]));
  return [...paths].slice(0, MOST_DESCRIBED).map(([name, path]) => `${name} ${valueInWords(lookUp(scope, path))}`);
}

/** A condition that does not parse is returned as it is. */
export function rewriteCondition(source: string, rewrite: PathRewrite): string {
  const references = conditionReferences(source);
  return references.ok ? replaceReferences(source, references.value, rewrite, writeConditionPath) : source;
}

/**
 * Where a condition only tests whether a name is empty, it asks instead the yes-or-no name that `emptiness` gives for it.
 * A condition that does not parse is returned as it is.
 */
export function rewriteEmptiness(source: string, emptiness: (path: string[]) => string | undefined): string {
  const edits = (node: Condition): [start: number, end: number, text: string][] => {
    if (node.kind === "unary") return edits(node.operand);
    if (node.kind === "name") {
      const { path, start, end } = node.reference;
      const [name, isNegated] = [emptiness(path), source[start - 1] === "!"];
      return name ? [isNegated ? [start - 1, end, name] : [start, end, `!${name}`]] : [];
    }
    if (node.kind !== "binary") return [];
    const { operator, left, right } = node;
    if (operator === "&&" || operator === "||") return [left, right].flatMap(edits);
    const [named, blank] = left.kind === "name" ? [left, right] : [right, left];
    if (named.kind !== "name" || blank.kind !== "literal" || (blank.value ?? "") !== "") return [];
    const { reference } = named;
    const [name, [first, last]] = [emptiness(reference.path), named === left ? [reference, blank] : [blank, reference]];
    if (!name || (operator !== "==" && operator !== "!=")) return [];
    const between = source.slice(first.end, last.start).replace("!", "=");
    return [[first.start, last.end, name + between + (operator === "==")]];
  };
  return readable(source)
    .flatMap(edits)
    .reduceRight((text, [start, end, next]) => text.slice(0, start) + next + text.slice(end), source);
}

const COMPARING = ["==", "!=", "<", "<=", ">", ">=", "includes"] as const;

/** A name that is compared with a value, and where that value stands in the text. */
export interface Comparison {
  path: string[];
  operator: (typeof COMPARING)[number];
  value: unknown;
  start: number;
  end: number;
}

/** Gives the text to compare a name with in place of this one, or nothing to leave it. */
export type ValueRewrite = (path: string[], value: string) => string | undefined;

/** In the order written. None in a condition that does not parse. */
export function comparisonsIn(source: string): Comparison[] {
  return readable(source).flatMap(comparisonsWithin);
}

export function comparisonsWithin(condition: Condition): Comparison[] {
  return nodesOf(condition)
    .flatMap((node) => testOf(node) ?? [])
    .flatMap(({ operator, left, right }) => {
      const [name, other] = left.kind === "literal" && operator !== "includes" ? [right, left] : [left, right];
      if (name.kind !== "name" || other.kind !== "literal" || name.reference.path.length === 0) return [];
      return { path: name.reference.path, operator, value: other.value, start: other.start, end: other.end };
    })
    .sort((a, b) => a.start - b.start);
}

/** The names whose values meet what no rename can follow: another name, or a function. */
export function namesCompared(source: string): string[][] {
  return readable(source).flatMap(namesComparedWithin);
}

export function namesComparedWithin(condition: Condition): string[][] {
  return nodesOf(condition).flatMap((node) => {
    const test = testOf(node);
    const sides = test ? [test.left, test.right] : node.kind === "call" ? node.operands : [];
    if (test && sides.some(({ kind }) => kind === "literal")) return [];
    return sides.flatMap((side) => (side.kind === "name" ? [side.reference.path] : []));
  });
}

export function rewriteComparisons(source: string, rewrite: ValueRewrite): string {
  return replaceCompared(source, comparisonsIn(source), rewrite);
}

export function replaceCompared(source: string, comparisons: Comparison[], rewrite: ValueRewrite): string {
  return comparisons.reduceRight((text, { path, value, start, end }) => {
    const next = typeof value === "string" || typeof value === "number" ? rewrite(path, String(value)) : undefined;
    return next === undefined ? text : text.slice(0, start) + JSON.stringify(next) + text.slice(end);
  }, source);
}

export function conditionReadsClock(source: string): boolean {
  return readable(source).some(callsClock);
}

export function callsClock(condition: Condition): boolean {
  return nodesOf(condition).some((node) => node.kind === "call" && node.function.readsClock);
}

function readable(source: string): Condition[] {
  const condition = source.trim() === "" ? undefined : parseCondition(source);
  return condition?.ok ? [condition.value] : [];
}

interface Test extends Pick<Comparison, "operator"> {
  left: Condition;
  right: Condition;
}

function testOf(node: Condition): Test | undefined {
  if (node.kind === "binary") {
    const operator = COMPARING.find((candidate) => candidate === node.operator);
    return operator && { operator, left: node.left, right: node.right };
  }
  const [left, right] = node.kind === "call" && node.function.name === "contains" ? node.operands : [];
  return left && right && { operator: "includes", left, right };
}

/** A path as it is written in a condition: `item["Order No"]`. */
export function writeConditionPath([head = "", ...tail]: readonly string[]): string {
  return head + tail.map((name) => (/^[A-Za-z_]\w*$/.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`)).join("");
}

/** Itself and all that it is made of, from left to right. */
function nodesOf(condition: Condition): Condition[] {
  if (condition.kind === "binary") return [condition, ...nodesOf(condition.left), ...nodesOf(condition.right)];
  if (condition.kind === "unary") return [condition, ...nodesOf(condition.operand)];
  return condition.kind === "call" ? [condition, ...condition.operands.flatMap(nodesOf)] : [condition];
}

export function referencesIn(condition: Condition): Reference[] {
  return nodesOf(condition).flatMap((node) => (node.kind === "name" ? node.reference : []));
}
