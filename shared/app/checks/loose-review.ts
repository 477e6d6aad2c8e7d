import { kindOf } from "../../kinds/registry.ts";
import type { AppDefinition } from "../definition.ts";
import { graphOf } from "../graph.ts";
import { type Stage, stageName } from "../stage.ts";
import { type Finding, warning } from "./finding.ts";

/** A review that stands beside the other stages looks like a safeguard, and they run on without it. */
export function* looseReviewFindings(definition: AppDefinition, stage: Stage): Iterable<Finding> {
  if (!kindOf(stage).waitsForPerson || definition.stages.length === 1) return;
  const graph = graphOf(definition);
  const ties = [stage.artifact_inputs, stage.artifact_defs, graph.dependenciesOf(stage), graph.dependentsOf(stage)];
  if (ties.some((list) => list.length > 0)) return;
  const message = `${stageName(stage)} has nothing to review, and no stage waits for it. Drag an edge to it.`;
  yield warning("loose_review", ["artifact_inputs"], message);
}
