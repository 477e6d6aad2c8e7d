import type { AppDefinition } from "../../app/definition.ts";
import { graphOf } from "../../app/graph.ts";
import { followName } from "../../app/ids.ts";
import { passedPorts } from "../../app/port-types.ts";
import type { ArtifactDef, Stage } from "../../app/stage.ts";
import { childAppOf } from "../../kinds/registry.ts";
import { codeGoesBy } from "../../kinds/script/written-script.ts";
import { isSaved, renameArtifact } from "../rename.ts";
import { type Gesture, updateByUid, updateStage } from "../update.ts";
import { unplug } from "./disconnect.ts";
import { inSteps } from "./keep-starters.ts";

export function outputIds(stage: Stage): string[] {
  return [...passedPorts(stage), ...stage.artifact_defs].map(({ id }) => id);
}

export function updateArtifact(stageUid: string, uid: string, changes: Partial<ArtifactDef>): Gesture {
  return (definition) =>
    updateStage(definition, stageUid, (stage) => ({
      ...stage,
      artifact_defs: updateByUid(stage.artifact_defs, uid, (artifact) => ({ ...artifact, ...changes })),
    }));
}

/** Gives an artifact a title. Its id follows, unless the author chose one, or a child App, a script or the version `saved` goes by it. */
export function nameArtifact(stageUid: string, uid: string, title: string, saved?: AppDefinition): Gesture {
  return (definition) => {
    const stage = graphOf(definition).byUid.get(stageUid);
    const artifact = stage?.artifact_defs.find((candidate) => candidate.uid === uid);
    if (!stage || !artifact) return definition;
    const named = updateArtifact(stageUid, uid, { title: title || undefined })(definition);
    const isRelied = childAppOf(stage) || codeGoesBy(definition, stage, "result", artifact.id);
    if (isRelied || isSaved(saved, artifact)) return named;
    const id = followName({ id: artifact.id, name: artifact.title }, title, outputIds(stage));
    return renameArtifact(named, stageUid, uid, id);
  };
}

/** The ports that took it are unplugged. */
export function removeArtifact(stageUid: string, uid: string): Gesture {
  return (definition) => {
    const { byUid, edges } = graphOf(definition);
    const id = byUid.get(stageUid)?.artifact_defs.find((artifact) => artifact.uid === uid)?.id;
    const unplugs = edges.flatMap((edge) =>
      edge.kind === "artifact" && edge.source.uid === stageUid && edge.output === id
        ? [unplug(edge.target.uid, edge.port.uid, edge.from)]
        : [],
    );
    const remove: Gesture = (current) =>
      updateStage(current, stageUid, (stage) => ({
        ...stage,
        artifact_defs: stage.artifact_defs.filter((artifact) => artifact.uid !== uid),
      }));
    return inSteps(...unplugs, remove)(definition);
  };
}
