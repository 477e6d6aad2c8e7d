import type { AppDefinition } from "../../app/definition.ts";
import type { Example } from "../../app/example.ts";
import type { Field } from "../../app/field.ts";
import type { Stage } from "../../app/stage.ts";
import { FORM } from "../../app/stage.ts";
import { rewriteStageValues, textsOf } from "../../app/stage-texts.ts";
import { type FieldOption, optionsOf } from "../../fields/choice.ts";
import { childAppOf, scriptOf, toolCallOf } from "../../kinds/registry.ts";
import { codeGoesBy, codeTestsFor } from "../../kinds/script/written-script.ts";
import { dataToolOf } from "../../kinds/tool/data-tools.ts";
import { namesCompared, rewriteComparisons, type ValueRewrite } from "../../language/condition.ts";
import { soleReference } from "../../language/template.ts";
import { namesComparedInTemplate } from "../../language/template-names.ts";
import type { Gesture } from "../update.ts";
import { reuse } from "../update.ts";

/** Gives an option a label. Its value follows, unless the author chose one or something that cannot be rewritten uses it. */
export function labelOption(fieldUid: string, value: string, label: string): Gesture {
  return (definition) => {
    const field = definition.input_schema.find(({ uid }) => uid === fieldUid);
    const option = field && optionsOf(field).find((each) => each.value === value);
    if (!field || !option) return definition;
    const follows =
      option.label === value &&
      !optionsOf(field).some((other) => other.value === label) &&
      // Code can depend on a value without spelling it: by its first letters, or by comparing it with data.
      !definition.stages.some((stage) => codeGoesBy(definition, stage, "input", field.id) || handsOn(stage, field));
    return replaceOption(fieldUid, value, { label, value: follows ? label : value })(definition);
  };
}

/** Conditions, the default and examples follow a new value. The caller sees to it that the value is free. */
export function replaceOption(fieldUid: string, oldValue: string, option: FieldOption): Gesture {
  return (definition) => {
    const field = definition.input_schema.find(({ uid }) => uid === fieldUid);
    if (!field) return definition;
    const reword = (value: string): string => (value === oldValue ? option.value : value);
    const rewrite: ValueRewrite = (path, value) =>
      option.value !== oldValue && value === oldValue && namesField(path, field) ? option.value : undefined;
    const reworded = (each: Field): Field => {
      if (each !== field || !("options" in each)) return each;
      const options = each.options.with(
        each.options.findIndex(({ value }) => value === oldValue),
        option,
      );
      return each.type === "multiselect"
        ? { ...each, options, ...(each.default && { default: each.default.map(reword) }) }
        : { ...each, options, ...(each.default !== undefined && { default: reword(each.default) }) };
    };
    const carried = (example: Example): Example => {
      const answer = example.input[field.id];
      const texts = Array.isArray(answer)
        ? answer.flatMap((each) => (typeof each === "string" ? reword(each) : []))
        : undefined;
      const changed = typeof answer === "string" ? reword(answer) : texts;
      const checks = example.checks.map((check) =>
        check.kind === "condition" && typeof check.value === "string"
          ? {
              ...check,
              value: rewriteComparisons(check.value, (path, value) =>
                path[0] === FORM ? rewrite(path, value) : undefined,
              ),
            }
          : check,
      );
      return {
        ...example,
        checks,
        input: changed === undefined ? example.input : { ...example.input, [field.id]: changed },
      };
    };
    if (!optionsOf(field).some(({ value }) => value === oldValue)) return definition;
    return reuse(definition, {
      ...definition,
      input_schema: definition.input_schema
        .map(reworded)
        .map((each) => (each.show_if ? { ...each, show_if: rewriteComparisons(each.show_if, rewrite) } : each)),
      stages: definition.stages.map((stage) => rewriteStageValues(stage, rewrite)),
      examples: definition.examples.map(carried),
    });
  };
}

/** A script that reads the field and has this value in its code. */
export function scriptWithOption(definition: AppDefinition, field: Field, value: string): Stage | undefined {
  return definition.stages
    .flatMap((stage) => scriptOf(stage) ?? [])
    .find((stage) => codeGoesBy(definition, stage, "input", field.id) && codeTestsFor(stage, value));
}

function namesField(path: readonly string[], { id }: Field): boolean {
  const [name, member] = path[0] === FORM ? path.slice(1) : path;
  return name === id && member !== "length";
}

/** Whether the answer itself goes to another App or a service, or is compared with data. Each expects what it got so far. */
function handsOn(stage: Stage, field: Field): boolean {
  const isCall = childAppOf(stage) || (toolCallOf(stage) && !dataToolOf(stage));
  return textsOf(stage).some(({ language, source }) =>
    language === "template"
      ? (isCall && namesField(soleReference(source) ?? [], field)) ||
        namesComparedInTemplate(source).some((path) => namesField(path, field))
      : namesCompared(source).some((path) => namesField(path, field)),
  );
}
