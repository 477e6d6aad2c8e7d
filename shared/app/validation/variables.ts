import { missingVariables, noSuchVariable, VARS, type Variables, variableNameSchema } from "../../variables.ts";
import type { AppDefinition } from "../definition.ts";
import type { Check } from "../example.ts";
import { didYouMean, nearestName } from "../nearest-name.ts";
import type { Fix } from "../problem.ts";
import { type Stage, stageName } from "../stage.ts";
import { variablePaths, variablesInCheck, variablesInCode } from "../variable-reads.ts";
import { error, type Finding, type Segments, warning } from "./finding.ts";

/** Checks that the workspace has each variable that a stage names. */
export function* variableFindings(definition: AppDefinition, stage: Stage, variables: Variables): Iterable<Finding> {
  function lacking(name: string, at: Segments, replaceWith: (to: string) => Fix): Finding {
    const nearest = nearestName(name, Object.keys(variables));
    const instead = nearest === undefined ? undefined : replaceWith(nearest);
    const message = `${stageName(stage)} uses the variable \`${name}\`, which this workspace does not have.`;
    const canExist = variableNameSchema.safeParse(name).success;
    return error("unknown_variable", at, message + didYouMean(nearest), {
      fix: canExist ? { kind: "add_variable", name, instead } : instead,
    });
  }

  const uses = new Map(variablePaths(definition, stage).map((use) => [JSON.stringify(use.path), use]));
  for (const { text, path } of uses.values()) {
    const [, name, ...rest] = path;
    if (name === undefined) continue;
    if (!Object.hasOwn(variables, name)) {
      const from = `${VARS}.${name}`;
      yield lacking(name, text.path, (to) => ({ kind: "replace_name", stage: stage.uid, from, to: `${VARS}.${to}` }));
    } else if (rest.length > 0 && rest.join() !== "length") {
      const message = `${stageName(stage)} uses \`${path.join(".")}\`, but a variable is one value, with no parts.`;
      yield error("unknown_name", text.path, message);
    }
  }
  for (const from of missingVariables(variables, variablesInCode(stage)))
    yield lacking(from, ["script_code"], (to) => ({
      kind: "replace_in_script",
      stage: stage.uid,
      group: VARS,
      from,
      to,
    }));
}

/** Only a warning: no run depends on it, and JSON with no schema may have a key called `vars`. */
export function* checkVariableFindings(
  definition: AppDefinition,
  check: Check,
  variables: Variables,
): Iterable<Finding> {
  for (const name of missingVariables(variables, { names: variablesInCheck(definition, check) })) {
    const canExist = variableNameSchema.safeParse(name).success;
    yield warning("unknown_variable", ["value"], noSuchVariable(name, variables), {
      fix: canExist ? { kind: "add_variable", name } : undefined,
    });
  }
}
