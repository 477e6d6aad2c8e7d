import type { AppDefinition } from "./definition.ts";
import { type FlowNode, flowOf, framesOf, isFrame } from "./frames.ts";
import { graphOf } from "./graph.ts";
import type { Position } from "./ids.ts";
import { type Box, formHeight, frameBox, NODE_WIDTH, nodeHeight, stageHeight } from "./node-size.ts";
import type { Stage } from "./stage.ts";

export const GAP = { across: 88, down: 40 };
export const COLUMN_WIDTH = NODE_WIDTH + GAP.across;

/** Finds a free spot for each of the `unplaced` stages (uids), to the right of its sources. Nothing else moves. */
export function placeStages(definition: AppDefinition, unplaced: ReadonlySet<string>): AppDefinition {
  const graph = graphOf(definition);
  const form = cardBox(definition.form_position, formHeight(definition));
  const boxes = stageBoxes(definition.stages.filter(({ uid }) => !unplaced.has(uid)));
  for (const stage of graph.order.filter(({ uid }) => unplaced.has(uid))) {
    const sources = graph.dependenciesOf(stage).flatMap(({ uid }) => boxes.get(uid) ?? []);
    const anchor = sources.toSorted((a, b) => b.x - a.x)[0] ?? form;
    const wanted = cardBox({ x: anchor.x + COLUMN_WIDTH, y: anchor.y }, stageHeight(stage));
    boxes.set(stage.uid, firstFreeBelow(wanted, [form, ...boxes.values()], frameBoxes(definition, boxes, stage)));
  }
  const stages = definition.stages.map((stage) => {
    const box = unplaced.has(stage.uid) ? boxes.get(stage.uid) : undefined;
    return box ? { ...stage, position: { x: box.x, y: box.y } } : stage;
  });
  return { ...definition, stages };
}

/** The first spot at or below `wanted` where a stage with one port and one artifact would cover nothing. */
export function freeSpot(definition: AppDefinition, wanted: Position): Position {
  const taken = stageBoxes(definition.stages);
  const form = cardBox(definition.form_position, formHeight(definition));
  // Only a browser knows a note's height. This suits a few lines.
  const notes = definition.notes.map(({ position }) => cardBox(position, nodeHeight(0)));
  const cards = [form, ...taken.values(), ...notes];
  const { x, y } = firstFreeBelow(cardBox(wanted, nodeHeight(2)), cards, frameBoxes(definition, taken));
  return { x, y };
}

/** Moves the form up until no frame lies under it, where it would hide the frame's label. */
export function withFormClear(definition: AppDefinition): AppDefinition {
  const cards = stageBoxes(definition.stages);
  const frames = frameBoxes(definition, cards);
  const form = cardBox(definition.form_position, formHeight(definition));
  const covers = ({ x, y, width, height }: Box): boolean =>
    x < form.x + form.width && form.x < x + width && y < form.y + form.height && form.y < y + height;
  if (!frames.some(covers)) return definition;
  const flipped = (box: Box): Box => ({ ...box, y: -box.y - box.height });
  const { x, y } = flipped(firstFreeBelow(flipped(form), [...cards.values()].map(flipped), frames.map(flipped)));
  return { ...definition, form_position: { x, y } };
}

function cardBox(corner: Position, height: number): Box {
  return { ...corner, width: NODE_WIDTH, height };
}

function stageBoxes(stages: readonly Stage[]): Map<string, Box> {
  return new Map(stages.map((stage) => [stage.uid, cardBox(stage.position, stageHeight(stage))]));
}

/** Of the frames that do not hold `outsider`, around those of their stages that have a place. */
function frameBoxes(definition: AppDefinition, cards: ReadonlyMap<string, Box>, outsider?: Stage): Box[] {
  const boxOf = (node: FlowNode): Box | never[] => {
    if (!isFrame(node)) return cards.get(node.uid) ?? [];
    const held = flowOf(definition, node).order.flatMap(boxOf);
    return held.length > 0 ? frameBox(node.kind, held) : [];
  };
  return framesOf(definition).all.flatMap((frame) => (outsider && frame.stages.has(outsider) ? [] : boxOf(frame)));
}

function firstFreeBelow(wanted: Box, cards: Box[], frames: Box[]): Box {
  const isWithin = (gap: number, { x, width }: Box): boolean =>
    x < wanted.x + wanted.width + gap && wanted.x < x + width + gap;
  const inColumn = [...cards.filter((box) => isWithin(GAP.down, box)), ...frames.filter((box) => isWithin(0, box))];
  let { y } = wanted;
  for (const box of inColumn.sort((a, b) => a.y - b.y)) {
    if (y < box.y + box.height + GAP.down && box.y < y + wanted.height + GAP.down) y = box.y + box.height + GAP.down;
  }
  return { ...wanted, y };
}
