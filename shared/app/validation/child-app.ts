import { mustBeTicked, needsAnswer } from "../../fields/boolean.ts";
import { typeOf } from "../data-type.ts";
import type { AppDefinition } from "../definition.ts";
import { type Field, type FileField, fieldName, fixedDefault, isNoAnswer, readFieldValue } from "../field.ts";
import { describeMisfit, fit } from "../fit.ts";
import { graphOf } from "../graph.ts";
import { didYouMean, nearestName } from "../nearest-name.ts";
import { outputsOf, portType } from "../port-types.ts";
import { type ArtifactDef, type StageOf, stageName } from "../stage.ts";
import { error, type Finding } from "./finding.ts";

type AppStage = StageOf<"app">;

/** Whether an `app` stage fills in the form of the App that it runs, and gets from it the artifacts that it declares. */
export function* childAppFindings(parent: AppDefinition, stage: AppStage, child: AppDefinition): Iterable<Finding> {
  const fieldIds = child.input_schema.map(({ id }) => id);
  for (const key of Object.keys(stage.input).filter((id) => !fieldIds.includes(id))) {
    const message = `${stageName(stage)} fills in \`${key}\`, but ${child.name} has no such field.`;
    yield error("unknown_child_field", ["input", key], message + didYouMean(nearestName(key, fieldIds)));
  }
  for (const field of child.input_schema) {
    if (field.type === "file") yield* fileFindings(parent, stage, child, field);
    else yield* answerFindings(stage, child, field);
  }
  yield* artifactFindings(stage, child);
}

function* answerFindings(stage: AppStage, child: AppDefinition, field: Exclude<Field, FileField>): Iterable<Finding> {
  const at = ["input", field.id];
  const answer = Object.hasOwn(stage.input, field.id) ? stage.input[field.id] : undefined;
  if (isNoAnswer(field, answer)) {
    const hasDefault = mustBeTicked(field)
      ? field.default
      : fixedDefault(field) !== undefined || ("dynamic_default" in field && field.dynamic_default);
    if (!isAlwaysRequired(field) || hasDefault) return;
    const message = `${child.name} requires ${fieldName(field)} (\`${field.id}\`), which ${stageName(stage)} does not fill in.`;
    return yield error("missing_child_input", at, message);
  }
  if (answer === false && mustBeTicked(field) && isAlwaysRequired(field)) {
    return yield error(
      "bad_child_input",
      at,
      `${fieldName(field)} in ${child.name} must be ticked. Answer it with yes.`,
    );
  }
  // A template's value is known only in a run.
  const reading = JSON.stringify(answer).includes("{{") ? undefined : readFieldValue(field, answer);
  if (reading && "expected" in reading) {
    yield error("bad_child_input", at, `${fieldName(field)} in ${child.name} must be ${reading.expected}.`);
  }
}

function* fileFindings(
  parent: AppDefinition,
  stage: AppStage,
  child: AppDefinition,
  field: FileField,
): Iterable<Finding> {
  const index = stage.artifact_inputs.findIndex(({ id }) => id === field.id);
  const port = stage.artifact_inputs[index];
  if (!port) {
    if (!isAlwaysRequired(field) || Object.hasOwn(stage.input, field.id)) return;
    const message = `${child.name} requires the file ${fieldName(field)}. Give ${stageName(stage)} a port with the id \`${field.id}\`.`;
    return yield error("missing_child_input", ["artifact_inputs"], message);
  }
  const given = portType(parent, port);
  const givesMany = Boolean(given?.multiple) && stage.for_each?.over !== port.id;
  if (given && givesMany !== Boolean(field.multiple)) {
    const message = givesMany
      ? `${child.name} takes one file as ${fieldName(field)}, but \`${port.id}\` has many. Run ${stageName(stage)} once for each.`
      : `${child.name} takes many files as ${fieldName(field)}. Connect \`${port.id}\` to a field of many files.`;
    return yield error("bad_child_input", ["artifact_inputs", index], message, { port: port.uid });
  }
  // The child reads a plain file as it would an upload, and under `for_each` it gets one item.
  if (!given || given.format === "file" || stage.for_each?.over === port.id) return;
  for (const misfit of fit(given, typeOf(field))) {
    const message = describeMisfit(misfit, { taker: child.name, giver: `the port \`${port.id}\`` });
    yield error("bad_child_input", ["artifact_inputs", index], message, { port: port.uid });
  }
}

function isAlwaysRequired(field: Field): boolean {
  return needsAnswer(field) && !field.show_if?.trim();
}

/** An App's artifacts by id. Of several with one id, such as a table and its reviewed copy, the last is its result. */
export function resultsOf(child: AppDefinition): Map<string, ArtifactDef> {
  const outputs = graphOf(child).order.flatMap((maker) => outputsOf(child, maker));
  return new Map(outputs.map((made) => [made.id, made]));
}

function* artifactFindings(stage: AppStage, child: AppDefinition): Iterable<Finding> {
  const results = resultsOf(child);
  for (const [index, artifact] of stage.artifact_defs.entries()) {
    const [at, place] = [["artifact_defs", index], { artifact: artifact.uid }];
    const result = results.get(artifact.id);
    if (!result) {
      const message = `${stageName(stage)} expects \`${artifact.id}\`, which ${child.name} does not produce.`;
      yield error(
        "unknown_child_artifact",
        [...at, "id"],
        message + didYouMean(nearestName(artifact.id, results.keys())),
        place,
      );
      continue;
    }
    const isGathered = stage.for_each && artifact.schema?.type === "array";
    for (const misfit of fit(result, isGathered ? { format: artifact.format } : artifact)) {
      yield error(
        "bad_child_artifact",
        at,
        describeMisfit(misfit, { taker: stageName(stage), giver: child.name }),
        place,
      );
    }
  }
}
