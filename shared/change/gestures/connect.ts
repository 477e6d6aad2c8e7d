import { isShadowed } from "../../app/artifact-references.ts";
import type { AppDefinition } from "../../app/definition.ts";
import { frameOf } from "../../app/frames.ts";
import { graphOf } from "../../app/graph.ts";
import { deriveId, newUid } from "../../app/ids.ts";
import { declarable, sourceType } from "../../app/port-types.ts";
import { FORM, type Port, parseFrom, type Stage, soleSource, sourcesOf } from "../../app/stage.ts";
import { childAppOf, kindOf, scriptOf } from "../../kinds/registry.ts";
import { writtenScript } from "../../kinds/script/written-script.ts";
import { renamePort } from "../rename.ts";
import { type Gesture, updateByUid, updateStage } from "../update.ts";
import { afterOf, fromOf, judgeLink, type Link, outletOf } from "./link.ts";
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
    if (!from) return waitFor(definition, stage, afterOf(definition, link.outlet));
    const port = link.inlet.port ?? stage.artifact_inputs.find((open) => awaits(definition, open, link))?.uid;
    return (port ? rewire(stage.uid, port, from) : addPort(stage.uid, from))(definition);
  };
}

export function addPort(stageUid: string, from: string): Gesture {
  return (definition) =>
    updateStage(definition, stageUid, (stage) => {
      const port = { uid: newUid(), id: portIdFor(definition, stage, from), from };
      const connected = { ...stage, artifact_inputs: [...stage.artifact_inputs, port] };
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

function waitFor(definition: AppDefinition, stage: Stage, entry: string | undefined): AppDefinition {
  if (!entry) return definition;
  return updateStage(definition, stage.uid, () => ({ ...stage, after: [...(stage.after ?? []), entry] }));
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
