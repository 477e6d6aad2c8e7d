import { routesAwaited } from "../app/branches.ts";
import type { AppDefinition } from "../app/definition.ts";
import { type FlowNode, type Frame, flowOf, framesOf, isFrame, stagesIn } from "../app/frames.ts";
import { type Graph, graphOf } from "../app/graph.ts";
import { outputsOf } from "../app/port-types.ts";
import { FORM, type Port, parseAfter, parseFrom, type Stage, sourcesOf } from "../app/stage.ts";
import { kindOf } from "../kinds/registry.ts";
import type { StageStatus } from "./run.ts";
import type { RunError } from "./run-error.ts";

/** How a stage came out, beside its artifacts. */
export interface StageFacts {
  /** The route that it took. */
  route?: string;
  /** It was skipped because it lies on a route that was not taken. */
  off_route?: boolean;
  timed_out?: boolean;
  changes_requested?: boolean;
}

export interface StageState {
  status: StageStatus;
  /** The ids of the artifacts that it has. A review skipped by its `run_if` has those that it passed through. */
  produced: readonly string[];
  facts?: StageFacts | null;
  error?: Pick<RunError, "stops_run"> | null;
}

/** Why a stage never starts. */
export interface Skip {
  id: string;
  /** The ports whose sources gave nothing. */
  lacking: Port[];
  /** The entries of its `after` that lie off the route that was taken. */
  passedBy: string[];
  isOffRoute: boolean;
}

export interface Plan {
  /** Pending stages and frames that can start now. */
  ready: string[];
  /** Pending ones that never will. A group is skipped with all its stages. */
  skipped: Skip[];
  /** How the run or the iteration ends, if it is over once those are skipped. */
  outcome: { status: "completed" } | { status: "failed"; stage: string } | null;
}

const SETTLED: readonly StageStatus[] = ["completed", "reused", "skipped", "failed"];
const PENDING: StageState = { status: "pending", produced: [] };

export function isSettled({ status }: Pick<StageState, "status">): boolean {
  return SETTLED.includes(status);
}

type States = Pick<ReadonlyMap<string, StageState>, "get">;
type StateOf = (id: string) => StageState;

/** What is put into `known` is seen in place of `states`, which stay as they are. The form is there from the start. */
function overlay(
  states: States,
  answeredFields: readonly string[],
): { known: Map<string, StageState>; stateOf: StateOf } {
  const known = new Map<string, StageState>([[FORM, { status: "completed", produced: answeredFields }]]);
  return { known, stateOf: (id) => known.get(id) ?? states.get(id) ?? PENDING };
}

/**
 * What comes next in a run or, `within` a frame, in one of its iterations, whether that is starting, resuming or
 * repeating part of another. `states` has stages and frames by id, as they are seen from there.
 */
export function plan(
  definition: AppDefinition,
  states: States,
  answeredFields: readonly string[],
  within?: Frame,
): Plan {
  const flow = flowOf(definition, within);
  const { known, stateOf } = overlay(states, answeredFields);
  const hasEnded = ({ id }: FlowNode): boolean => isSettled(stateOf(id));

  const failed = flow.order.find((node) => {
    const { status, error } = stateOf(node.id);
    return status === "failed" && (isFrame(node) || node.on_error !== "skip" || error?.stops_run);
  });
  if (failed) return { ready: [], skipped: [], outcome: { status: "failed", stage: failed.id } };

  const ready: string[] = [];
  const skipped: Skip[] = [];
  for (const node of flow.order) {
    if (stateOf(node.id).status !== "pending" || !flow.dependenciesOf(node).every(hasEnded)) continue;
    // A loop begins in any case, since later stages of it may do without its first.
    const first = isFrame(node) ? node.kind === "group" && node.first : node;
    const skip = first && skipOf(definition, first, stateOf);
    if (!skip) {
      ready.push(node.id);
      continue;
    }
    for (const { id } of new Set([node, ...stagesIn(node)])) {
      skipped.push({ id, ...skip });
      known.set(id, { status: "skipped", produced: [], facts: { off_route: skip.isOffRoute } });
    }
  }
  return { ready, skipped, outcome: flow.order.every(hasEnded) ? { status: "completed" } : null };
}

/** Stands for the choice of a stage that makes one for each item. */
const ANY_ROUTE = "*";

/**
 * The stages of a group that are skipped even for an item that gets all that the group can give it. `states` is the
 * view from outside the group, and the `barred` stages are known to be skipped.
 */
export function skippedForAnyItem(
  definition: AppDefinition,
  states: States,
  answeredFields: readonly string[],
  group: Frame,
  barred: ReadonlySet<Stage>,
): Map<Stage, StageFacts> {
  const { known, stateOf } = overlay(states, answeredFields);
  const skipped = new Map<Stage, StageFacts>();
  for (const stage of graphOf(definition).order.filter((each) => group.stages.has(each))) {
    const skip = skipOf(definition, stage, stateOf);
    const led =
      skip &&
      framesOf(definition)
        .around(stage)
        .find(({ kind, first }) => kind === "group" && first === stage);
    for (const each of led?.stages ?? (skip || barred.has(stage) ? [stage] : []))
      if (!skipped.has(each)) skipped.set(each, skip?.isOffRoute ? { off_route: true } : {});
    const facts = skipped.get(stage);
    const produced = facts ? [] : outputsOf(definition, stage).map(({ id }) => id);
    known.set(stage.id, { status: facts ? "skipped" : "completed", produced, facts: facts ?? { route: ANY_ROUTE } });
  }
  return skipped;
}

function skipOf(definition: AppDefinition, stage: Stage, stateOf: StateOf): Omit<Skip, "id"> | undefined {
  const isOff = (id: string): boolean => stateOf(id).facts?.off_route === true;
  const passedBy = awaitedInVain(definition, stage, stateOf);
  if (passedBy.length > 0) return { lacking: [], passedBy, isOffRoute: true };
  const lacking = portsLacked(graphOf(definition), stage, (port) =>
    sourcesOf(port)
      .map(parseFrom)
      .some(({ owner, output }) => stateOf(owner).produced.includes(output)),
  );
  const isOffRoute = lacking.some((port) => sourcesOf(port).every((from) => isOff(parseFrom(from).owner)));
  return lacking.length > 0 ? { lacking, passedBy, isOffRoute } : undefined;
}

/** A stage is off the route if it names routes of which none was taken, or if all that it waits for is. */
function awaitedInVain(definition: AppDefinition, stage: Stage, stateOf: StateOf): string[] {
  const { after = [] } = stage;
  const isPassedBy = (entry: string): boolean => {
    const { stage: id, route } = parseAfter(entry);
    const { facts } = stateOf(id);
    return route ? facts?.route !== route && facts?.route !== ANY_ROUTE : facts?.off_route === true;
  };
  if (after.every(isPassedBy)) return after;
  for (const [router, { routes, through }] of routesAwaited(definition, stage)) {
    const entries = [...routes.map((route) => `${router.id}.${route}`), ...through.map(({ id }) => id)];
    if (entries.every(isPassedBy)) return entries;
  }
  return [];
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
  const needsReview = (port: Port): boolean =>
    !port.optional && sourcesOf(port).every((from) => parseFrom(from).owner === review.id);
  return (
    ports.every(({ optional }) => optional) &&
    (ports.flatMap(sourcesOf).some((from) => parseFrom(from).owner === FORM) ||
      review.artifact_defs.length > 0 ||
      graph.dependentsOf(review).some((next) => !next.artifact_inputs.some(needsReview)))
  );
}
