import type { AppDefinition } from "../app/definition.ts";
import { type Graph, graphOf } from "../app/graph.ts";
import type { Port, Stage } from "../app/stage.ts";
import { FORM, parseFrom } from "../app/stage.ts";
import { kindOf } from "../kinds/registry.ts";
import type { StageStatus } from "./run.ts";
import type { RunError } from "./run-error.ts";

export interface StageState {
  status: StageStatus;
  /** The ids of the artifacts that it has. A review skipped by its `run_if` has those that it passed through. */
  produced: readonly string[];
  error?: Pick<RunError, "stops_run"> | null;
}

export interface Plan {
  /** Pending stages that can start now. */
  ready: string[];
  /** Pending stages that never will, because the sources of the ports that they are `lacking` gave nothing. */
  skipped: { id: string; lacking: Port[] }[];
  /** How the run ends, if it is over once those are skipped. */
  outcome: { status: "completed" } | { status: "failed"; stage: string } | null;
}

const SETTLED: readonly StageStatus[] = ["completed", "reused", "skipped", "failed"];
const PENDING: StageState = { status: "pending", produced: [] };
const SKIPPED: StageState = { status: "skipped", produced: [] };

/** What comes next in a run, whether it is starting, resuming or repeating part of another. */
export function plan(
  definition: AppDefinition,
  states: ReadonlyMap<string, StageState>,
  answeredFields: readonly string[],
): Plan {
  const graph = graphOf(definition);
  const known = new Map(states).set(FORM, { status: "completed", produced: answeredFields });
  const stateOf = (id: string): StageState => known.get(id) ?? PENDING;
  const isSettled = ({ id }: Stage): boolean => SETTLED.includes(stateOf(id).status);
  const hasSomething = ({ from }: Port): boolean => {
    const { owner, output } = parseFrom(from);
    return stateOf(owner).produced.includes(output);
  };

  const failed = graph.order.find(
    ({ id, on_error }) => stateOf(id).status === "failed" && (on_error !== "skip" || stateOf(id).error?.stops_run),
  );
  if (failed) return { ready: [], skipped: [], outcome: { status: "failed", stage: failed.id } };

  const ready: string[] = [];
  const skipped: Plan["skipped"] = [];
  for (const stage of graph.order) {
    if (stateOf(stage.id).status !== "pending" || !graph.dependenciesOf(stage).every(isSettled)) continue;
    const lacking = portsLacked(graph, stage, hasSomething);
    if (lacking.length === 0) {
      ready.push(stage.id);
    } else {
      skipped.push({ id: stage.id, lacking });
      known.set(stage.id, SKIPPED);
    }
  }
  return { ready, skipped, outcome: graph.order.every(isSettled) ? { status: "completed" } : null };
}

/** The ports for want of which a stage cannot start. A review needs only one of its own, whichever that is. */
function portsLacked(graph: Graph, stage: Stage, hasSomething: (port: Port) => boolean): Port[] {
  const ports = stage.artifact_inputs;
  if (!kindOf(stage).passesPorts) return ports.filter((port) => !port.optional && !hasSomething(port));
  return ports.some(hasSomething) || asksWithNothingToShow(graph, stage) ? [] : ports;
}

/**
 * A review that requires no port may be more than a look at them: it approves a form that came without its file, has
 * the reviewer write something, or holds back a stage that would otherwise go on unapproved.
 */
function asksWithNothingToShow(graph: Graph, review: Stage): boolean {
  const ports = review.artifact_inputs;
  const needsReview = ({ from, optional }: Port): boolean => !optional && parseFrom(from).owner === review.id;
  return (
    ports.every(({ optional }) => optional) &&
    (ports.some(({ from }) => parseFrom(from).owner === FORM) ||
      review.artifact_defs.length > 0 ||
      graph.dependentsOf(review).some((next) => !next.artifact_inputs.some(needsReview)))
  );
}
