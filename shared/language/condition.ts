import { ok, type Result } from "../result.ts";
import { type Condition, parseCondition } from "./parse-condition.ts";
import { type PathRewrite, type Reference, replaceReferences } from "./reference.ts";
import type { Scope } from "./scope.ts";
import { parsed } from "./syntax-problem.ts";
import { isTruthy, lookUp, valueInWords } from "./values.ts";

/** A blank condition is no condition, and holds. Throws on one that `conditionReferences` refuses. */
export function evaluateCondition(source: string, scope: Scope): boolean {
  return source.trim() === "" || isTruthy(evaluate(parsed(parseCondition(source)), scope));
}

/** A condition or a formula, parsed once for many rows. Throws on one that `conditionReferences` refuses. */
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

/** A path as it is written in a condition: `item["Order No"]`. */
export function writeConditionPath([head = "", ...tail]: readonly string[]): string {
  return head + tail.map((name) => (/^[A-Za-z_]\w*$/.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`)).join("");
}

function evaluate(condition: Condition, scope: Scope): unknown {
  switch (condition.kind) {
    case "literal":
      return condition.value;
    case "name":
      return lookUp(scope, condition.reference.path);
    case "operation":
      return condition.apply(...condition.operands.map((operand) => evaluate(operand, scope)));
  }
}

function referencesIn(condition: Condition): Reference[] {
  if (condition.kind === "operation") return condition.operands.flatMap(referencesIn);
  return condition.kind === "name" ? [condition.reference] : [];
}
