import type { AppDefinition } from "../../app/definition.ts";
import { graphOf } from "../../app/graph.ts";
import { deriveId, followName, newUid, type Position } from "../../app/ids.ts";
import { parseAfter, type Stage, type StageType, stageName } from "../../app/stage.ts";
import { kindOf, scriptOf, toolCallOf } from "../../kinds/registry.ts";
import { hasStarterScript, starterScript } from "../../kinds/script/starter-script.ts";
import { findToolPreset } from "../../kinds/tool/feed-read.ts";
import { isSaved, renameStage } from "../rename.ts";
import { type Gesture, updateStage } from "../update.ts";

/** The caller picks the uid, so that it can select the stage afterwards. */
export interface StageSeed {
  uid: string;
  type: StageType;
  /** The data tool that a tool stage starts with. */
  tool?: string;
  position: Position;
}

export function addStage(seed: StageSeed): Gesture {
  return (definition) => ({ ...definition, stages: [...definition.stages, newStage(definition, seed)] });
}

/** `name`, or with the first number after it that no stage has. */
export function freeName(name: string, stages: readonly Pick<Stage, "id" | "name">[]): string {
  const taken = new Set(stages.map(stageName));
  const stem = name.replace(/ \d+$/, "");
  let free = name;
  for (let count = 2; taken.has(free); count++) free = `${stem} ${count}`;
  return free;
}

/** Its author has yet to say what it does, so its wiring may still decide what it produces. */
export function isBlankStage(definition: AppDefinition, stage: Stage): boolean {
  if (stage.artifact_defs.length > 1 || stage.artifact_defs.some(({ columns, schema }) => columns || schema))
    return false;
  const script = scriptOf(stage);
  return script ? hasStarterScript(definition, script) : kindOf(stage).isBlank(stage);
}

function newStage(definition: AppDefinition, { uid, type, tool, position }: StageSeed): Stage {
  const kind = kindOf({ stage_type: type });
  const label = findToolPreset(tool)?.label ?? kind.label;
  const name = freeName(label, definition.stages);
  // With the id of a removed Route, it would take over the stages that were on that.
  const taken = definition.stages.flatMap(({ id, after = [] }) => [
    id,
    ...after.map((entry) => parseAfter(entry).stage),
  ]);
  const bare = { uid, id: deriveId(label, taken), name, position, artifact_inputs: [], artifact_defs: [] };
  const stage = kind.create(bare, tool);
  const script = scriptOf(stage);
  return script ? { ...script, script_code: starterScript(definition, script) } : stage;
}

/** Gives a stage a name. Its id follows, unless the author chose one or the version `saved` has it. */
export function nameStage(uid: string, name: string, saved?: AppDefinition): Gesture {
  return (definition) => {
    const stage = graphOf(definition).byUid.get(uid);
    if (!stage) return definition;
    const named = updateStage(definition, uid, () => ({ ...stage, name }));
    if (isSaved(saved, stage)) return named;
    const taken = definition.stages.map(({ id }) => id);
    return renameStage(named, uid, followName(stage, name, taken));
  };
}

/** With no lists of its own, a tool stage may call any tool. A data tool starts afresh, with the artifact it needs. */
export function chooseTool(stageUid: string, name: string): Gesture {
  return (definition) =>
    updateStage(definition, stageUid, (found) => {
      const stage = toolCallOf(found);
      if (!stage || stage.tool === name) return found;
      const { skills: _skills, connects: _connects, tools: _tools, ...rest } = stage;
      const produces = findToolPreset(name)?.produces;
      if (!produces) return { ...rest, tool: name };
      const [{ uid, id, title } = { uid: newUid(), id: produces.id, title: undefined }] = stage.artifact_defs;
      const artifact = { uid, ...produces, id, ...(title && { title }) };
      return { ...rest, tool: name, arguments: {}, artifact_defs: [artifact] };
    });
}
