import type { AppDefinition } from "../app/definition.ts";
import { framesOf } from "../app/frames.ts";
import { graphOf } from "../app/graph.ts";
import { type Path, pathIn, stepsTo } from "./path.ts";

/** A stage's path as seen from an iteration: its own part in that iteration, or else in the nearest around it. */
export function pathSeenFrom(definition: AppDefinition, iteration: Path | undefined, stageId: string): Path {
  const stage = graphOf(definition).byId.get(stageId);
  const { byId } = framesOf(definition);
  return pathIn(
    stage && stepsTo(iteration).findLast(({ frameId }) => byId.get(frameId)?.stages.has(stage))?.path,
    stageId,
  );
}
