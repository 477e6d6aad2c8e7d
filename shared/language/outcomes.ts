import { evaluateCondition } from "./condition.ts";
import { type Condition, parseCondition } from "./parse-condition.ts";

const MOST_CASES = 500;

/**
 * Every way in which these conditions can come out together, found by trying values on each side of each one that they
 * compare a name with. Nothing where that would not prove anything, as with arithmetic, or would take too long.
 */
export function possibleOutcomes(sources: readonly string[]): boolean[][] | undefined {
  const compared = new Map<string, Set<unknown>>();
  for (const source of sources) {
    const condition = source.trim() ? parseCondition(source) : undefined;
    if (condition && !(condition.ok && collect(condition.value, compared))) return undefined;
  }
  const names = [...compared.keys()];
  if (names.some((name) => names.some((other) => other.startsWith(`${name}\0`)))) return undefined;
  let cases: [string, unknown][][] = [[]];
  for (const [name, values] of compared) {
    const tried = valuesAround([...values]);
    if (cases.length * tried.length > MOST_CASES) return undefined;
    cases = cases.flatMap((known) => tried.map((value): [string, unknown][] => [...known, [name, value]]));
  }
  const outcomes: boolean[][] = [];
  for (const entries of cases) {
    const values = nested(entries.map(([name, value]) => [name.split("\0"), value]));
    const results = sources.map((source) => evaluateCondition(source, { values }));
    if (results.some(({ ok }) => !ok)) return undefined;
    outcomes.push(results.map((result) => result.ok && result.value));
  }
  return outcomes;
}

/** False for a condition that does more than compare names with values. */
function collect(condition: Condition, compared: Map<string, Set<unknown>>): boolean {
  const note = (path: string[], value: unknown): true => {
    const name = path.join("\0");
    compared.set(name, (compared.get(name) ?? new Set()).add(value));
    return true;
  };
  if (condition.kind === "literal") return true;
  if (condition.kind === "name") return note(condition.reference.path, true);
  if (condition.kind === "unary") return condition.operator === "!" && collect(condition.operand, compared);
  if (condition.kind !== "binary") return false;
  const { operator, left, right } = condition;
  if (operator === "&&" || operator === "||") return collect(left, compared) && collect(right, compared);
  const [name, other] = left.kind === "literal" ? [right, left] : [left, right];
  if (name.kind !== "name" || other.kind !== "literal") return false;
  const isOrder = ["<", "<=", ">", ">="].includes(operator);
  // Text with a digit may be an amount or a date, which equals text that is written otherwise.
  const isPlain =
    typeof other.value === "string" ? !/\d/.test(other.value) : typeof other.value !== "object" || other.value === null;
  const isUnderstood = isOrder ? typeof other.value === "number" : (operator === "==" || operator === "!=") && isPlain;
  return isUnderstood && note(name.reference.path, other.value);
}

function valuesAround(values: unknown[]): unknown[] {
  const numbers = values.filter((value) => typeof value === "number");
  if (numbers.length === 0)
    return [...new Set([undefined, ...values, "\u{10ffff}", ...(values.includes(true) ? [false, 0] : [])])];
  const sorted = [...new Set([0, ...numbers])].sort((a, b) => a - b);
  const between = sorted.map((value, index) => (value + (sorted[index + 1] ?? value + 2)) / 2);
  return [
    ...new Set([undefined, ...values.filter((value) => value !== true), (sorted[0] ?? 0) - 1, ...sorted, ...between]),
  ];
}

function nested(entries: [path: string[], value: unknown][]): Record<string, unknown> {
  const heads = new Set(entries.map(([[head = ""]]) => head));
  return Object.fromEntries(
    [...heads].map((head) => {
      const below = entries.filter(([path]) => path[0] === head);
      const [path = [], value] = below[0] ?? [];
      return [head, path.length === 1 ? value : nested(below.map(([within, held]) => [within.slice(1), held]))];
    }),
  );
}
