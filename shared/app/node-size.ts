import { routesOf } from "../kinds/registry.ts";
import type { AppDefinition } from "./definition.ts";
import type { Frame } from "./frames.ts";
import type { Position } from "./ids.ts";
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

export interface Box extends Position {
  width: number;
  height: number;
}

/** Around what a frame holds. Its label is above, and a loop's way back runs below. */
export const FRAME_MARGIN = { side: 16, top: 48, bottom: { loop: 38, group: 16 } } as const;

export function boxAround(boxes: readonly Box[]): Box {
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  return {
    x,
    y,
    width: Math.max(...boxes.map((box) => box.x + box.width)) - x,
    height: Math.max(...boxes.map((box) => box.y + box.height)) - y,
  };
}

export function frameBox(kind: Frame["kind"], held: readonly Box[]): Box {
  const { x, y, width, height } = boxAround(held);
  const { side, top, bottom } = FRAME_MARGIN;
  return { x: x - side, y: y - top, width: width + 2 * side, height: height + top + bottom[kind] };
}
