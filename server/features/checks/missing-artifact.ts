import { branchOf } from "../../../shared/app/branches.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { frameOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { parseFrom, type Stage, sourcesOf, stageName } from "../../../shared/app/stage.ts";
import { routesOf } from "../../../shared/kinds/registry.ts";
import type { StageRow } from "../../kernel/index.ts";

/** A check's run that has completed. `stages` is by id. */
export interface CheckedRun {
  definition: AppDefinition;
  stages: ReadonlyMap<string, StageRow>;
}

/** Why the artifact that `from` names is not in the run. */
export function whyMissing(run: CheckedRun, from: string): string {
  const stage = graphOf(run.definition).byId.get(parseFrom(from).owner);
  const cause = stage && (routeNotTaken(run, stage) ?? callbackNotAwaited(run, stage));
  return `It was not produced: ${cause ?? "its stage was skipped or failed"}.`;
}

/** A group gathers an empty result of a stage that no item has reached. */
export function whyEmpty({ definition, stages }: CheckedRun, from: string): string | undefined {
  const stage = graphOf(definition).byId.get(parseFrom(from).owner);
  const isUnreached = stage && frameOf(definition, stage, "group") && stages.get(stage.id)?.status === "skipped";
  return isUnreached ? `${stageName(stage)} was skipped for every item.` : undefined;
}

function routeNotTaken({ definition, stages }: CheckedRun, stage: Stage): string | undefined {
  if (!stages.get(stage.id)?.facts?.off_route) return undefined;
  const [name, round] = [stageName(stage), frameOf(definition, stage, "loop") ? " in the last round" : ""];
  for (const [router, routes] of branchOf(definition, stage)) {
    const taken = routesOf(router).find(({ id }) => id === stages.get(router.id)?.facts?.route);
    if (taken && !routes.has(taken.id))
      return `${stageName(router)} took the route ${stageName(taken)}${round}, and ${name} is not on it`;
  }
  return `${name} is on a route that was not taken${round}`;
}

function callbackNotAwaited({ definition, stages }: CheckedRun, stage: Stage): string | undefined {
  const starved = new Set([stage]);
  // A Set's iterator also visits what is added on the way.
  for (const each of starved) {
    const row = stages.get(each.id);
    if (row?.facts?.timed_out) return `a check does not wait, so no callback came to ${stageName(each)}`;
    for (const from of row?.status === "skipped" ? each.artifact_inputs.flatMap(sourcesOf) : []) {
      const { owner, output } = parseFrom(from);
      const source = graphOf(definition).byId.get(owner);
      if (source && !stages.get(owner)?.produced.includes(output)) starved.add(source);
    }
  }
  return undefined;
}
