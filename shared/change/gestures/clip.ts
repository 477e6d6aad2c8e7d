import type { AppDefinition } from "../../app/definition.ts";
import { newUid } from "../../app/ids.ts";
import { FORM, parseFrom } from "../../app/port-source.ts";
import { readDefinition } from "../../app/read-definition.ts";
import type { Stage } from "../../app/stage.ts";
import { pathsNamedBy } from "../../app/stage-texts.ts";
import { parseJsonText } from "../../json.ts";
import { codeGoesBy } from "../../kinds/script/written-script.ts";
import { conditionReferences } from "../../language/condition.ts";

/** Copied stages and notes. A clip is itself an App, so an exported App can be pasted too. */
export type Clip = AppDefinition;

/** With the stages go the fields and the skills that they use, which another App may lack. */
export function clipOf(definition: AppDefinition, uids: ReadonlySet<string>): Clip {
  const stages = definition.stages.filter(({ uid }) => uids.has(uid));
  const used = new Set(stages.flatMap((stage) => namesUsedBy(definition, stage)));
  for (const id of used) {
    const condition = conditionReferences(definition.input_schema.find((field) => field.id === id)?.show_if ?? "");
    for (const { path } of condition.ok ? condition.value : []) used.add(fieldIdIn(path));
  }
  return {
    format_version: definition.format_version,
    name: definition.name,
    tags: [],
    examples: [],
    resources: definition.resources,
    input_schema: definition.input_schema.filter(({ id }) => used.has(id)),
    form_position: definition.form_position,
    stages,
    notes: definition.notes.filter(({ uid }) => uids.has(uid)),
  };
}

/** The clip that a clipboard's text holds, if any. */
export function readClip(text: string): Clip | undefined {
  try {
    const clip = readDefinition(parseJsonText(text));
    return clip.ok && clip.value.stages.length + clip.value.notes.length > 0 ? clip.value : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export function withNewUids(clip: Clip): Clip {
  const renew = <T extends { uid: string }>(part: T): T => ({ ...part, uid: newUid() });
  return {
    ...clip,
    input_schema: clip.input_schema.map(renew),
    notes: clip.notes.map(renew),
    stages: clip.stages.map((stage) => ({
      ...renew(stage),
      artifact_inputs: stage.artifact_inputs.map(renew),
      artifact_defs: stage.artifact_defs.map(renew),
    })),
  };
}

function namesUsedBy(definition: AppDefinition, stage: Stage): string[] {
  const files = stage.artifact_inputs.map(({ from }) => parseFrom(from)).filter(({ owner }) => owner === FORM);
  const inCode = definition.input_schema.filter(({ id }) => codeGoesBy(definition, stage, "input", id));
  return [...files.map(({ output }) => output), ...pathsNamedBy(stage).map(fieldIdIn), ...inCode.map(({ id }) => id)];
}

function fieldIdIn([first = "", second = ""]: string[]): string {
  return first === FORM ? second : first;
}
