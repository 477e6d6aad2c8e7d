import { mustBeTicked } from "../fields/boolean.ts";
import { isRecord } from "../json.ts";
import { conditionReferences, evaluateCondition } from "../language/condition.ts";
import { type Issue, ok, type Result, refused } from "../result.ts";
import {
  defaultOf,
  type Field,
  type FieldValue,
  type FormInput,
  fieldName,
  isBlank,
  isNoAnswer,
  readFieldValue,
} from "./field.ts";
import { didYouMean, nearestName } from "./nearest-name.ts";
import { FORM } from "./stage.ts";

/** Its `path` is `input.FIELD`. */
interface InputIssue extends Issue {
  /** A required field with no answer, as against a wrong answer. */
  missing: boolean;
}

/**
 * Checks a filled-in form and completes it. A key that is absent or null takes the field's default; a blank answer
 * does not, since someone cleared it.
 */
export function resolveInput(
  fields: readonly Field[],
  raw: unknown,
  { today }: { today: string },
): Result<FormInput, InputIssue> {
  const given = raw ?? {};
  if (!isRecord(given)) {
    return refused({ path: FORM, message: "The input must be an object keyed by field id.", missing: false });
  }
  const written = new Map(Object.entries(given));
  const answers = new Map(fields.map((field) => [field.id, written.get(field.id) ?? defaultOf(field, today)]));
  const issues = unknownKeys([...written.keys()], fields);
  const input: FormInput = {};
  for (const field of visibleFields(fields, Object.fromEntries(answers))) {
    const path = `${FORM}.${field.id}`;
    const answer = answers.get(field.id);
    if (mustBeTicked(field) && (isBlank(answer) || answer === false)) {
      issues.push({ path, message: `${fieldName(field)} must be ticked.`, missing: true });
      continue;
    }
    if (isNoAnswer(field, answer)) {
      if (field.required) issues.push({ path, message: `${fieldName(field)} is required.`, missing: true });
      continue;
    }
    const reading = readFieldValue(field, answer);
    if ("value" in reading) input[field.id] = reading.value;
    else issues.push({ path, message: `${fieldName(field)} must be ${reading.expected}.`, missing: false });
  }
  return issues.length > 0 ? { ok: false, issues } : ok(input);
}

export function defaultInput(fields: readonly Field[], today: string): FormInput {
  const entries = fields.flatMap((field): [string, FieldValue][] => {
    const value = defaultOf(field, today);
    return value === undefined ? [] : [[field.id, value]];
  });
  return Object.fromEntries(entries);
}

interface CarriedAnswers {
  input: FormInput;
  /** The names of the fields whose answers, or a part of them, the other form cannot take. */
  lost: string[];
}

/** Answers to one version's form, as answers to another's. They follow a renamed field. */
export function carryAnswers(from: readonly Field[], to: readonly Field[], answers: FormInput): CarriedAnswers {
  const given = new Map(Object.entries(answers));
  const carried: CarriedAnswers = { input: {}, lost: [] };
  for (const old of from) {
    const answer = given.get(old.id);
    if (answer === undefined) continue;
    const field = to.find(({ uid }) => uid === old.uid);
    const kept = field && keptAnswer(old, field, answer);
    if (field && kept !== undefined) carried.input[field.id] = kept;
    const isWhole = kept !== undefined && (kept === answer || String(kept) === String(answer));
    if (!isWhole && !isNoAnswer(old, answer) && answer !== false) carried.lost.push(fieldName(field ?? old));
  }
  return carried;
}

/** A mistyped number or date is kept, to be mended. A choice that is gone is not: it could be neither seen nor undone. */
function keptAnswer(old: Field, field: Field, answer: FieldValue): FieldValue | undefined {
  if (old.type === "file" || field.type === "file") {
    if (old.type !== "file" || field.type !== "file") return undefined;
    return field.multiple || !Array.isArray(answer) ? answer : undefined;
  }
  if (old.type === field.type) return offeredPart(field, answer);
  const reading = readFieldValue(field, answer);
  return "value" in reading ? reading.value : undefined;
}

/** An answer without the choices that its field no longer offers. */
export function offeredPart(field: Field, answer: FieldValue): FieldValue {
  if (!("options" in field)) return answer;
  const isOffered = (choice: unknown): boolean => field.options.some(({ value }) => value === choice);
  if (Array.isArray(answer)) return answer.filter(isOffered);
  return isOffered(answer) ? answer : "";
}

/** A hidden field has no value, so the fields that depend on it see none. A `show_if` that cannot be read shows. */
export function visibleFields(fields: readonly Field[], values: Readonly<Record<string, unknown>>): Field[] {
  const byId = new Map(fields.map((field) => [field.id, field]));
  const answers = new Map(Object.entries(values));
  const decided = new Map<string, boolean>();
  const isVisible = (id: string): boolean => {
    const condition = byId.get(id)?.show_if ?? "";
    if (!decided.has(id)) {
      // Set first, so that an unfinished form whose conditions go round in a circle still ends.
      decided.set(id, true);
      const named = fieldsNamedBy(condition)?.filter(
        (other) => isVisible(other) && !isNoAnswer(byId.get(other) ?? { type: "text" }, answers.get(other)),
      );
      const seen = Object.fromEntries(named?.map((other) => [other, answers.get(other)]) ?? []);
      const holds = named && evaluateCondition(condition, { values: { ...seen, [FORM]: seen } });
      // Where an answer cannot be compared, the field is shown rather than left out unseen.
      if (holds?.ok) decided.set(id, holds.value);
    }
    return decided.get(id) === true;
  };
  return fields.filter((field) => isVisible(field.id));
}

/** The ids that a `show_if` reads; nothing when it cannot be read. */
export function fieldsNamedBy(condition: string): string[] | undefined {
  const references = conditionReferences(condition);
  if (!references.ok) return undefined;
  return references.value.flatMap(({ path }) => (path[0] === FORM ? path.slice(1, 2) : path.slice(0, 1)));
}

const MOST_UNKNOWN_KEYS = 50;

function unknownKeys(keys: string[], fields: readonly Field[]): InputIssue[] {
  const ids = new Set(fields.map((field) => field.id));
  return keys
    .filter((key) => !ids.has(key))
    .slice(0, MOST_UNKNOWN_KEYS)
    .map((key) => ({
      path: `${FORM}.${key}`,
      message: `The form has no field \`${key}\`.${didYouMean(nearestName(key, ids))}`,
      missing: false,
    }));
}

export interface Answer extends Pick<Field, "uid" | "type"> {
  value: FieldValue;
}

/** Earlier answers, for the form as it is now. An answer outlives its field's rename, but not a change of its type. */
export function answersFor(fields: readonly Field[], answers: readonly Answer[]): FormInput {
  return Object.fromEntries(
    fields.flatMap(({ id, uid, type }) => {
      const answer = answers.find((each) => each.uid === uid && each.type === type);
      return answer ? [[id, answer.value]] : [];
    }),
  );
}
