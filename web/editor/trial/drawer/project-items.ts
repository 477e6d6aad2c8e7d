import { graphOf } from "../../../../shared/app/graph.ts";
import { lineageOf } from "../../../../shared/app/port-types.ts";
import type { Stage } from "../../../../shared/app/stage.ts";
import { STAGE_DEFAULTS } from "../../../../shared/app/stage.ts";
import { kindOf } from "../../../../shared/kinds/registry.ts";
import { stageView } from "../../../../shared/run/run-view.ts";
import { totalTokens } from "../../../../shared/run/usage.ts";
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
    const source = origin?.kind === "artifact" ? projections.get(origin.stage.id) : undefined;
    const whole = Math.round(items.available * (source ? source.whole / source.taken : 1));
    if (whole <= items.total) continue;
    projections.set(stage.id, { stage, taken: items.total, whole, estimate: estimate(run, stage, whole) });
  }
  return [...projections.values()];
}

function estimate({ view }: Progress, stage: Stage, whole: number): Projection["estimate"] {
  const { log, trace } = stageView(view, stage.id);
  // A retry spends nothing on the items that it reuses, and traces only the others.
  const measured = trace.filter(({ kind }) => kind === "item_ended").length;
  if (log?.status !== "completed" || measured === 0 || kindOf(stage).waitsForPerson) return undefined;
  const lanes = stage.for_each?.concurrency ?? STAGE_DEFAULTS.concurrency;
  const duration_ms = (log.duration_ms * Math.ceil(whole / lanes)) / Math.ceil(measured / lanes);
  const { cost_usd } = log.usage;
  if (cost_usd !== null) return { duration_ms, cost: (cost_usd * whole) / measured };
  return { duration_ms, cost: totalTokens(log.usage) > 0 ? "unknown" : "none" };
}
