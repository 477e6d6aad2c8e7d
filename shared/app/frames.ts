import { memoize } from "../memoize.ts";
import type { AppDefinition } from "./definition.ts";
import { type Graph, graphOf, sortByDependencies } from "./graph.ts";
import { parseAfter, type Stage } from "./stage.ts";

/** Stages that run together more than once: a `loop` for each round, and a `group` for each item. */
export interface Frame {
  kind: "loop" | "group";
  /** `review.repeat` or `fetch.each`, which no stage can be called. */
  id: string;
  /** The stage that has the setting: a loop's last, and a group's first. */
  owner: Stage;
  first: Stage;
  last: Stage;
  /** Those of the frames within it too, in the order of flow. */
  stages: ReadonlySet<Stage>;
  parent: Frame | undefined;
}

export interface Frames {
  /** Each before those within it. */
  all: readonly Frame[];
  byId: ReadonlyMap<string, Frame>;
  /** A frame that shares only some stages with `other` is none of `all`. */
  overlaps: readonly { frame: Frame; other: Frame }[];
  /** The frames that hold a stage, the innermost first. */
  around(stage: Pick<Stage, "uid">): readonly Frame[];
}

/** Works on any draft. A `repeat` or a `through` whose ends are not joined by edges makes no frame. */
export const framesOf: (definition: AppDefinition) => Frames = memoize((definition) => {
  const all: Frame[] = [];
  const overlaps: { frame: Frame; other: Frame }[] = [];
  const chains = new Map<string, Frame[]>();
  const around = ({ uid }: Pick<Stage, "uid">): Frame[] => chains.get(uid) ?? [];
  // Of two around the same stages the group is outside, so that each item has a loop of its own.
  const outermostFirst = definition.stages
    .flatMap((stage) => declaredBy(graphOf(definition), stage))
    .sort((a, b) => b.stages.size - a.stages.size || Number(a.kind === "loop") - Number(b.kind === "loop"));
  for (const frame of outermostFirst) {
    const members = [...frame.stages];
    const holders = new Set(members.map((stage) => around(stage)[0]));
    const other = [...holders].find((holder) => holder && members.some((stage) => !holder.stages.has(stage)));
    if (other) {
      overlaps.push({ frame, other });
      continue;
    }
    const chain = [frame, ...around(frame.first)];
    frame.parent = chain[1];
    for (const { uid } of members) chains.set(uid, chain);
    all.push(frame);
  }
  return { all, byId: new Map(all.map((frame) => [frame.id, frame])), overlaps, around };
});

/** The innermost frame that holds a stage, of the given kind if there is one. */
export function frameOf(definition: AppDefinition, stage: Pick<Stage, "uid">, kind?: Frame["kind"]): Frame | undefined {
  return framesOf(definition)
    .around(stage)
    .find((frame) => frame.kind === (kind ?? frame.kind));
}

/** The groups that gather what `maker` produces before it is seen from within `viewer`, or from outside all frames. */
export function groupsBetween(definition: AppDefinition, maker: Stage, viewer: Frame | undefined): Frame[] {
  return framesOf(definition)
    .around(maker)
    .filter((frame) => frame.kind === "group" && !isWithin(viewer, frame));
}

function isWithin(inner: Frame | undefined, outer: Frame): boolean {
  return inner !== undefined && (inner === outer || isWithin(inner.parent, outer));
}

/** The loop whose last round `previous.SOURCE` means for a stage: the innermost that holds both. */
export function sharedLoop(definition: AppDefinition, stage: Stage, source: Stage): Frame | undefined {
  return framesOf(definition)
    .around(stage)
    .find(({ kind, stages }) => kind === "loop" && stages.has(source));
}

export function frameId(kind: Frame["kind"], ownerId: string): string {
  return `${ownerId}.${kind === "loop" ? "repeat" : "each"}`;
}

function declaredBy(graph: Graph, owner: Stage): Frame[] {
  const frame = (kind: Frame["kind"], first: Stage | undefined, last: Stage | undefined): Frame[] => {
    if (!first || !last || (first !== last && !graph.upstreamOf(last).has(first))) return [];
    const stages = stagesBetween(graph, first, last);
    return [{ kind, id: frameId(kind, owner.id), owner, first, last, stages, parent: undefined }];
  };
  const { repeat, for_each } = owner;
  return [
    ...(for_each?.through === undefined ? [] : frame("group", owner, graph.byId.get(for_each.through))),
    ...(repeat ? frame("loop", graph.byId.get(repeat.from), owner) : []),
  ];
}

/**
 * Those on the way from `first` to `last`. So is what lies on a route of theirs and never comes back, since that route
 * is chosen anew in each round and for each item.
 */
export function stagesBetween(graph: Graph, first: Stage, last: Stage): Set<Stage> {
  if (first === last) return new Set([first]);
  const [reached, beyond] = [graph.downstreamOf(first), graph.downstreamOf(last)];
  const members = new Set([first, last]);
  const add = (stage: Stage): void => {
    if (reached.has(stage) && !beyond.has(stage)) members.add(stage);
  };
  // A Set's iterator also visits what is added on the way.
  for (const member of members) {
    graph.dependenciesOf(member).forEach(add);
    for (const next of member === last ? [] : graph.dependentsOf(member)) {
      const isOnRoute = next.after?.map(parseAfter).some(({ stage, route }) => route && stage === member.id);
      if (isOnRoute && !graph.upstreamOf(last).has(next)) [next, ...graph.downstreamOf(next)].forEach(add);
    }
  }
  return new Set(graph.order.filter((stage) => members.has(stage)));
}

/** What a run, a round or an item starts as one: a stage, or a whole frame. */
export type FlowNode = Stage | Frame;

export function isFrame(node: FlowNode): node is Frame {
  return "owner" in node;
}

export function stagesIn(node: FlowNode): Iterable<Stage> {
  return isFrame(node) ? node.stages : [node];
}

export interface Flow {
  order: readonly FlowNode[];
  /** Frames that would wait for each other. */
  cycles: readonly FlowNode[][];
  /** Those within the same flow. What lies outside it has ended before it begins. */
  dependenciesOf(node: FlowNode): readonly FlowNode[];
}

const flowsIn = memoize((_: AppDefinition) => new Map<Frame | undefined, Flow>());

/** What lies directly within a frame or, with none, within the App. */
export function flowOf(definition: AppDefinition, within?: Frame): Flow {
  const known = flowsIn(definition);
  const flow = known.get(within) ?? buildFlow(definition, within);
  known.set(within, flow);
  return flow;
}

function buildFlow(definition: AppDefinition, within: Frame | undefined): Flow {
  const graph = graphOf(definition);
  const { around } = framesOf(definition);
  const nodeOf = new Map<Stage, FlowNode>();
  for (const stage of within?.stages ?? graph.order)
    nodeOf.set(stage, around(stage).find(({ parent }) => parent === within) ?? stage);
  const dependencies = new Map(
    [...new Set(nodeOf.values())].map((node): [FlowNode, FlowNode[]] => {
      const sources = [...stagesIn(node)].flatMap(graph.dependenciesOf).flatMap((source) => nodeOf.get(source) ?? []);
      return [node, [...new Set(sources)].filter((source) => source !== node)];
    }),
  );
  const dependenciesOf = (node: FlowNode): FlowNode[] => dependencies.get(node) ?? [];
  return { ...sortByDependencies([...dependencies.keys()], dependenciesOf), dependenciesOf };
}
