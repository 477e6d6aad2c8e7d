import type { AppDefinition } from "../../../shared/app/definition.ts";
import { framesOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { outputsOf, sourceType } from "../../../shared/app/port-types.ts";
import { parseFrom, type Stage, sourcesOf, stageName } from "../../../shared/app/stage.ts";
import { reviewOf, toolCallOf } from "../../../shared/kinds/registry.ts";
import { dataToolOf } from "../../../shared/kinds/tool/data-tools.ts";
import { storeToolOf } from "../../../shared/kinds/tool/store/store-tools.ts";
import type { Artifact } from "../../../shared/run/run.ts";
import { type IterationView, type RunView, stageView } from "../../../shared/run/run-view.ts";
import { iterationsIn, viewAt, withPick } from "../iterations.ts";
import type { Progress } from "../live-run.ts";

export interface RunResult {
  title: string;
  artifact: Artifact;
}

/**
 * What a run has to show for itself so far, latest stage first: the artifacts that nothing later has replaced.
 * A receipt replaces nothing, and comes last.
 */
export function resultsOf(run: Progress): RunResult[] {
  const { definition } = run;
  const view = withLatestRounds(run);
  const producers = graphOf(definition).order.filter(({ id }) => stageView(view, id).artifacts.length > 0);
  const senders = producers.filter((stage) => yieldsOnlyReply(definition, stage));
  const makers = producers.filter((stage) => !senders.includes(stage));
  const superseded = new Set(makers.flatMap((stage) => replacedBy(definition, stage)));
  const results = [...senders, ...makers].toReversed().flatMap((stage) =>
    outputsOf(definition, stage).flatMap(({ id, title }) => {
      const artifact = stageView(view, stage.id).artifacts.find(({ def_id }) => def_id === id);
      if (!artifact || superseded.has(`${stage.id}.${id}`)) return [];
      return [{ title: stageName({ id, name: title }), artifact, stage }];
    }),
  );
  return results.map(({ title, artifact, stage }) => {
    const isAmbiguous = results.some((other) => other.title === title && other.artifact !== artifact);
    return { title: isAmbiguous ? `${title} (${stageName(stage)})` : title, artifact };
  });
}

/** A loop that has not ended has the results of the last round that made any. Those of two rounds are never mixed. */
function withLatestRounds(run: Progress): RunView {
  const picks = framesOf(run.definition).all.reduce<string | undefined>((earlier, frame) => {
    const rounds = frame.kind === "loop" ? iterationsIn(run.view, frame) : [];
    const hasResults = (round: IterationView | undefined): boolean =>
      Object.values(round?.stages ?? {}).some(({ artifacts }) => artifacts.length > 0);
    const last = run.view.status === "completed" ? -1 : rounds.findLastIndex(hasResults);
    return last < 0 ? earlier : withPick(earlier, frame, last);
  }, undefined);
  return viewAt(run, picks);
}

/** A tool at the end of a branch, such as a post to Slack, leaves only the service's reply. */
function yieldsOnlyReply(definition: AppDefinition, stage: Stage): boolean {
  const isTaken = definition.stages.some(({ artifact_inputs }) =>
    artifact_inputs.flatMap(sourcesOf).some((from) => parseFrom(from).owner === stage.id),
  );
  const isReply = outputsOf(definition, stage).every(({ format }) => format === "json");
  return (
    toolCallOf(stage) !== undefined && !dataToolOf(stage) && storeToolOf(stage)?.writes !== false && isReply && !isTaken
  );
}

/** A stage replaces what it takes, except that what a person approved gives way only to the same format. */
function replacedBy(definition: AppDefinition, stage: Stage): string[] {
  const formats = outputsOf(definition, stage).map(({ format }) => format);
  return stage.artifact_inputs.flatMap(sourcesOf).filter((from) => {
    const isApproved = reviewOf(graphOf(definition).byId.get(parseFrom(from).owner));
    return !isApproved || formats.some((format) => format === sourceType(definition, from)?.format);
  });
}
