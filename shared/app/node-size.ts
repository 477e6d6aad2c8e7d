import { routesOf } from "../kinds/registry.ts";
import type { AppDefinition } from "./definition.ts";
import { passedPorts } from "./port-types.ts";
import type { Stage } from "./stage.ts";

export const NODE_WIDTH = 216;

/** A node is a head (its title and two lines of summary), then one row for each port, artifact and route. */
export const HEAD_HEIGHT = 86;
export const ROW_HEIGHT = 26;
const FOOT_HEIGHT = 5;

export function nodeHeight(rows: number): number {
  return rows === 0 ? HEAD_HEIGHT : HEAD_HEIGHT + ROW_HEIGHT * rows + FOOT_HEIGHT;
}

export function stageHeight(stage: Stage): number {
  return nodeHeight(
    stage.artifact_inputs.length + passedPorts(stage).length + stage.artifact_defs.length + routesOf(stage).length,
  );
}

export function formHeight({ input_schema }: AppDefinition): number {
  return nodeHeight(input_schema.filter((field) => field.type === "file").length);
}
