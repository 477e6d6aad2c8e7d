import { isShadowed } from "../../app/artifact-references.ts";
import { branchOf, lostRoutesOf } from "../../app/branches.ts";
import type { AppDefinition } from "../../app/definition.ts";
import { frameOf } from "../../app/frames.ts";
import { graphOf } from "../../app/graph.ts";
import { deriveId, newUid } from "../../app/ids.ts";
import { mayTimeOut } from "../../app/plain-wiring.ts";
import { declarable, sourceType } from "../../app/port-types.ts";
import { asFrom, FORM, type Port, parseFrom, type Stage, soleSource, sourcesOf } from "../../app/stage.ts";
import { childAppOf, kindOf, scriptOf, waitOf } from "../../kinds/registry.ts";
import { writtenScript } from "../../kinds/script/written-script.ts";
import { dataToolOf } from "../../kinds/tool/data-tools.ts";
import { renamePort } from "../rename.ts";
import { type Gesture, updateByUid, updateStage } from "../update.ts";
import { afterOf, fromOf, judgeLink, type Link, type Outlet, outletOf } from "./link.ts";
import { routeOnCallback } from "./route-on-callback.ts";
import { isBlankStage } from "./stages.ts";

/**
 * Makes an edge, unless it is refused. An edge to a port replaces that port's source. An edge to a stage goes into
 * an unplugged port that it fits, and otherwise makes a new port.
 */
export function connect(link: Link): Gesture {
  return (definition) => {
    const { byUid } = graphOf(definition);
    const stage = byUid.get(link.inlet.stage);
    if (!stage || judgeLink(definition, link).kind === "refused") return definition;
    const from = fromOf(definition, link.outlet);
    const prepare = routeOnCallback(stage.uid, link.outlet.node);
    if (!from) return prepare(waitFor(definition, stage, link.outlet));
    const port = link.inlet.port ?? stage.artifact_inputs.find((open) => awaits(definition, open, link))?.uid;
    return prepare((port ? rewire(stage.uid, port, from) : addPort(stage.uid, from))(definition));
  };
}

/** Puts a new stage after an outlet. On a route, it takes what the routing stage took. */
export function follow(outlet: Outlet, stageUid: string): Gesture {
  return (definition) => {
    const { byUid } = graphOf(definition);
    const connected = connect({ outlet, inlet: { stage: stageUid } })(definition);
    const [router, stage] = [byUid.get(outlet.node), byUid.get(stageUid)];
    if (!outlet.route || !router || !stage || waitOf(stage)) return connected;
    return router.artifact_inputs.reduce((current, port) => {
      const [first, ...others] = sourcesOf(port).filter((from) => outletOf(definition, from));
      if (!first) return current;
      const added = addPort(stageUid, first)(current);
      const uid = graphOf(added).byUid.get(stageUid)?.artifact_inputs.at(-1)?.uid ?? "";
      const merged = setSources(stageUid, uid, [first, ...others])(added);
      return port.optional ? updatePort(merged, stageUid, uid, (own) => ({ ...own, optional: true })) : merged;
    }, connected);
  };
}

/**
 * A callback that does not come in time is no failure, so a stage that takes it runs without it. It must then wait for
 * it as well, or it would run on routes that the wait is not on. A data tool can do nothing with nothing.
 */
export function doingWithout(definition: AppDefinition, stage: Stage, port: Port): Stage {
  const source = graphOf(definition).byId.get(parseFrom(soleSource(port) ?? "").owner);
  if (!source || !mayTimeOut(source) || dataToolOf(stage) || stage.for_each?.over === port.id) return stage;
  const isBound = branchOf(definition, source).size > 0 && !stage.after?.includes(source.id);
  return {
    ...stage,
    artifact_inputs: updateByUid(stage.artifact_inputs, port.uid, () => ({ ...port, optional: true })),
    ...(isBound && { after: [...(stage.after ?? []), source.id] }),
  };
}

/** Gives a port these sources, in the order of preference. */
export function setSources(stageUid: string, portUid: string, sources: readonly string[]): Gesture {
  return (definition) => {
    const stage = graphOf(definition).byUid.get(stageUid);
    const port = stage?.artifact_inputs.find(({ uid }) => uid === portUid);
    if (!stage || !port) return definition;
    const from = asFrom([...new Set(sources)]);
    const changed = updatePort(definition, stageUid, portUid, () => ({ ...port, from }));
    if (!isShadowed(definition, { id: port.id, from })) return changed;
    return renamePort(changed, stageUid, portUid, deriveId(port.id, takenPortIds(definition, stage, from)));
  };
}

export function addPort(stageUid: string, from: string): Gesture {
  return (definition) =>
    updateStage(definition, stageUid, (stage) => {
      const port = { uid: newUid(), id: portIdFor(definition, stage, from), from };
      const connected = doingWithout(definition, { ...stage, artifact_inputs: [...stage.artifact_inputs, port] }, port);
      return shouldPassOn(definition, stage) ? producingLike(definition, connected, from) : connected;
    });
}

/** Changes a port's source. A port named after its old source is renamed after the new, where nothing would break. */
export function rewire(stageUid: string, portUid: string, from: string): Gesture {
  return (definition) => {
    const stage = graphOf(definition).byUid.get(stageUid);
    const port = stage?.artifact_inputs.find(({ uid }) => uid === portUid);
    if (!stage || !port || port.from === from) return definition;
    const others = { ...stage, artifact_inputs: stage.artifact_inputs.filter((other) => other !== port) };
    const mustChange = takenPortIds(definition, others, from).includes(port.id);
    const follows = port.id === parseFrom(soleSource(port) ?? "").output && !isIdRelied(definition, stage);
    const rewired = updatePort(definition, stageUid, portUid, () => ({ ...port, from }));
    return mustChange || follows
      ? renamePort(rewired, stageUid, portUid, portIdFor(definition, others, from))
      : rewired;
  };
}

export function updatePort(
  definition: AppDefinition,
  stageUid: string,
  portUid: string,
  change: (port: Port) => Port,
): AppDefinition {
  return updateStage(definition, stageUid, (stage) => ({
    ...stage,
    artifact_inputs: updateByUid(stage.artifact_inputs, portUid, change),
  }));
}

/** The stage with one artifact, of the same type as `from` and under the given id or else its present one. */
export function producingLike(definition: AppDefinition, stage: Stage, from: string, id?: string): Stage {
  const type = sourceType(definition, from, frameOf(definition, stage));
  const [present = { uid: newUid(), id: "result" }] = stage.artifact_defs;
  return type ? { ...stage, artifact_defs: [{ uid: present.uid, id: id ?? present.id, ...declarable(type) }] } : stage;
}

/** An edge from an exit takes the place of one whose route has been removed. */
function waitFor(definition: AppDefinition, stage: Stage, outlet: Outlet): AppDefinition {
  const entry = afterOf(definition, outlet);
  if (!entry) return definition;
  const lost = outlet.route ? lostRoutesOf(definition, stage) : [];
  const kept = (stage.after ?? []).filter((other) => !lost.includes(other));
  return updateStage(definition, stage.uid, () => ({ ...stage, after: [...kept, entry] }));
}

function awaits(definition: AppDefinition, port: Port, { outlet, inlet }: Link): boolean {
  if (sourcesOf(port).some((from) => outletOf(definition, from))) return false;
  return judgeLink(definition, { outlet, inlet: { ...inlet, port: port.uid } }).kind !== "refused";
}

/** A new script most often changes the first thing that it is given, and hands it on. */
function shouldPassOn(definition: AppDefinition, stage: Stage): boolean {
  if (!scriptOf(stage) || stage.artifact_inputs.length > 0) return false;
  const isAsAdded = stage.artifact_defs[0]?.format === "markdown" && isBlankStage(definition, stage);
  return isAsAdded && graphOf(definition).dependentsOf(stage).length === 0;
}

/** Renaming cannot reach into an author's code, and an App stage's port fills the field of the same id. */
function isIdRelied(definition: AppDefinition, stage: Stage): boolean {
  return Boolean(childAppOf(stage) ?? writtenScript(definition, stage));
}

function portIdFor(definition: AppDefinition, stage: Stage, from: string): string {
  const { owner, output } = parseFrom(from);
  const taken = takenPortIds(definition, stage, from);
  return deriveId(taken.includes(output) && owner !== FORM ? `${owner}_${output}` : output, taken);
}

/** A port shares a field's id only when it carries that field. A review's ports are also among its artifacts. */
export function takenPortIds(definition: AppDefinition, stage: Stage, from: Port["from"]): string[] {
  const fields = definition.input_schema.filter(({ id }) => isShadowed(definition, { id, from }));
  const artifacts = kindOf(stage).passesPorts ? stage.artifact_defs : [];
  return [...fields, ...stage.artifact_inputs, ...artifacts].map(({ id }) => id);
}
