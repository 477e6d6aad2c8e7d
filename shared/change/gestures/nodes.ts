import { branchOf, lostRoutesOf } from "../../app/branches.ts";
import type { AppDefinition } from "../../app/definition.ts";
import { fit } from "../../app/fit.ts";
import { graphOf } from "../../app/graph.ts";
import type { Position } from "../../app/ids.ts";
import { passedPorts, portType, typeReaching } from "../../app/port-types.ts";
import { type Port, parseAfter, parseFrom, type Stage, soleSource, sourcesOf } from "../../app/stage.ts";
import { modelCallOf } from "../../kinds/registry.ts";
import { type Gesture, mapShared, updateByUid, updateStage } from "../update.ts";
import { rewire, setSources } from "./connect.ts";
import { unplug, withAfter } from "./disconnect.ts";
import { keepFrames } from "./flow.ts";
import { inSteps } from "./keep-starters.ts";
import { FORM_UID } from "./link.ts";

/** Deletes stages and notes. A stage that took from a deleted one takes what that one took, where the types allow. */
export function removeNodes(uids: ReadonlySet<string>): Gesture {
  return (definition) => {
    const mends = graphOf(definition).edges.flatMap((edge): Gesture[] => {
      if (edge.kind === "field" || !uids.has(edge.source.uid) || uids.has(edge.target.uid)) return [];
      if (edge.kind === "after") return [waitFurtherUp(edge.target.uid, uids)];
      const isMerged = soleSource(edge.port) === undefined;
      if (isMerged) return [joinMerged(edge.target.uid, edge.port, edge.from, uids)];
      const routes = edge.port.optional ? [] : routesLeadingTo(definition, edge.source, uids);
      return [join(edge.target.uid, edge.port, uids), putOnRoutes(edge.target.uid, routes)];
    });
    const remove: Gesture = (current) => ({
      ...current,
      stages: current.stages.filter(({ uid }) => !uids.has(uid)),
      notes: current.notes.filter(({ uid }) => !uids.has(uid)),
    });
    return inSteps(keepFrames(uids), ...mends, remove)(definition);
  };
}

/** The routes on which a removed stage ran, through others that are removed too, as `after` names them. */
function routesLeadingTo(definition: AppDefinition, source: Stage, removed: ReadonlySet<string>): string[] {
  const { byId } = graphOf(definition);
  const isRemoved = (id: string): boolean => removed.has(byId.get(id)?.uid ?? "");
  const gone = new Set([source]);
  const routes: string[] = [];
  for (const { after = [], artifact_inputs } of gone) {
    routes.push(...after.filter((entry) => parseAfter(entry).route));
    const needed = artifact_inputs.filter(({ optional }) => !optional).flatMap(sourcesOf);
    for (const id of [
      ...after.map((entry) => parseAfter(entry).stage),
      ...needed.map((from) => parseFrom(from).owner),
    ]) {
      const earlier = byId.get(id);
      if (earlier && isRemoved(id)) gone.add(earlier);
    }
  }
  return routes;
}

function putOnRoutes(stageUid: string, routes: string[]): Gesture {
  return (definition) =>
    routes.length === 0
      ? definition
      : updateStage(definition, stageUid, (stage) =>
          withAfter(stage, [...new Set([...(stage.after ?? []), ...routes])]),
        );
}

function join(stageUid: string, port: Port, removed: ReadonlySet<string>): Gesture {
  return (definition) => {
    const stage = graphOf(definition).byUid.get(stageUid);
    if (!stage) return definition;
    const offered = sourcesBehind(definition, port, removed).flatMap((from) => {
      const type = typeReaching(definition, port, from);
      const isNew = stage.artifact_inputs.every((other) => other.from !== from);
      return type && isNew && fit(type, port).length === 0 ? [{ from, format: type.format }] : [];
    });
    // An agent reads whatever it is given. Any other stage was built for the format that it had.
    const readsAnything = modelCallOf(stage) && stage.for_each?.over !== port.id;
    const had = portType(definition, port)?.format;
    const chosen =
      offered.find(({ format }) => format === had) ?? (readsAnything || had === "file" ? offered[0] : undefined);
    return (chosen ? rewire(stageUid, port.uid, chosen.from) : unplug(stageUid, port.uid))(definition);
  };
}

/** What fed the removed source takes its place only if it lies on the same routes, or it would hide the other sources. */
function joinMerged(stageUid: string, { uid }: Port, lost: string, removed: ReadonlySet<string>): Gesture {
  return (definition) => {
    const { byId, byUid } = graphOf(definition);
    const port = byUid.get(stageUid)?.artifact_inputs.find((each) => each.uid === uid);
    if (!port) return definition;
    const routesTo = (from: string): string => {
      const maker = byId.get(parseFrom(from).owner);
      const branch = maker ? [...branchOf(definition, maker)] : [];
      return String(branch.flatMap(([router, ids]) => [...ids].map((id) => `${router.id}.${id}`)).sort());
    };
    const formatOf = (from: string): unknown => typeReaching(definition, port, from)?.format;
    const heir = sourcesBehind(definition, { ...port, from: lost }, removed).find(
      (from) => routesTo(from) !== "" && routesTo(from) === routesTo(lost) && formatOf(from) === formatOf(lost),
    );
    if (!heir || sourcesOf(port).includes(heir)) return unplug(stageUid, uid, lost)(definition);
    const sources = sourcesOf(port).map((from) => (from === lost ? heir : from));
    return setSources(stageUid, uid, sources)(definition);
  };
}

/** What feeds a port from outside the removed stages, nearest first. Through a review, only what it passed on. */
function sourcesBehind(definition: AppDefinition, taker: Port, removed: ReadonlySet<string>): string[] {
  const found = new Set(sourcesOf(taker));
  for (const step of found) {
    const { owner, output } = parseFrom(step);
    const stage = graphOf(definition).byId.get(owner);
    if (!stage || !removed.has(stage.uid)) continue;
    const passed = passedPorts(stage).filter(({ id }) => id === output);
    for (const from of (passed.length > 0 ? passed : stage.artifact_inputs).flatMap(sourcesOf)) found.add(from);
  }
  return [...found].filter((step) => !removed.has(graphOf(definition).byId.get(parseFrom(step).owner)?.uid ?? ""));
}

function waitFurtherUp(stageUid: string, removed: ReadonlySet<string>): Gesture {
  return (definition) =>
    updateStage(definition, stageUid, (stage) => {
      const { byId, dependenciesOf } = graphOf(definition);
      const isRemoved = (entry: string): boolean => removed.has(byId.get(parseAfter(entry).stage)?.uid ?? "");
      const awaited = new Set(
        stage.after?.filter((entry) => parseAfter(entry).route || byId.has(parseAfter(entry).stage)),
      );
      for (const entry of awaited) {
        const source = isRemoved(entry) ? byId.get(parseAfter(entry).stage) : undefined;
        // What was on a route stays on it, even if that is removed: whether it is to run always is for the author to say.
        for (const lost of source ? lostRoutesOf(definition, source) : []) awaited.add(lost);
        for (const { id } of source ? dependenciesOf(source) : []) {
          const routes = source?.after?.filter((earlier) => parseAfter(earlier).stage === id) ?? [];
          for (const earlier of routes.length > 0 ? routes : [id]) awaited.add(earlier);
        }
      }
      return withAfter(
        stage,
        [...awaited].filter((entry) => parseAfter(entry).route || !isRemoved(entry)),
      );
    });
}

/** Moves stages, notes and the form, named by uid. */
export function moveNodes(positions: ReadonlyMap<string, Position>): Gesture {
  const placeOf = (uid: string, present: Position): Position => {
    const { x, y } = positions.get(uid) ?? present;
    return x === present.x && y === present.y ? present : { x: Math.round(x), y: Math.round(y) };
  };
  const move = <T extends { uid: string; position: Position }>(node: T): T => {
    const position = placeOf(node.uid, node.position);
    return position === node.position ? node : { ...node, position };
  };
  return (definition) => ({
    ...definition,
    form_position: placeOf(FORM_UID, definition.form_position),
    stages: mapShared(definition.stages, move),
    notes: mapShared(definition.notes, move),
  });
}

export function addNote(uid: string, position: Position): Gesture {
  return (definition) => ({ ...definition, notes: [...definition.notes, { uid, text: "", position }] });
}

export function writeNote(uid: string, text: string): Gesture {
  return (definition) => ({ ...definition, notes: updateByUid(definition.notes, uid, (note) => ({ ...note, text })) });
}
