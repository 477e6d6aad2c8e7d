import type { AppDefinition } from "../app/definition.ts";
import type { Check, Example } from "../app/example.ts";
import { passedPorts } from "../app/port-types.ts";
import { FORM, parseFrom } from "../app/stage.ts";
import { rewriteCondition } from "../language/condition.ts";

/** What an example can name, as `input.field` or `stage.artifact`, each with a key made of uids. */
export type Naming = [name: string, key: string][];

/** The same field's or artifact's name in another App or version, if it has it. */
export type Translate = (name: string) => string | undefined;

export function namingOf({ input_schema, stages }: Pick<AppDefinition, "input_schema" | "stages">): Naming {
  return [
    ...input_schema.map(({ id, uid }): Naming[number] => [`${FORM}.${id}`, uid]),
    ...stages.flatMap((stage) =>
      [...passedPorts(stage), ...stage.artifact_defs].map(({ id, uid }): Naming[number] => [
        `${stage.id}.${id}`,
        `${stage.uid}.${uid}`,
      ]),
    ),
  ];
}

export function translator(from: Naming, to: Naming): Translate {
  const [keys, names] = [new Map(from), new Map(to.map(([name, key]) => [key, name]))];
  return (name) => names.get(keys.get(name) ?? "");
}

/** An example in the other names. One that has no counterpart stays as it was written. */
export function carryExample<E extends Pick<Example, "input" | "checks">>(example: E, translate: Translate): E {
  const fieldId = (id: string): string => parseFrom(translate(`${FORM}.${id}`) ?? "").output || id;
  const taken = new Set(Object.keys(example.input).flatMap((id) => translate(`${FORM}.${id}`) ?? []));
  const answers = Object.entries(example.input)
    .filter(([id]) => translate(`${FORM}.${id}`) || !taken.has(`${FORM}.${id}`))
    .map(([id, answer]) => [fieldId(id), answer]);

  function carry(check: Check): Check {
    const artifact = translate(check.artifact) ?? check.artifact;
    if (check.kind !== "condition" || typeof check.value !== "string") return { ...check, artifact };
    const [oldId, newId] = [parseFrom(check.artifact).output, parseFrom(artifact).output];
    const value = rewriteCondition(check.value, ([head, ...rest]) => {
      const [field = "", ...within] = rest;
      if (head === FORM) return fieldId(field) === field ? undefined : [FORM, fieldId(field), ...within];
      return head === oldId && oldId !== newId ? [newId, ...rest] : undefined;
    });
    return { ...check, artifact, value };
  }
  return { ...example, input: Object.fromEntries(answers), checks: example.checks.map(carry) };
}
