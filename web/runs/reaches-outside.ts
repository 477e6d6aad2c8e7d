import type { AppDefinition } from "../../shared/app/definition.ts";
import { connectsOf, skillIdsOf } from "../../shared/app/stage-skills.ts";
import { startsRuns, toolCallOf } from "../../shared/kinds/registry.ts";

/** Whether a run of this App can reach outside, itself or through another App. */
export function reachesOutside(definition: AppDefinition): boolean {
  return definition.stages.some(
    (stage) =>
      toolCallOf(stage) ||
      startsRuns(stage) ||
      skillIdsOf(definition, stage).length + connectsOf(definition, stage).length > 0,
  );
}
