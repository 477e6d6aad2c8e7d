import { memoize, once } from "../memoize.ts";
import type { AppDefinition } from "./definition.ts";
import type { Field, FileField } from "./field.ts";
import { FORM, type Port, parseAfter, parseFrom, type Stage, sourcesOf } from "./stage.ts";

export type Edge =
  /** `output` is the id that the port asks for; in an unfinished draft the source may not produce it. */
  | { kind: "artifact"; source: Stage; output: string; target: Stage; port: Port; from: string }
  | { kind: "field"; field: FileField; target: Stage; port: Port; from: string }
  | { kind: "after"; source: Stage; route?: string; target: Stage };

type StageRef = Pick<Stage, "uid">;

export interface Graph {
  byId: ReadonlyMap<string, Stage>;
  byUid: ReadonlyMap<string, Stage>;
  fieldsById: ReadonlyMap<string, Field>;
  /** A port or an `after` that names no stage or file field makes no edge. */
  edges: readonly Edge[];
  /** Every stage, after all that it depends on and otherwise as written. */
  order: readonly Stage[];
  /** Each circle of stages that wait for one another, in the direction of flow. */
  cycles: readonly Stage[][];
  dependenciesOf(stage: StageRef): readonly Stage[];
  dependentsOf(stage: StageRef): readonly Stage[];
  /** At any distance, nearest first. Holds the stage itself only when it lies on a cycle. */
  upstreamOf(stage: StageRef): ReadonlySet<Stage>;
  downstreamOf(stage: StageRef): ReadonlySet<Stage>;
}

/** Works on any draft, however unfinished. Of two stages or fields with one id, the first is the one meant. */
export const graphOf: (definition: AppDefinition) => Graph = memoize(({ stages, input_schema }) => {
  const byId = indexBy(stages, (stage) => stage.id);
  const fieldsById = indexBy(input_schema, (field) => field.id);
  // Each keystroke makes a new definition, of which it seldom needs more than the indexes.
  const edges = once(() => stages.flatMap((stage) => edgesInto(stage, byId, fieldsById)));
  const links = once(() => edges().filter((edge) => edge.kind !== "field"));
  const dependenciesOf = neighbours(() => links().map(({ source, target }) => [target, source]));
  const dependentsOf = neighbours(() => links().map(({ source, target }) => [source, target]));
  const sorted = once(() => sortByDependencies(stages, dependenciesOf));
  return {
    byId,
    byUid: indexBy(stages, (stage) => stage.uid),
    fieldsById,
    get edges(): Edge[] {
      return edges();
    },
    get order(): Graph["order"] {
      return sorted().order;
    },
    get cycles(): Graph["cycles"] {
      return sorted().cycles;
    },
    dependenciesOf,
    dependentsOf,
    upstreamOf: memoize((stage) => reach(stage, dependenciesOf)),
    downstreamOf: memoize((stage) => reach(stage, dependentsOf)),
  };
});

type Neighbours = (stage: StageRef) => readonly Stage[];

function indexBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T> {
  const index = new Map<string, T>();
  for (const item of items) if (!index.has(keyOf(item))) index.set(keyOf(item), item);
  return index;
}

function edgesInto(target: Stage, stages: Graph["byId"], fields: Graph["fieldsById"]): Edge[] {
  const taken = target.artifact_inputs.flatMap((port) =>
    [...new Set(sourcesOf(port))].flatMap((from): Edge[] => {
      const { owner, output } = parseFrom(from);
      if (owner === FORM) {
        const field = fields.get(output);
        return field?.type === "file" ? [{ kind: "field", field, target, port, from }] : [];
      }
      const source = stages.get(owner);
      return source ? [{ kind: "artifact", source, output, target, port, from }] : [];
    }),
  );
  const awaited = [...new Set(target.after)].flatMap((entry): Edge[] => {
    const { stage, route } = parseAfter(entry);
    const source = stages.get(stage);
    return source ? [{ kind: "after", source, ...(route && { route }), target }] : [];
  });
  return [...taken, ...awaited];
}

function neighbours(pairs: () => [Stage, Stage][]): Neighbours {
  const lists = once(() => {
    const sets = new Map<string, Set<Stage>>();
    for (const [{ uid }, neighbour] of pairs()) sets.set(uid, (sets.get(uid) ?? new Set<Stage>()).add(neighbour));
    return new Map([...sets].map(([uid, set]) => [uid, [...set]]));
  });
  return (stage) => lists().get(stage.uid) ?? [];
}

function reach(start: StageRef, next: Neighbours): Set<Stage> {
  const found = new Set(next(start));
  // A Set's iterator also visits what is added on the way.
  for (const stage of found) for (const neighbour of next(stage)) found.add(neighbour);
  return found;
}

/** Each node after all that it depends on, and otherwise as given. */
export function sortByDependencies<Node>(
  nodes: readonly Node[],
  dependenciesOf: (node: Node) => readonly Node[],
): { order: Node[]; cycles: Node[][] } {
  const done = new Set<Node>();
  const trail: Node[] = [];
  const cycles: Node[][] = [];
  const onCycle = new Set<Node>();
  const visit = (node: Node): void => {
    if (done.has(node)) return;
    const seenAt = trail.indexOf(node);
    if (seenAt === -1) {
      trail.push(node);
      dependenciesOf(node).forEach(visit);
      trail.pop();
      done.add(node);
    } else if (!onCycle.has(node)) {
      // One circle is reported through each node: a tangle can hold a vast number of them.
      const cycle = [node, ...trail.slice(seenAt + 1).reverse()];
      for (const member of cycle) onCycle.add(member);
      cycles.push(cycle);
    }
  };
  nodes.forEach(visit);
  return { order: [...done], cycles };
}
