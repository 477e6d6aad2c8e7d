import { type UseQueryResult, useQueries } from "@tanstack/react-query";
import { useMemo } from "react";
import { graphOf } from "../../shared/app/graph.ts";
import { FORM } from "../../shared/app/stage.ts";
import type { Artifact } from "../../shared/run/run.ts";
import { type RunView, stageView } from "../../shared/run/run-view.ts";
import { useTRPC } from "../api/trpc.ts";
import { type LiveRun, statusOf } from "./live-run.ts";

/** The run's view with the form's files as the artifacts of `FORM`. No event tells of them; the stages that took them do. */
export function useViewWithFiles({ id, definition, view }: LiveRun): RunView {
  const { stageInputs } = useTRPC().runs;
  const takers = graphOf(definition).edges.flatMap(({ kind, target }) =>
    kind === "field" && statusOf(view, target) !== "pending" ? [target.id] : [],
  );
  const artifacts = useQueries({
    queries: [...new Set(takers)].map((stage_id) =>
      stageInputs.queryOptions({ id, stage_id }, { staleTime: "static" }),
    ),
    combine: filesAmong,
  });
  return useMemo(
    () => ({ ...view, stages: { ...view.stages, [FORM]: { ...stageView(view, FORM), artifacts } } }),
    [view, artifacts],
  );
}

function filesAmong(inputs: UseQueryResult<{ artifact: Artifact }[], unknown>[]): Artifact[] {
  return inputs
    .flatMap(({ data = [] }) => data.map(({ artifact }) => artifact))
    .filter(({ stage_id }) => stage_id === FORM);
}
