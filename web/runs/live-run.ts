import type { AppDefinition } from "../../shared/app/definition.ts";
import { graphOf } from "../../shared/app/graph.ts";
import { type Stage, stageName } from "../../shared/app/stage.ts";
import type { Gate, Run, StageStatus } from "../../shared/run/run.ts";
import { type RunView, stageView } from "../../shared/run/run-view.ts";

/** What is fixed when a run starts. Everything that changes is in its view. */
type RunFacts = Omit<
  Run,
  | "status"
  | "left_out"
  | "waiting"
  | "ended_at"
  | "duration_ms"
  | "usage"
  | "error"
  | "stage_logs"
  | "gates"
  | "artifacts"
>;

export interface LiveRun extends RunFacts {
  definition: AppDefinition;
  view: RunView;
}

export type Progress = Pick<LiveRun, "definition" | "view">;

export function statusOf(view: RunView, stage: Stage): StageStatus {
  return stageView(view, stage.id).log?.status ?? "pending";
}

export function pendingGates(view: RunView): Gate[] {
  return view.gates.filter((gate) => gate.status === "pending");
}

export function nameOfStage(definition: AppDefinition, id: string): string {
  return stageName(graphOf(definition).byId.get(id) ?? { id });
}

/** The stage that a viewer would look at: where the run failed, waits, works or got to. */
export function activeStage({ definition, view }: Progress): Stage | undefined {
  const { order, byId } = graphOf(definition);
  const first = (status: StageStatus): Stage | undefined => order.find((stage) => statusOf(view, stage) === status);
  return (
    byId.get(view.error?.stage_id ?? "") ??
    first("waiting") ??
    first("running") ??
    first("cancelled") ??
    order.findLast((stage) => ["completed", "reused", "failed"].includes(statusOf(view, stage))) ??
    order[0]
  );
}

/** "Stage 2 of 4: Enrich", or once it is over, how it went. */
export function describeProgress(run: Progress): string {
  const { order } = graphOf(run.definition);
  const stage = activeStage(run);
  if (stage && run.view.status !== "completed") {
    return `Stage ${order.indexOf(stage) + 1} of ${order.length}: ${stageName(stage)}`;
  }
  const done = order.filter((each) => ["completed", "reused"].includes(statusOf(run.view, each))).length;
  return `${done} of ${order.length} ${order.length === 1 ? "stage" : "stages"} done`;
}
