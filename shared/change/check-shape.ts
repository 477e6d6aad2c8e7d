import { type AppDefinition, definitionSchema, type WrittenDefinition } from "../app/definition.ts";
import { own, sameJson } from "../json.ts";
import { LIMITS } from "../limits.ts";
import { ok, type Result, refused } from "../result.ts";
import { isPart } from "./parts.ts";
import { settingLabel } from "./setting-words.ts";

/** Whether the outcome of a patch or a merge is still an App as stored. Stages that `known` holds are taken on trust. */
export function checkShape(value: object, known: AppDefinition): Result<AppDefinition> {
  const stages = own(value, "stages");
  if (!Array.isArray(stages)) return refused({ path: "stages", message: "An App needs a list of stages." });
  if (stages.length > LIMITS.stages) {
    return refused({ path: "stages", message: `An App holds at most ${LIMITS.stages} stages.` });
  }
  const isTrusted = (stage: unknown, index: number): boolean =>
    (stage !== undefined && stage === known.stages[index]) || known.stages.some((other) => other === stage);
  const unchecked = { ...value, stages: stages.filter((stage, index) => !isTrusted(stage, index)) };
  const parsed = definitionSchema.safeParse(unchecked);
  if (!parsed.success) {
    return refused(
      ...parsed.error.issues.map(({ path, message }) => {
        const key = path.findLast((segment) => typeof segment === "string") ?? "";
        return { path: key, message: `${settingLabel(key) || "The App"} cannot be set to that (${message}).` };
      }),
    );
  }
  const isStored = (candidate: object): candidate is AppDefinition =>
    candidate === value && sameJson(parsed.data, unchecked) && isFilledIn(parsed.data);
  return isStored(value)
    ? ok(value)
    : refused({ path: "", message: "The edit leaves out something that an App needs." });
}

function isFilledIn({ form_position, input_schema, notes, stages, examples }: WrittenDefinition): boolean {
  return (
    form_position !== undefined &&
    [...input_schema, ...notes, ...stages, ...examples, ...examples.flatMap(({ checks }) => checks)].every(isPart) &&
    stages.every(
      ({ position, artifact_inputs, artifact_defs, ...rest }) =>
        position &&
        artifact_defs?.every(isPart) &&
        artifact_inputs?.every((port) => isPart(port) && port.id) &&
        (!("routes" in rest) || rest.routes.every(isPart)),
    )
  );
}
