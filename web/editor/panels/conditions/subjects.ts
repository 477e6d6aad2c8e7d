import { flowNameInWords } from "../../../../shared/app/condition-words.ts";
import type { Field } from "../../../../shared/app/field.ts";
import { idAsWords } from "../../../../shared/app/ids.ts";
import type { ScopeName } from "../../../../shared/app/stage-scope.ts";
import { scopePaths } from "../../../../shared/app/stage-scope.ts";
import type { FieldOption } from "../../../../shared/fields/choice.ts";
import { writeConditionPath } from "../../../../shared/language/condition.ts";
import type { Literal, Operator, Rule } from "./rules.ts";

/** A way to test a name. With a `value` it needs none from the author. */
export interface Test {
  label: string;
  operator: Operator;
  value?: Literal;
}

const EMPTINESS: Test[] = [
  { label: "is not empty", operator: "!=", value: null },
  { label: "is empty", operator: "==", value: null },
];
const EQUALITY: Test[] = [
  { label: "is", operator: "==" },
  { label: "is not", operator: "!=" },
];
const NUMBER_ORDER: Test[] = [
  { label: "is at least", operator: ">=" },
  { label: "is more than", operator: ">" },
  { label: "is at most", operator: "<=" },
  { label: "is less than", operator: "<" },
];
const DATE_ORDER: Test[] = [
  { label: "is on or after", operator: ">=" },
  { label: "is after", operator: ">" },
  { label: "is on or before", operator: "<=" },
  { label: "is before", operator: "<" },
];
const YES_OR_NO: Test[] = [
  { label: "is yes", operator: "==", value: true },
  { label: "is no", operator: "==", value: false },
];

const TESTS = {
  text: [...EQUALITY, { label: "contains", operator: "includes" }, ...EMPTINESS],
  number: [...NUMBER_ORDER, ...EQUALITY, ...EMPTINESS],
  boolean: YES_OR_NO,
  date: [...EQUALITY, ...DATE_ORDER, ...EMPTINESS],
  list: [{ label: "includes", operator: "includes" }, ...EMPTINESS],
  whole: EMPTINESS,
} satisfies Record<string, Test[]>;

type ValueKind = keyof typeof TESTS;

const KINDS: [ValueKind, types: string[]][] = [
  ["text", ["text", "textarea", "select", "radio", "string", "markdown", "html", "code", "any"]],
  ["number", ["number", "slider", "integer"]],
  ["boolean", ["boolean"]],
  ["date", ["date"]],
  ["list", ["multiselect", "array"]],
];

/** A name that a rule can be about. */
export interface RuleSubject {
  path: string[];
  /** As a condition writes it. */
  label: string;
  /** As the builder lists it. */
  words: string;
  kind: ValueKind;
  tests: Test[];
  /** The only values that it can have, if it is a field with options or a route taken. */
  options: FieldOption[];
  /** Though a text, it can be compared with other names, as a stored column is with an answer. */
  takesNames?: boolean;
}

export function ruleSubjects(names: readonly ScopeName[], fields: readonly Field[]): RuleSubject[] {
  const own = new Set(names.flatMap(({ name, kind }) => (kind === "field" || kind === "port" ? name : [])));
  // A callback's event gives its place to whether its wait timed out.
  const paths = scopePaths(names);
  const listed = paths.flatMap((each) => {
    const wait = each.name.eventOf;
    return wait ? paths.filter(({ path }) => path.join(".") === `stages.${wait}.timed_out`) : each;
  });
  return [...new Set(listed)].map(({ path, name }) => {
    const kind = KINDS.find(([, types]) => types.includes(name.type.replace(" or null", "")))?.[0] ?? "whole";
    const field = name.kind === "field" ? fields.find(({ id }) => id === name.name) : undefined;
    const words = own.has(path[0] ?? "") ? undefined : flowNameInWords(path);
    const routes = words && path.at(-1) === "route" ? (name.options ?? []) : [];
    const options =
      field && "options" in field ? field.options : routes.map((value) => ({ value, label: idAsWords(value) }));
    const label = writeConditionPath(path);
    return { path, label, words: words ?? label, kind, tests: TESTS[kind], options };
  });
}

export function subjectAt(path: string[], subjects: readonly RuleSubject[]): RuleSubject | undefined {
  const label = writeConditionPath(path);
  return subjects.find((subject) => subject.label === label);
}

/** The names that a rule about `subject` can be compared with, itself among them. */
export function peersOf({ kind, takesNames }: RuleSubject, subjects: readonly RuleSubject[]): RuleSubject[] {
  return kind === "number" || kind === "date" || (takesNames && kind === "text")
    ? subjects.filter((subject) => subject.kind === kind)
    : [];
}

export function canShow(rule: Rule, subjects: readonly RuleSubject[]): boolean {
  const subject = subjectAt(rule.path, subjects);
  if (!subject || !testOf(rule, subject) || (rule.steps.length > 0 && subject.kind !== "number")) return false;
  const others = [...rule.steps.map(({ path }) => path), ...(Array.isArray(rule.value) ? [rule.value] : [])];
  return others.every((path) => subjectAt(path, peersOf(subject, subjects)));
}

/** Nothing when the rule compares its subject in a way that the builder does not offer. */
export function testOf({ operator, value }: Rule, subject: RuleSubject): Test | undefined {
  const fitsBox = Array.isArray(value) || typeof value === (subject.kind === "number" ? "number" : "string");
  return subject.tests.find(
    (test) => test.operator === operator && (test.value === undefined ? fitsBox : test.value === value),
  );
}

export function ruleFor(subject: RuleSubject, test = subject.tests[0], typed?: Rule["value"]): Rule {
  const blank = subject.kind === "number" ? 0 : (subject.options[0]?.value ?? "");
  const value = test?.value === undefined ? (typed ?? blank) : test.value;
  return { path: subject.path, steps: [], operator: test?.operator ?? "==", value };
}
