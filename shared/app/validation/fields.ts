import { scriptOf } from "../../kinds/registry.ts";
import { conditionReferences } from "../../language/condition.ts";
import { memoize } from "../../memoize.ts";
import { VARS } from "../../variables.ts";
import { typeOf } from "../data-type.ts";
import type { AppDefinition } from "../definition.ts";
import { type Field, fieldName, fixedDefault, isBlank, readFieldValue } from "../field.ts";
import { fieldsNamedBy } from "../form-input.ts";
import { didYouMean, nearestName } from "../nearest-name.ts";
import type { Problem } from "../problem.ts";
import { FORM, type Stage, sourcesOf } from "../stage.ts";
import { findUnknownName, formNames } from "../stage-scope.ts";
import { pathsNamedBy } from "../stage-texts.ts";
import { comparisonFindings } from "./comparisons.ts";
import { error, type Finding, locate, repeatsIn, warning } from "./finding.ts";
import { declaredTypeFindings } from "./ports.ts";

export function fieldProblems(definition: AppDefinition): Problem[] {
  const fields = definition.input_schema;
  const watched = new Map(fields.map((field) => [field.id, fieldsNamedBy(field.show_if ?? "") ?? []]));
  const watchers = new Set([...watched.values()].flat());
  const isUsed = (field: Field): boolean =>
    watchers.has(field.id) || watchers.has(FORM) || definition.stages.some((stage) => uses(stage, field));
  return fields.flatMap((field, index) => {
    const findings = [
      ...settingFindings(field),
      ...showIfFindings(field, fields, watched),
      ...comparisonFindings(
        {
          definition,
          subject: `The condition for showing ${fieldName(field)}`,
          owner: { field: field.uid },
          at: ["show_if"],
          names: formNames(fields),
        },
        field.show_if ?? "",
      ),
      ...(field.required ? requiredFindings(field, isUsed(field)) : []),
    ];
    return locate(findings, ["input_schema", index], { field: field.uid });
  });
}

const namedBy = memoize(
  (stage: Stage) => new Set(pathsNamedBy(stage).map(([head = "", next]) => (head === FORM && next ? next : head))),
);

function uses(stage: Stage, { id, type }: Field): boolean {
  const named = namedBy(stage);
  const takes = type === "file" && stage.artifact_inputs.flatMap(sourcesOf).includes(`${FORM}.${id}`);
  return takes || named.has(id) || named.has(FORM) || scriptOf(stage)?.script_code.includes(id) === true;
}

function* settingFindings(field: Field): Iterable<Finding> {
  const name = `The field ${fieldName(field)}`;
  if (field.type === "file") return yield* declaredTypeFindings(name, typeOf(field));
  if ("options" in field) {
    if (field.options.length === 0)
      return yield error("no_options", ["options"], `${name} has no options to choose from.`);
    const repeats = repeatsIn(field.options.map(({ value }) => value));
    for (const [index, { value }] of field.options.entries()) {
      if (isBlank(value)) yield error("blank_option", ["options", index], `${name} has an option with no value.`);
      else if (repeats.has(index))
        yield error("duplicate_option", ["options", index], `${name} has the option "${value}" twice.`);
    }
  }
  if ("min" in field && field.min !== undefined && field.max !== undefined && field.min > field.max) {
    return yield error(
      "empty_range",
      ["min"],
      `${name} has a minimum of ${field.min}, above its maximum of ${field.max}.`,
    );
  }
  const reading = fixedDefault(field) === undefined ? undefined : readFieldValue(field, field.default);
  if (reading && "expected" in reading) {
    yield error("bad_default", ["default"], `The default of ${fieldName(field)} must be ${reading.expected}.`);
  }
}

function* showIfFindings(field: Field, fields: Field[], watched: ReadonlyMap<string, string[]>): Iterable<Finding> {
  const subject = `The condition for showing ${fieldName(field)}`;
  const references = conditionReferences(field.show_if ?? "");
  if (!references.ok) {
    return yield* references.issues.map(({ message }) =>
      error("bad_syntax", ["show_if"], `${subject} cannot be read. ${message}`),
    );
  }
  for (const { path } of references.value) {
    const unknown = findUnknownName(formNames(fields), path);
    if (!unknown) continue;
    const hint =
      path[0] === VARS && unknown.index === 0
        ? " A form cannot read the workspace’s variables."
        : didYouMean(
            nearestName(
              path[unknown.index] ?? "",
              unknown.known.map(({ name }) => name),
            ),
          );
    yield error("unknown_name", ["show_if"], `${subject} uses \`${path.join(".")}\`, which is not in the form.${hint}`);
  }
  const reached = new Set(watched.get(field.id));
  for (const id of reached) for (const next of watched.get(id) ?? []) reached.add(next);
  if (reached.has(field.id)) {
    yield error("circular_show_if", ["show_if"], `${subject} depends on that field itself. Base it on another field.`);
  }
}

function* requiredFindings(field: Field, isUsed: boolean): Iterable<Finding> {
  const fix = { kind: "make_field_optional", field: field.uid } as const;
  const name = `The field ${fieldName(field)} (\`${field.id}\`)`;
  if (!isUsed) yield warning("unused_field", ["required"], `${name} is required, but no stage uses it.`, { fix });
  if (fixedDefault(field) !== undefined || ("dynamic_default" in field && field.dynamic_default)) {
    const message = `${name} is required and has a default, so a run can start without anyone choosing it.`;
    yield warning("required_with_default", ["required"], message, { fix });
  }
}
