import { ok, type Result, refused } from "../result.ts";
import { negate, OPERATORS, type Operand, OperandFault } from "./operators.ts";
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
  return testsIn(source)
    .flatMap(({ operator, left, right }) => {
      const [name, other] = left.kind === "literal" && operator !== "includes" ? [right, left] : [left, right];
      if (name.kind !== "name" || other.kind !== "literal") return [];
      return { path: name.reference.path, operator, value: other.value, start: other.start, end: other.end };
    })
    .sort((a, b) => a.start - b.start);
}

/** The names that are compared with another name. */
export function namesCompared(source: string): string[][] {
  return testsIn(source).flatMap(({ left, right }) =>
    left.kind === "name" && right.kind === "name" ? [left.reference.path, right.reference.path] : [],
  );
}

export function rewriteComparisons(source: string, rewrite: ValueRewrite): string {
  return comparisonsIn(source).reduceRight((text, { path, value, start, end }) => {
    const next = typeof value === "string" || typeof value === "number" ? rewrite(path, String(value)) : undefined;
    return next === undefined ? text : text.slice(0, start) + JSON.stringify(next) + text.slice(end);
  }, source);
}

interface Test extends Pick<Comparison, "operator"> {
  left: Condition;
  right: Condition;
}

function testsIn(source: string): Test[] {
  const within = (condition: Condition): Test[] => {
    if (condition.kind !== "binary") return condition.kind === "unary" ? within(condition.operand) : [];
    const { left, right } = condition;
    const operator = COMPARING.find((candidate) => candidate === condition.operator);
    return [...(operator ? [{ operator, left, right }] : []), ...within(left), ...within(right)];
  };
  const condition = source.trim() === "" ? undefined : parseCondition(source);
  return condition?.ok ? within(condition.value) : [];
}

/** A path as it is written in a condition: `item["Order No"]`. */
export function writeConditionPath([head = "", ...tail]: readonly string[]): string {
  return head + tail.map((name) => (/^[A-Za-z_]\w*$/.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`)).join("");
}

/** The right of `&&` and `||` is worked out only where it counts, so the left can guard it. */
function evaluate(condition: Condition, scope: Scope): unknown {
  switch (condition.kind) {
    case "literal":
      return condition.value;
    case "name":
      return lookUp(scope, condition.reference.path);
    case "unary": {
      const operand = operandOf(condition.operand, scope);
      return condition.operator === "!" ? !isTruthy(operand.value) : negate(operand);
    }
    case "binary": {
      const { operator, left, right } = condition;
      if (operator === "&&") return isTruthy(evaluate(left, scope)) && isTruthy(evaluate(right, scope));
      if (operator === "||") return isTruthy(evaluate(left, scope)) || isTruthy(evaluate(right, scope));
      return OPERATORS[operator](operandOf(left, scope), operandOf(right, scope));
    }
  }
}

function operandOf(condition: Condition, scope: Scope): Operand {
  const value = evaluate(condition, scope);
  if (condition.kind !== "name") return { value };
  const { path } = condition.reference;
  return { value, path, column: scope.columnOf?.(path) };
}

function referencesIn(condition: Condition): Reference[] {
  if (condition.kind === "binary") return [condition.left, condition.right].flatMap(referencesIn);
  if (condition.kind === "unary") return referencesIn(condition.operand);
  return condition.kind === "name" ? [condition.reference] : [];
}
