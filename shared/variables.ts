import { z } from "zod";
import { didYouMean, nearestName } from "./app/nearest-name.ts";
import { type ExactNumber, isExactNumber } from "./json.ts";

/** What templates, conditions and scripts call the workspace's variables. */
export const VARS = "vars";

export const VARIABLE_LIMITS = { count: 500, nameCharacters: 64, valueCharacters: 10_000 };

export type VariableValue = string | number | ExactNumber | boolean;
export type Variables = Record<string, VariableValue>;

export const variableNameSchema = z
  .string()
  .max(VARIABLE_LIMITS.nameCharacters, `A variable's name has up to ${VARIABLE_LIMITS.nameCharacters} characters.`)
  .regex(/^[A-Za-z]\w*$/, "A variable's name starts with a letter and holds only a-z, A-Z, 0-9 and _.");

export const variableValueSchema = z
  .custom<VariableValue>(
    (value) => ["string", "number", "boolean"].includes(typeof value) || isExactNumber(value),
    "A variable holds a text, a number, true or false.",
  )
  .refine(
    (value) => String(value).length <= VARIABLE_LIMITS.valueCharacters,
    `A variable holds up to ${VARIABLE_LIMITS.valueCharacters.toLocaleString("en")} characters.`,
  )
  .refine((value) => !/[\0\p{Surrogate}]/u.test(String(value)), "A variable cannot hold NUL or half a character.")
  .meta({ anyOf: [{ type: "string" }, { type: "number" }, { type: "boolean" }] });

export const variablesSchema = z.record(variableNameSchema, variableValueSchema, {
  error: (issue) => (issue.code === "invalid_key" ? issue.issues[0]?.message : undefined),
});

/** Where no type is asked for. As a text, `false` would count as yes, and 2 + 1 would make 21. Quotes keep a text. */
export function typedValue(text: string): VariableValue {
  if (text === "true" || text === "false") return text === "true";
  const number = Number(text);
  return Number.isFinite(number) && String(number) === text ? number : (/^"(.*)"$/s.exec(text)?.[1] ?? text);
}

/** The variables that something reads. */
export interface VariableReads {
  names: string[];
  /** It may also read any other, as a script that works out a name does. */
  readsAll: boolean;
}

export function readsInPaths(paths: readonly (readonly string[])[]): VariableReads {
  const own = paths.filter(([head]) => head === VARS);
  return joinReads(own.map(([, name]) => ({ names: name === undefined ? [] : [name], readsAll: name === undefined })));
}

export function joinReads(all: readonly VariableReads[]): VariableReads {
  return { names: [...new Set(all.flatMap(({ names }) => names))], readsAll: all.some(({ readsAll }) => readsAll) };
}

export function readsAny({ names, readsAll }: VariableReads): boolean {
  return readsAll || names.length > 0;
}

export function pickVariables(variables: Variables | null, { names, readsAll }: VariableReads): Variables {
  return Object.fromEntries(Object.entries(variables ?? {}).filter(([name]) => readsAll || names.includes(name)));
}

export function missingVariables(variables: Variables, { names }: Pick<VariableReads, "names">): string[] {
  return names.filter((name) => !Object.hasOwn(variables, name));
}

export function noSuchVariable(name: string, variables: Variables): string {
  return `This workspace has no variable \`${name}\`.${didYouMean(nearestName(name, Object.keys(variables)))}`;
}
