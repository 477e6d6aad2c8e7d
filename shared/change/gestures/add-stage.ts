import { findDataTool } from "../../app/data-tools.ts";
import type { Format } from "../../app/data-type.ts";
import type { AppDefinition } from "../../app/definition.ts";
import { deriveId } from "../../app/derive-id.ts";
import { newUid, type Position } from "../../app/ids.ts";
import { type Stage, type StageType, stageName } from "../../app/stage.ts";
import type { ArtifactDef } from "../../app/stage-base.ts";
import { hasStarterScript, starterScript } from "../../app/starter/starter-script.ts";
import type { Gesture } from "../update.ts";

const NAMES: Record<StageType, string> = {
  agent: "Agent",
  script: "Script",
  human: "Review",
  tool: "Tool",
  app: "App",
};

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

export function newArtifact(stage: Pick<Stage, "artifact_defs">, format: Format): ArtifactDef {
  const taken = stage.artifact_defs.map(({ id }) => id);
  return { uid: newUid(), id: deriveId("result", taken), format };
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
export function isBlank(definition: AppDefinition, stage: Stage): boolean {
  if (stage.artifact_defs.length > 1 || stage.artifact_defs.some(({ columns, schema }) => columns || schema))
    return false;
  switch (stage.stage_type) {
    case "agent":
      return stage.goal === "";
    case "script":
      return hasStarterScript(definition, stage);
    case "human":
      return false;
    case "tool":
      return stage.tool === "";
    case "app":
      return stage.app_id === "";
  }
}

function newStage(definition: AppDefinition, { uid, type, tool, position }: StageSeed): Stage {
  const dataTool = findDataTool(tool);
  const label = dataTool?.label ?? NAMES[type];
  const name = freeName(label, definition.stages);
  const taken = definition.stages.map(({ id }) => id);
  const bare = { uid, id: deriveId(label, taken), name, position, artifact_inputs: [], artifact_defs: [] };
  const producing = (format: Format): Pick<Stage, "artifact_defs"> => ({ artifact_defs: [newArtifact(bare, format)] });
  switch (type) {
    case "agent":
      return { ...bare, ...producing("markdown"), stage_type: type, goal: "", temperature: 0.2 };
    case "script": {
      const stage: Stage = {
        ...bare,
        ...producing("markdown"),
        stage_type: type,
        script_lang: "node",
        script_code: "",
      };
      return { ...stage, script_code: starterScript(definition, stage) };
    }
    case "human":
      return { ...bare, stage_type: type, human_message: "" };
    case "tool":
      return {
        ...bare,
        ...(dataTool ? { artifact_defs: [{ uid: newUid(), ...dataTool.produces }] } : producing("json")),
        stage_type: type,
        tool: dataTool?.name ?? "",
        arguments: {},
      };
    case "app":
      return { ...bare, stage_type: type, app_id: "", input: {} };
  }
}
