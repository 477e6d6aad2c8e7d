import { conditionReferences } from "../../language/condition.ts";
import type { Variables } from "../../variables.ts";
import type { DataType } from "../data-type.ts";
import type { AppDefinition } from "../definition.ts";
import { type Check, type Example, exampleName, filesIn } from "../example.ts";
import { fieldName, isBlank } from "../field.ts";
import { resolveInput } from "../form-input.ts";
import { graphOf } from "../graph.ts";
import { didYouMean, nearestName } from "../nearest-name.ts";
import { outputsOf, sourceType } from "../port-types.ts";
import type { Problem } from "../problem.ts";
import { FORM, parseFrom } from "../stage.ts";
import { findUnknownName, namesInCheck } from "../stage-scope.ts";
import { comparisonFindings } from "./comparisons.ts";
import { error, type Finding, locate, warning } from "./finding.ts";
import { checkVariableFindings } from "./variables.ts";

/** Only whether a date has a default matters here, not which. */
const ANY_DAY = { today: "2000-01-01" };
const MOST_IN_AN_EXAMPLE = 10;

export function exampleProblems(definition: AppDefinition, variables?: Variables): Problem[] {
  return definition.examples.flatMap((example, index) => {
    const subject = `The example “${exampleName(example)}”`;
    const checks = example.checks.flatMap((check, at) =>
      [
        ...checkFindings(definition, check),
        ...(variables ? checkVariableFindings(definition, check, variables) : []),
      ].map((finding) => ({
        ...finding,
        at: ["checks", at, ...finding.at],
        message: `${subject} has a check that cannot be used. ${finding.message}`,
      })),
    );
    const findings = [...checks, ...inputFindings(definition, example, subject)].slice(0, MOST_IN_AN_EXAMPLE);
    return locate(findings, ["examples", index], { example: example.uid });
  });
}

/** An answer that no longer fits is a warning, so that a change to the form is not held up by its examples. */
function* inputFindings(definition: AppDefinition, { input }: Example, subject: string): Iterable<Finding> {
  const { fieldsById } = graphOf(definition);
  const answers = new Map<string, unknown>();
  const unfit: Finding[] = [];
  for (const [id, answer] of Object.entries(input)) {
    const field = fieldsById.get(id);
    const file = field?.type === "file" && filesIn(answer).length > 0;
    if (!field) {
      const hint = didYouMean(nearestName(id, fieldsById.keys()));
      yield error("unknown_name", [FORM, id], `${subject} answers \`${id}\`, which is not a field.${hint}`);
    } else if (field.type === "file" && !file && !isBlank(answer)) {
      const message = `${subject} cannot run. ${fieldName(field)} must be a file, written { name, text }.`;
      unfit.push(warning("unfit_example", [FORM, id], message));
    }
    if (field) answers.set(id, file ? (Array.isArray(answer) ? ["a file"] : "a file") : answer);
  }
  yield* unfit;
  const resolved = resolveInput(definition.input_schema, Object.fromEntries(answers), ANY_DAY);
  for (const { path, message } of resolved.ok ? [] : resolved.issues) {
    yield warning("unfit_example", path.split("."), `${subject} cannot run. ${message}`);
  }
}

export function* checkFindings(definition: AppDefinition, check: Omit<Check, "uid">): Iterable<Finding> {
  const { artifact, kind, value } = check;
  const type = parseFrom(artifact).owner === FORM ? undefined : sourceType(definition, artifact);
  if (!type) {
    const known = definition.stages.flatMap((stage) =>
      outputsOf(definition, stage).map(({ id }) => `${stage.id}.${id}`),
    );
    const message = `No stage produces \`${artifact}\`.${didYouMean(nearestName(artifact, known))}`;
    yield error("unknown_artifact", ["artifact"], message);
  } else if (type.format === "image" && kind !== "rubric" && kind !== "condition") {
    yield error("bad_check", ["kind"], `\`${artifact}\` is an image, which has no text. Use a rubric or a condition.`);
  } else if (kind !== "equals" && (value === null || String(value).trim() === "")) {
    yield error("bad_check", ["value"], `Say what to check \`${artifact}\` for.`);
  } else if (kind === "condition" || kind === "rubric") {
    if (typeof value !== "string") yield error("bad_check", ["value"], `A ${kind} is written as text.`);
    else if (kind === "condition") yield* conditionFindings(definition, artifact, type, value);
  }
}

function* conditionFindings(
  definition: AppDefinition,
  artifact: string,
  type: DataType,
  condition: string,
): Iterable<Finding> {
  const references = conditionReferences(condition);
  if (!references.ok) {
    const reasons = references.issues.map(({ message }) => message).join(" ");
    return yield error("bad_syntax", ["value"], `The condition cannot be read. ${reasons}`);
  }
  const names = namesInCheck(definition, artifact, type);
  yield* comparisonFindings({ definition, subject: "It", owner: {}, at: ["value"], names }, condition);
  const takesAnyKey = type.format === "json" && names[0]?.open;
  for (const { path } of references.value) {
    const unknown = findUnknownName(names, path);
    if (!unknown || (unknown.index === 0 && takesAnyKey)) continue;
    const known = unknown.known.map(({ name }) => name);
    const hint =
      didYouMean(nearestName(path[unknown.index] ?? "", known)) || ` It has: ${known.join(", ") || "nothing"}.`;
    yield error("unknown_name", ["value"], `\`${artifact}\` has no \`${path.join(".")}\`.${hint}`);
  }
}
