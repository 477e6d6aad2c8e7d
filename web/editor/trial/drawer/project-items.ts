import { frameId, frameOf, framesOf } from "../../../../shared/app/frames.ts";
import { graphOf } from "../../../../shared/app/graph.ts";
import { lineageOf } from "../../../../shared/app/port-types.ts";
import type { Stage } from "../../../../shared/app/stage.ts";
import { STAGE_DEFAULTS } from "../../../../shared/app/stage.ts";
import { kindOf, waitOf } from "../../../../shared/kinds/registry.ts";
import { stageView } from "../../../../shared/run/run-view.ts";
import { addUsage, NO_USAGE, totalTokens } from "../../../../shared/run/usage.ts";
import { overviewOf } from "../../../runs/iterations.ts";
import type { Progress } from "../../../runs/live-run.ts";

export interface Projection {
  stage: Stage;
  taken: number;
  /** How many items a real run would have. */
  whole: number;
  /** Absent until the stage has completed. `unknown` is for a model with no price, `none` for no model at all. */
  estimate?: { duration_ms: number; cost: number | "unknown" | "none" };
}

/** For each stage that took only some of its items, what all of them would take. */
export function projectItems(run: Progress): Projection[] {
  const projections = new Map<string, Projection>();
  for (const stage of graphOf(run.definition).order) {
    const items = stageView(run.view, stage.id).log?.items;
    const port = stage.artifact_inputs.find(({ id }) => id === stage.for_each?.over);
    if (!items || !port) continue;
    // A loop over what a shortened loop gathered has been shortened by as much.
    const { origin } = lineageOf(run.definition, port.from);
    const maker = origin?.kind === "artifact" ? origin.stage : undefined;
    const source = maker && projections.get((frameOf(run.definition, maker, "group")?.owner ?? maker).id);
    const whole = Math.round(items.available * (source ? source.whole / source.taken : 1));
    if (whole <= items.total) continue;
    projections.set(stage.id, { stage, taken: items.total, whole, estimate: estimate(run, stage, whole) });
  }
  return [...projections.values()];
}

function estimate(run: Progress, stage: Stage, whole: number): Projection["estimate"] {
  const group = framesOf(run.definition).byId.get(frameId("group", stage.id));
  const stages = group ? [...group.stages] : [stage];
  const logs = stages.flatMap(({ id }) => stageView(run.view, id).log ?? []);
  // A retry spends nothing on the items that it reuses, and traces only the others.
  const measured = stageView(overviewOf(run), stage.id).trace.filter(({ kind }) => kind === "item_ended").length;
  const isDone = logs.every(({ status }) => status === "completed" || (group && status === "skipped"));
  const waits = stages.some((each) => kindOf(each).waitsForPerson || waitOf(each));
  if (!isDone || measured === 0 || waits) return undefined;
  const lanes = stage.for_each?.concurrency ?? STAGE_DEFAULTS.concurrency;
  const worked = logs.reduce((sum, log) => sum + log.duration_ms, 0);
  // A stage's time is on the clock, and in a group it is the sum over its items.
  const duration_ms = (worked * Math.ceil(whole / lanes)) / (group ? measured : Math.ceil(measured / lanes));
  const usage = logs.reduce((sum, log) => addUsage(sum, log.usage), NO_USAGE);
  if (usage.cost_usd !== null) return { duration_ms, cost: (usage.cost_usd * whole) / measured };
  return { duration_ms, cost: totalTokens(usage) > 0 ? "unknown" : "none" };
}
