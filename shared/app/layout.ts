import { Graph as Drawing, layout } from "@dagrejs/dagre";
import type { AppDefinition } from "./definition.ts";
import { graphOf } from "./graph.ts";
import type { Position } from "./ids.ts";
import { formHeight, NODE_WIDTH, nodeHeight, stageHeight } from "./node-size.ts";
import { FORM, parseFrom, type Stage, sourcesOf } from "./stage.ts";

const GAP = { across: 88, down: 40 };
export const COLUMN_WIDTH = NODE_WIDTH + GAP.across;
/** Not a legal uid, so no stage has it. */
const FORM_NODE = "(form)";

/** Gives the form and every stage a new position, flowing left to right. */
export function layOut(definition: AppDefinition): AppDefinition {
  const drawing = new Drawing().setGraph({
    rankdir: "LR",
    ranksep: GAP.across,
    nodesep: GAP.down,
    ranker: "tight-tree",
  });
  drawing.setNode(FORM_NODE, { width: NODE_WIDTH, height: formHeight(definition) });
  for (const stage of definition.stages) drawing.setNode(stage.uid, { width: NODE_WIDTH, height: stageHeight(stage) });
  for (const [source, target] of shapingLinks(definition)) drawing.setEdge(source, target, {});
  layout(drawing);
  const corners = inRows(
    drawing.nodes().map((uid) => {
      const { x = 0, y = 0, height } = drawing.node(uid);
      return { uid, x: Math.round(x - NODE_WIDTH / 2), middle: Math.round(y), height };
    }),
  );
  const cornerOf = (uid: string): Position => corners.get(uid) ?? { x: 0, y: 0 };
  return {
    ...definition,
    form_position: cornerOf(FORM_NODE),
    stages: definition.stages.map((stage) => ({ ...stage, position: cornerOf(stage.uid) })),
  };
}

interface Centred {
  uid: string;
  x: number;
  middle: number;
  height: number;
}

/** Dagre lines nodes up by their middles, which leaves their titles ragged. Here each such row shares its top. */
function inRows(nodes: Centred[]): Map<string, Position> {
  const corners = new Map<string, Position>();
  const freeFrom = new Map<number, number>();
  for (const middle of [...new Set(nodes.map((node) => node.middle))].sort((a, b) => a - b)) {
    const row = nodes.filter((node) => node.middle === middle);
    const highest = Math.round(middle - Math.max(...row.map(({ height }) => height)) / 2);
    const y = Math.max(highest, ...row.map(({ x }) => freeFrom.get(x) ?? highest));
    for (const { uid, x, height } of row) {
      corners.set(uid, { x, y });
      freeFrom.set(x, y + height + GAP.down);
    }
  }
  return corners;
}

/** Finds a free spot for each of the `unplaced` stages (uids), to the right of its sources. Nothing else moves. */
export function placeStages(definition: AppDefinition, unplaced: ReadonlySet<string>): AppDefinition {
  const graph = graphOf(definition);
  const form = { ...definition.form_position, height: formHeight(definition) };
  const boxOf = (stage: Stage): Box => ({ ...stage.position, height: stageHeight(stage) });
  const boxes = new Map(
    definition.stages.filter(({ uid }) => !unplaced.has(uid)).map((stage) => [stage.uid, boxOf(stage)]),
  );
  for (const stage of graph.order.filter(({ uid }) => unplaced.has(uid))) {
    const sources = graph.dependenciesOf(stage).flatMap(({ uid }) => boxes.get(uid) ?? []);
    const anchor = sources.toSorted((a, b) => b.x - a.x)[0] ?? form;
    const wanted = { x: anchor.x + COLUMN_WIDTH, y: anchor.y, height: stageHeight(stage) };
    boxes.set(stage.uid, firstFreeBelow(wanted, [form, ...boxes.values()]));
  }
  const stages = definition.stages.map((stage) => {
    const box = unplaced.has(stage.uid) ? boxes.get(stage.uid) : undefined;
    return box ? { ...stage, position: { x: box.x, y: box.y } } : stage;
  });
  return { ...definition, stages };
}

/** The first spot at or below `wanted` where a stage with one port and one artifact would cover nothing. */
export function freeSpot(definition: AppDefinition, wanted: Position): Position {
  const taken = definition.stages.map((stage) => ({ ...stage.position, height: stageHeight(stage) }));
  const form = { ...definition.form_position, height: formHeight(definition) };
  // Only a browser knows a note's height. This suits a few lines.
  const notes = definition.notes.map(({ position }) => ({ ...position, height: nodeHeight(0) }));
  const { x, y } = firstFreeBelow({ ...wanted, height: nodeHeight(2) }, [form, ...taken, ...notes]);
  return { x, y };
}

interface Box extends Position {
  height: number;
}

function firstFreeBelow(wanted: Box, taken: Box[]): Box {
  const inColumn = taken.filter(({ x }) => Math.abs(x - wanted.x) < NODE_WIDTH + GAP.down).sort((a, b) => a.y - b.y);
  let { y } = wanted;
  for (const box of inColumn) {
    if (y < box.y + box.height + GAP.down && box.y < y + wanted.height + GAP.down) y = box.y + box.height + GAP.down;
  }
  return { ...wanted, y };
}

const LONGEST_SPAN = 2;
const MOST_SOURCES = 4;

/**
 * Dagre adds a node for each column that an edge crosses, so long edges in a large App take it minutes. Each
 * stage's nearest sources are enough to put it in the right column.
 */
function shapingLinks(definition: AppDefinition): [string, string][] {
  const graph = graphOf(definition);
  const columns = new Map<string, number>();
  return graph.order.flatMap((stage) => {
    const sources = graph
      .dependenciesOf(stage)
      .flatMap(({ uid }) => {
        const column = columns.get(uid);
        return column === undefined ? [] : [{ uid, column }];
      })
      .sort((a, b) => b.column - a.column);
    const own = (sources[0]?.column ?? 0) + 1;
    columns.set(stage.uid, own);
    const near = sources.filter(({ column }) => own - column <= LONGEST_SPAN).slice(0, MOST_SOURCES);
    // A form that feeds nothing shares the first column.
    const isFedByForm =
      near.length === 0 && stage.artifact_inputs.flatMap(sourcesOf).some((from) => parseFrom(from).owner === FORM);
    return (isFedByForm ? [FORM_NODE] : near.map(({ uid }) => uid)).map((uid): [string, string] => [uid, stage.uid]);
  });
}
