import type { AppDefinition } from "../../app/definition.ts";
import { deriveId } from "../../app/derive-id.ts";
import type { Position } from "../../app/ids.ts";
import { type Stage, type StageType, stageName } from "../../app/stage.ts";
import { kindOf, scriptOf } from "../../kinds/registry.ts";
import { hasStarterScript, starterScript } from "../../kinds/script/starter-script.ts";
import { findDataTool } from "../../kinds/tool/data-tools.ts";
import type { Gesture } from "../update.ts";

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
  const label = findDataTool(tool)?.label ?? kind.label;
  const name = freeName(label, definition.stages);
  const taken = definition.stages.map(({ id }) => id);
  const bare = { uid, id: deriveId(label, taken), name, position, artifact_inputs: [], artifact_defs: [] };
  const stage = kind.create(bare, tool);
  const script = scriptOf(stage);
  return script ? { ...script, script_code: starterScript(definition, script) } : stage;
}
