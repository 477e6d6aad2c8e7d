import { modelCallOf, routesOf } from "../kinds/registry.ts";
import { writeConditionPath } from "../language/condition.ts";
import { type Condition, parseCondition } from "../language/parse-condition.ts";
import { idAsWords } from "./ids.ts";
import type { Route, Stage } from "./stage.ts";

const TESTS = new Map([
  ["==", "is"],
  ["!=", "is not"],
  [">=", "is at least"],
  [">", "is more than"],
  ["<=", "is at most"],
  ["<", "is less than"],
  ["includes", "contains"],
]);

const JOINS = new Map([
  ["&&", "and"],
  ["||", "or"],
]);

/** "score is at least 8 and tone is not “rude”". One that says more than such rules can stays as it was written. */
export function conditionInWords(source: string): string {
  const condition = parseCondition(source);
  return (condition.ok && rulesInWords(condition.value)) || source.trim();
}

/** When a route is taken. */
export function routeInWords(stage: Stage, route: Route): string {
  if (modelCallOf(stage)) return route.description?.trim() ?? "";
  if (route.when?.trim()) return `if ${conditionInWords(route.when)}`;
  return routesOf(stage).at(-1)?.uid === route.uid ? "if no other" : "no condition yet";
}

/** Words have no parentheses, so all the rules must be joined in one way. */
function rulesInWords(condition: Condition, joinedBy?: string): string | undefined {
  if (condition.kind === "unary" && condition.operator === "!" && condition.operand.kind === "name")
    return happeningInWords(condition.operand.reference.path, false);
  if (condition.kind !== "binary") return valueInWords(condition);
  const { operator, left, right } = condition;
  const join = JOINS.get(operator);
  if (join) {
    const sides = [left, right].map((side) => rulesInWords(side, operator));
    return (joinedBy ?? operator) === operator && sides.every(Boolean) ? sides.join(` ${join} `) : undefined;
  }
  const happening =
    left.kind === "name" && right.kind === "literal" && typeof right.value === "boolean" && /^[=!]=$/.test(operator)
      ? happeningInWords(left.reference.path, right.value === (operator === "=="))
      : undefined;
  if (happening) return happening;
  const words = [valueInWords(left), TESTS.get(operator), valueInWords(right)];
  return words.every(Boolean) ? words.join(" ") : undefined;
}

function valueInWords(condition: Condition): string | undefined {
  if (condition.kind === "name") {
    const { path } = condition.reference;
    return flowNameInWords(path) ?? writeConditionPath(path);
  }
  if (condition.kind !== "literal") return undefined;
  const { value } = condition;
  if (value === null || value === "") return "empty";
  if (typeof value === "boolean") return value ? "yes" : "no";
  return typeof value === "string" ? `“${value}”` : String(value);
}

const STAGE_FACTS = new Map([
  ["route", "route"],
  ["response", "note"],
]);

const HAPPENINGS = new Map([
  ["failed", ["failed", "did not fail"]],
  ["timed_out", ["timed out", "did not time out"]],
]);

function happeningInWords([head, id = "", ...rest]: readonly string[], isSo: boolean): string | undefined {
  const verb = HAPPENINGS.get(rest.join("."))?.[isSo ? 0 : 1];
  if (!verb || (head !== "stages" && head !== "previous")) return undefined;
  return `${idAsWords(id)} ${verb}${head === "previous" ? " last round" : ""}`;
}

/** What people call one of the names that loops, routes and waits bring. */
export function flowNameInWords(path: readonly string[]): string | undefined {
  const [head, id, ...rest] = path;
  if (id === undefined) return head === "round" ? "the round" : undefined;
  const [stage, member] = [idAsWords(id), rest.join(".")];
  const fact = STAGE_FACTS.get(member);
  switch (head) {
    case "previous":
      return happeningInWords(path, true) ?? `${stage}'s ${fact ?? member} from last round`;
    case "callbacks":
      return `the address of ${stage}`;
    case "vars":
      return member ? undefined : `the variable ${id}`;
    case "run":
      return id === "url" ? "the link to this run" : id === "id" ? "this run's id" : undefined;
    case "stages":
      return happeningInWords(path, true) ?? (fact && `the ${fact} of ${stage}`);
    default:
      return undefined;
  }
}
