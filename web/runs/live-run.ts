import type { AppDefinition } from "../../shared/app/definition.ts";
import { graphOf } from "../../shared/app/graph.ts";
import { type Stage, stageName } from "../../shared/app/stage.ts";
import { waitOf } from "../../shared/kinds/registry.ts";
import { type Gate, type Run, type StageStatus, worstUnmet } from "../../shared/run/run.ts";
import { type RunView, stageView } from "../../shared/run/run-view.ts";
import { overviewOf } from "./iterations.ts";

/** What is fixed when a run starts. Everything that changes is in its view. */
type RunFacts = Omit<
  Run,
  | "status"
  | "left_out"
  | "waiting"
  | "asleep"
  | "unmet"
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

/** What a run's badge says, as a list has it from the server. */
export function standingOf(run: Progress): Pick<Run, "status" | "left_out" | "asleep" | "unmet"> {
  const { definition, view } = run;
  const overview = overviewOf(run);
  const asleep =
    view.status === "running" &&
    definition.stages.some((stage) => waitOf(stage) && statusOf(overview, stage) === "waiting") &&
    definition.stages.every((stage) => statusOf(overview, stage) !== "running");
  const unmet = worstUnmet(...Object.values(view.stages).map(({ log }) => log?.unmet)) ?? null;
  return { status: view.status, left_out: view.left_out, asleep, unmet };
}

export function nameOfStage(definition: AppDefinition, id: string): string {
  return stageName(graphOf(definition).byId.get(id) ?? { id });
}

/** The stage that a viewer would look at: where the run failed, waits, works or got to. */
export function activeStage(run: Progress): Stage | undefined {
  const { order, byId } = graphOf(run.definition);
  const view = overviewOf(run);
  const first = (status: StageStatus): Stage | undefined => order.find((stage) => statusOf(view, stage) === status);
  return (
    byId.get(view.error?.stage_id ?? "") ??
    order.find((stage) => statusOf(view, stage) === "waiting" && !waitOf(stage)) ??
    first("running") ??
    first("waiting") ??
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
    const round = stageView(run.view, stage.id).log?.round;
    return `Stage ${order.indexOf(stage) + 1} of ${order.length}: ${stageName(stage)}${round ? `, round ${round}` : ""}`;
  }
  const done = order.filter((each) => ["completed", "reused"].includes(statusOf(run.view, each))).length;
  return `${done} of ${order.length} ${order.length === 1 ? "stage" : "stages"} done`;
}
