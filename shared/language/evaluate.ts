import { isRecord } from "../json.ts";
import { ZONE } from "./functions/parameters.ts";
import { DEFAULT } from "./functions/registry.ts";
import type { Given, Parameter } from "./functions/signature.ts";
import { hasNoValue, negate, OPERATORS, type Operand, OperandFault } from "./operators.ts";
import type { Call, Condition } from "./parse-condition.ts";
import type { Reference } from "./syntax.ts";
import { isTruthy, lookUp, type Scope, type Turn, valueWithin } from "./values.ts";

/** Throws an `OperandFault`. The right of `&&` and `||` is worked out only where it counts, so the left can guard it. */
export function evaluate(condition: Condition, scope: Scope): unknown {
  switch (condition.kind) {
    case "literal":
      return condition.value;
    case "name":
      return valueNamed(condition.reference, scope);
    case "call":
      return resultOf(condition, scope).value;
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

/** Within a loop, what an operator or a function has to go through counts towards the limit. */
function operandOf(condition: Condition, scope: Scope): Operand {
  const operand = resultAndSource(condition, scope);
  scope.loops?.spend(weightOf(operand.value));
  return operand;
}

export function resultAndSource(condition: Condition, scope: Scope): Operand {
  if (condition.kind === "call") return resultOf(condition, scope);
  const value = evaluate(condition, scope);
  if (condition.kind !== "name") return { value };
  const { path, local } = condition.reference;
  return local ? { value, path: local.written } : { value, path, column: scope.columnOf?.(path) };
}

const CHARACTERS_A_STEP = 200;

/** About what it takes to go through a value. */
function weightOf(value: unknown): number {
  if (typeof value === "string") return value.length / CHARACTERS_A_STEP;
  const members = Array.isArray(value) ? value : isRecord(value) ? Object.values(value) : [];
  return members.reduce((sum: number, member) => sum + 0.1 + weightOf(member), 0);
}

/** The name that a value is just that of, if any: `a` or `b` in `default(a, b)`. */
export function nameBehind(condition: Condition, scope: Scope): Reference | undefined {
  if (condition.kind === "name") return condition.reference;
  if (condition.kind !== "call" || condition.function !== DEFAULT || condition.members.length > 0) return undefined;
  const [value, fallback] = condition.operands;
  const chosen = value && hasNoValue({ value: evaluate(value, scope) }) ? fallback : value;
  return chosen && nameBehind(chosen, scope);
}

export const POSITIONS: ReadonlyMap<string, (turn: Turn) => unknown> = new Map<string, (turn: Turn) => unknown>([
  ["@index", ({ index }) => index],
  ["@number", ({ index }) => index + 1],
  ["@first", ({ index }) => index === 0],
  ["@last", ({ index, list }) => index === list.length - 1],
]);

function valueNamed({ path, local }: Reference, scope: Scope): unknown {
  if (!local) return lookUp(scope, path);
  const turn = scope.loops?.turns[local.depth];
  const [head = "", ...members] = local.written;
  return turn && (POSITIONS.get(head)?.(turn) ?? valueWithin(turn.list[turn.index], members));
}

function resultOf({ function: called, operands, members }: Call, scope: Scope): Operand {
  const { parameters } = called;
  const worked: Operand[] = [];
  // Only when it is asked for, so that a fallback which is not needed cannot fail.
  function argument(parameter: Parameter<unknown>): Operand | undefined {
    const at = parameters.indexOf(parameter);
    const written = operands[at];
    if (written) worked[at] ??= operandOf(written, scope);
    return worked[at];
  }
  const given: Given = {
    get: (parameter) => parameter.read(argument(parameter) ?? { value: undefined }),
    optional: (parameter) => argument(parameter) && given.get(parameter),
    now: () => scope.now ?? Date.now(),
  };
  scope.loops?.spend(1);
  try {
    const value = valueWithin(called.run(given), members);
    const source = called === DEFAULT ? worked.at(-1) : worked[0];
    if (called === DEFAULT) return { ...source, value };
    return {
      value,
      path: source?.path,
      column: source?.column && called.reading?.(source.column),
      zone: called.returns === "date" ? (given.optional(ZONE) ?? source?.zone) : undefined,
    };
  } catch (error) {
    // What is wrong with the arguments together is put down to the first, so that a table can name the cell.
    if (error instanceof OperandFault && !error.path && worked[0]) throw new OperandFault(worked[0], error.message);
    throw error;
  }
}
