import type { AppDefinition } from "../../app/definition.ts";
import { graphOf } from "../../app/graph.ts";
import { newUid } from "../../app/ids.ts";
import { declarable, outputsOf } from "../../app/port-types.ts";
import type { ArtifactDef, StageOf } from "../../app/stage.ts";
import { resultsOf } from "../../app/validation/child-app.ts";
import { childAppOf } from "../../kinds/registry.ts";
import { renamePort } from "../rename.ts";
import { type Gesture, updateStage } from "../update.ts";
import { removeArtifact } from "./artifacts.ts";
import { inSteps } from "./keep-starters.ts";

/**
 * Has a stage run another App. It takes over that App's last results, and keeps the answers and artifacts that the
 * App has a place for. A field with the id and type of one of this App's own is filled in from it.
 */
export function chooseChildApp(stageUid: string, appId: string, child: AppDefinition): Gesture {
  return (definition) => {
    const results = resultsOf(child);
    const lost =
      graphOf(definition)
        .byUid.get(stageUid)
        ?.artifact_defs.filter(({ id }) => !results.has(id)) ?? [];
    const choose: Gesture = (current) =>
      updateStage(current, stageUid, (found) => {
        const stage = childAppOf(found);
        if (!stage) return found;
        const [input, artifact_defs] = [inputFor(current, stage, child), artifactsFor(stage, child)];
        return { ...stage, app_id: appId, app_version: undefined, input, artifact_defs };
      });
    return inSteps(...lost.map(({ uid }) => removeArtifact(stageUid, uid)), choose)(definition);
  };
}

/** Fills a file field of the child App, which takes the port that has its id. */
export function feedChildFile(stageUid: string, fieldId: string, from: string): Gesture {
  return (definition) => {
    const ports = graphOf(definition).byUid.get(stageUid)?.artifact_inputs ?? [];
    const named = ports.find(({ id }) => id === fieldId);
    const carrier = ports.find((port) => port.from === from);
    if (carrier && !named) return renamePort(definition, stageUid, carrier.uid, fieldId);
    const port = { uid: newUid(), ...named, id: fieldId, from };
    const artifact_inputs = named ? ports.with(ports.indexOf(named), port) : [...ports, port];
    return updateStage(definition, stageUid, (stage) => ({ ...stage, artifact_inputs }));
  };
}

function inputFor(parent: AppDefinition, stage: StageOf<"app">, child: AppDefinition): StageOf<"app">["input"] {
  const alike = child.input_schema.filter(
    ({ id, type }) => type !== "file" && graphOf(parent).fieldsById.get(id)?.type === type,
  );
  const kept = Object.entries(stage.input).filter(([id]) => graphOf(child).fieldsById.has(id));
  return Object.fromEntries([...alike.map(({ id }) => [id, `{{${id}}}`]), ...kept]);
}

function artifactsFor(stage: StageOf<"app">, child: AppDefinition): ArtifactDef[] {
  const { order, dependentsOf } = graphOf(child);
  const last = order.filter((maker) => dependentsOf(maker).length === 0).flatMap((maker) => outputsOf(child, maker));
  const uids = new Map(stage.artifact_defs.map(({ id, uid }) => [id, uid]));
  return [...resultsOf(child).values()]
    .filter(({ id }) => uids.has(id) || last.some((made) => made.id === id))
    .map((result) => ({ ...declarable(result), uid: uids.get(result.id) ?? newUid() }));
}
