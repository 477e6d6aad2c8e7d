import type { AppDefinition } from "../../app/definition.ts";
import type { Field, FieldOf } from "../../app/field.ts";
import { FORM, type Stage } from "../../app/stage.ts";
import { formNames } from "../../app/stage-scope.ts";
import { rewriteStageReferences, rewriteStageValues } from "../../app/stage-texts.ts";
import { sameJson } from "../../json.ts";
import { codeHas, writtenScript } from "../../kinds/script/written-script.ts";
import { rewriteComparisons, rewriteCondition, type ValueRewrite } from "../../language/condition.ts";
import type { PathRewrite } from "../../language/syntax.ts";
import { type DataRename, renamedJson, renamedPath, renamedType, renamedValue } from "../data-rename.ts";
import { type Gesture, reuse } from "../update.ts";

/** Renames a property or an allowed value of a JSON field: in its schema and default, in examples, and wherever it is named. */
export function renameAnswerData(uid: string, rename: DataRename): Gesture {
  return (definition) => {
    const field = definition.input_schema.find((each) => each.uid === uid);
    if (field?.type !== "json") return definition;
    const { id } = field;
    const root = formNames(definition.input_schema).find(({ name }) => name === id);
    const depthOf = ([head, next]: readonly string[]): number =>
      head === id ? 1 : head === FORM && next === id ? 2 : 0;

    /** `least` is 2 where the field's bare id means something else. */
    function rewrites(least: 1 | 2): { values: ValueRewrite; paths: PathRewrite } {
      return {
        values: (path, value) =>
          depthOf(path) < least ? undefined : renamedValue([rename], root, path.slice(depthOf(path)), value),
        paths(path): string[] | undefined {
          const depth = depthOf(path);
          const renamed = [...path.slice(0, depth), ...renamedPath([rename], root, path.slice(depth))];
          return depth < least || sameJson(renamed, path) ? undefined : renamed;
        },
      };
    }
    // Values go first, while their names are still the old ones.
    function inCondition(condition: string, least: 1 | 2): string {
      const { values, paths } = rewrites(least);
      return rewriteCondition(rewriteComparisons(condition, values), paths);
    }
    const { values, paths } = rewrites(1);
    const declared: Field = {
      ...renamedType([rename], field),
      ...(field.default !== undefined && { default: renamedJson([rename], field.default) }),
    };
    return reuse(definition, {
      ...definition,
      input_schema: definition.input_schema.map((each) => {
        if (each === field) return declared;
        return each.show_if ? { ...each, show_if: inCondition(each.show_if, 1) } : each;
      }),
      stages: definition.stages.map((stage) => rewriteStageReferences(rewriteStageValues(stage, values), paths)),
      examples: definition.examples.map((example) => ({
        ...example,
        input: Object.fromEntries(
          Object.entries(example.input).map(([key, answer]) => [
            key,
            key === id ? (renamedJson([rename], answer) ?? answer) : answer,
          ]),
        ),
        checks: example.checks.map((check) =>
          check.kind === "condition" && typeof check.value === "string"
            ? { ...check, value: inCondition(check.value, 2) }
            : check,
        ),
      })),
    });
  };
}

/** Code is not rewritten, so this script would go on reading the old name. */
export function readerOfAnswerData(
  definition: AppDefinition,
  { id }: FieldOf<"json">,
  { path, value, to }: DataRename,
): Stage | undefined {
  return definition.stages.find((stage) => {
    const script = writtenScript(definition, stage);
    return script && codeHas(script, id) && codeHas(script, value ?? path.at(-1) ?? "") && !codeHas(script, to);
  });
}
