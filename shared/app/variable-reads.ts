import { scriptOf, toolCallOf } from "../kinds/registry.ts";
import { conditionReferences } from "../language/condition.ts";
import { scriptFacts } from "../language/script.ts";
import { memoize } from "../memoize.ts";
import { joinReads, readsInPaths, VARS, type VariableReads } from "../variables.ts";
import type { AppDefinition } from "./definition.ts";
import type { Check } from "./example.ts";
import { sourceType } from "./port-types.ts";
import type { Stage } from "./stage.ts";
import { namesInCheck } from "./stage-scope.ts";
import { type ParsedText, textsOf } from "./stage-texts.ts";

/** The paths in a stage's templates and conditions that lead into the workspace's variables. */
export function variablePaths(definition: AppDefinition, stage: Stage): { text: ParsedText; path: string[] }[] {
  if (hidesVariables(definition, stage)) return [];
  return textsOf(stage).flatMap((text) => {
    if (!text.references.ok || (text.key === "repeat" && stage.artifact_defs.some(isCalledVars))) return [];
    // By itself, it is a stored table's column.
    const shortest = text.language === "stored_condition" ? 2 : 1;
    return text.references.value.flatMap(({ path }) =>
      path[0] === VARS && path.length >= shortest ? { text, path } : [],
    );
  });
}

function hidesVariables({ input_schema }: AppDefinition, stage: Stage): boolean {
  return input_schema.some(isCalledVars) || stage.artifact_inputs.some(isCalledVars);
}

function isCalledVars({ id }: { id: string }): boolean {
  return id === VARS;
}

export function variablesInCode(stage: Stage): VariableReads {
  const script = scriptOf(stage);
  if (!script?.script_code.includes(VARS)) return { names: [], readsAll: false };
  const { references, hidden, names, strings } = scriptFacts(script);
  return {
    names: [...new Set(references.flatMap(({ group, name }) => (group === VARS ? name : [])))],
    readsAll: hidden.has(VARS) && (names.has(VARS) || strings.has(VARS)),
  };
}

/** A stage is given these and no others, so they are all that its result can depend on. */
export function variablesReadBy(definition: AppDefinition, stage: Stage): VariableReads {
  return joinReads([readsInPaths(variablePaths(definition, stage).map(({ path }) => path)), variablesInCode(stage)]);
}

export const variablesOfApp: (definition: AppDefinition) => VariableReads = memoize((definition) =>
  joinReads(definition.stages.map((stage) => variablesReadBy(definition, stage))),
);

/** An artifact or a declared key called `vars` hides them. */
export function variablesInCheck(definition: AppDefinition, { artifact, kind, value }: Omit<Check, "uid">): string[] {
  if (kind !== "condition" || typeof value !== "string" || !value.includes(VARS)) return [];
  const [type, references] = [sourceType(definition, artifact), conditionReferences(value)];
  if (!type || !references.ok) return [];
  const isHidden = namesInCheck(definition, artifact, type).some((each) => each.name === VARS && each.kind !== "group");
  return isHidden ? [] : readsInPaths(references.value.map(({ path }) => path)).names;
}

/** No run needs these. */
export const variablesInChecks: (definition: AppDefinition) => string[] = memoize((definition) => [
  ...new Set(definition.examples.flatMap(({ checks }) => checks.flatMap((each) => variablesInCheck(definition, each)))),
]);

export function namesVariables(definition: AppDefinition): boolean {
  return variablesOfApp(definition).names.length + variablesInChecks(definition).length > 0;
}

const STARTS_WITH_VARIABLE = /^\{\{\s*vars\.(\w+)\s*\}\}(?:[/?#]|$)/;

/** The variable that is the start of a tool stage's `url`, where nothing after it can change the host. */
export function addressVariableOf(definition: AppDefinition, stage: Stage): string | undefined {
  const url = toolCallOf(stage)?.arguments.url;
  const name = typeof url === "string" ? STARTS_WITH_VARIABLE.exec(url)?.[1] : undefined;
  return name && !hidesVariables(definition, stage) ? name : undefined;
}
