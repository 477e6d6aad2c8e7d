import type { AppDefinition } from "../app/definition.ts";
import { graphOf } from "../app/graph.ts";
import { deriveId } from "../app/ids.ts";
import { passedPorts } from "../app/port-types.ts";
import type { Port, Stage } from "../app/stage.ts";
import { FORM } from "../app/stage.ts";
import { childAppOf, kindOf } from "../kinds/registry.ts";
import { codeGoesBy } from "../kinds/script/written-script.ts";
import { memoize } from "../memoize.ts";
import { type Ids, idsOf } from "./parts.ts";
import { withIds } from "./with-ids.ts";

/** Programs, webhooks and other Apps know the parts of a saved version by their ids, and cannot be rewritten from here. */
export function isSaved(saved: AppDefinition | undefined, part: { uid: string }): boolean {
  return saved !== undefined && savedIds(saved).has(part.uid);
}

export const savedIds: (saved: AppDefinition) => Ids = memoize(idsOf);

// The caller sees to it that the new id is valid and free. A part that is gone is left alone.

export function renameStage(definition: AppDefinition, stageUid: string, newId: string): AppDefinition {
  return withIds(definition, new Map([[stageUid, newId]]));
}

export function renameField(definition: AppDefinition, fieldUid: string, newId: string): AppDefinition {
  const field = definition.input_schema.find(({ uid }) => uid === fieldUid);
  if (!field) return definition;
  const carriers = renamedCarriers(definition, FORM, field.id, newId);
  // A port that happens to have the new id would hide the field from its stage's templates.
  const displaced = definition.stages.flatMap((stage) =>
    stage.artifact_inputs
      .filter((port) => port.id === newId && port.from !== `${FORM}.${field.id}`)
      .map((port): Renaming => [port.uid, deriveId(newId, idsAround(definition, stage))]),
  );
  return withIds(definition, new Map([[fieldUid, newId], ...carriers, ...displaced]));
}

export function renameArtifact(
  definition: AppDefinition,
  stageUid: string,
  artifactUid: string,
  newId: string,
): AppDefinition {
  const stage = graphOf(definition).byUid.get(stageUid);
  const output = stage && [...passedPorts(stage), ...stage.artifact_defs].find(({ uid }) => uid === artifactUid);
  if (!stage || !output) return definition;
  return withIds(
    definition,
    new Map([[artifactUid, newId], ...renamedCarriers(definition, stage.id, output.id, newId)]),
  );
}

export function renamePort(definition: AppDefinition, stageUid: string, portUid: string, newId: string): AppDefinition {
  // A review's port is also one of its artifacts.
  const stage = graphOf(definition).byUid.get(stageUid);
  return stage && kindOf(stage).passesPorts
    ? renameArtifact(definition, stageUid, portUid, newId)
    : withIds(definition, new Map([[portUid, newId]]));
}

type Renaming = [uid: string, id: string];

/** Ports that go by the id of what they carry keep doing so, through reviews too, wherever the new id is free and nothing relies on the old. */
function renamedCarriers(definition: AppDefinition, owner: string, oldId: string, newId: string): Renaming[] {
  const carries = (port: Port): boolean => port.id === oldId && port.from === `${owner}.${oldId}`;
  return definition.stages.flatMap((stage) => {
    const port = stage.artifact_inputs.find(carries);
    if (!port || idsAround(definition, stage).includes(newId)) return [];
    // An App stage's port fills the field of the same id.
    if (childAppOf(stage) || codeGoesBy(definition, stage, "artifacts", oldId)) return [];
    const onward = kindOf(stage).passesPorts ? renamedCarriers(definition, stage.id, oldId, newId) : [];
    return [[port.uid, newId], ...onward];
  });
}

/** The ids that a port of this stage cannot take. */
function idsAround(definition: AppDefinition, stage: Stage): string[] {
  const alongside = kindOf(stage).passesPorts ? stage.artifact_defs : [];
  return [...definition.input_schema, ...stage.artifact_inputs, ...alongside].map(({ id }) => id);
}
