import { Graph as Drawing, layout } from "@dagrejs/dagre";
import { routesOf } from "../kinds/registry.ts";
import type { AppDefinition } from "./definition.ts";
import { type FlowNode, type Frame, flowOf, framesOf, isFrame, stagesIn } from "./frames.ts";
import { graphOf } from "./graph.ts";
import type { Position } from "./ids.ts";
import { type Box, formHeight, frameBox, HEAD_HEIGHT, NODE_WIDTH, stageHeight } from "./node-size.ts";
import { GAP } from "./placement.ts";
import { FORM, parseAfter, parseFrom, type Stage, sourcesOf } from "./stage.ts";

/** Not a legal uid, so no stage has it. */
const FORM_NODE = "(form)";

/** Gives the form and every stage a new position, flowing left to right. */
export function layOut(definition: AppDefinition): AppDefinition {
  const { corners } = arrange(definition, undefined);
  const cornerOf = (uid: string): Position => corners.get(uid) ?? { x: 0, y: 0 };
  return {
    ...definition,
    form_position: cornerOf(FORM_NODE),
    stages: definition.stages.map((stage) => ({ ...stage, position: cornerOf(stage.uid) })),
  };
}

/** A card, or a frame with all that it holds. */
interface Block {
  box: Box;
  /** Of its cards, by uid. */
  corners: ReadonlyMap<string, Position>;
  /** From its top to that of its first card. */
  lead: number;
}

/** A frame is arranged first and then placed as one block, which leaves it room and keeps other stages out of it. */
function arrange(definition: AppDefinition, within: Frame | undefined): Block {
  const card = (uid: string, height: number): Block => ({
    box: { x: 0, y: 0, width: NODE_WIDTH, height },
    corners: new Map([[uid, { x: 0, y: 0 }]]),
    lead: 0,
  });
  const blocks = new Map(within ? [] : [[FORM_NODE, card(FORM_NODE, formHeight(definition))]]);
  const nodes = framesOf(definition).all.length > 0 ? flowOf(definition, within).order : definition.stages;
  for (const node of nodes)
    blocks.set(keyOf(node), isFrame(node) ? arrange(definition, node) : card(node.uid, stageHeight(node)));
  const drawing = new Drawing().setGraph({
    rankdir: "LR",
    ranksep: GAP.across,
    nodesep: GAP.down,
    ranker: "tight-tree",
  });
  for (const [key, { box }] of blocks) drawing.setNode(key, { width: box.width, height: box.height });
  for (const [source, target] of shapingLinks(definition, within)) drawing.setEdge(source, target, {});
  layout(drawing, { constraints: exitOrder(definition, nodes) });
  const rows = inRows(
    [...blocks].map(([key, block]) => {
      const { x = 0, y = 0 } = drawing.node(key);
      return { block, column: Math.round(x), middle: Math.round(y) };
    }),
  );
  const placed = aboveBypasses(definition, nodes, rows);
  const corners = new Map(placed.flatMap((block) => [...block.corners]));
  const box = frameBox(
    within?.kind ?? "group",
    placed.map((block) => block.box),
  );
  return { box, corners, lead: (corners.get(within?.first.uid ?? "")?.y ?? 0) - box.y };
}

function keyOf(node: FlowNode): string {
  return isFrame(node) ? `${node.owner.uid}:${node.kind}` : node.uid;
}

/** The stages on a stage's routes lie in the order of its exits. Each follows one such order, so that none contradict. */
function exitOrder(definition: AppDefinition, nodes: readonly FlowNode[]): { left: string; right: string }[] {
  const free = new Set(nodes);
  return definition.stages.flatMap((router) => {
    const keys = routesOf(router).flatMap(({ id }) =>
      [...free]
        .filter(
          (node) =>
            !new Set(stagesIn(node)).has(router) &&
            [...stagesIn(node)].some(({ after }) => after?.includes(`${router.id}.${id}`)),
        )
        .filter((node) => free.delete(node))
        .map(keyOf),
    );
    return keys.flatMap((right, index) => keys.slice(0, index).map((left) => ({ left, right })));
  });
}

/** A route hands nothing on, so data passes it on the way to its stages. It moves up until those edges run below it. */
function aboveBypasses(definition: AppDefinition, nodes: readonly FlowNode[], blocks: Block[]): Block[] {
  const { edges } = graphOf(definition);
  return nodes.reduce((current, node) => {
    if (isFrame(node) || routesOf(node).length === 0) return current;
    const corners = new Map(current.flatMap((block) => [...block.corners]));
    const own = corners.get(node.uid);
    if (!own) return current;
    const tops = edges.flatMap((edge) => {
      const isOnRoute = edge.target.after?.some((entry) => parseAfter(entry).stage === node.id);
      if (edge.kind === "after" || !isOnRoute) return [];
      const [from, to] = [edge.kind === "field" ? FORM_NODE : edge.source.uid, edge.target.uid].map((uid) =>
        corners.get(uid),
      );
      return from && to && from.x < own.x ? [from.y, to.y] : [];
    });
    // Every edge starts and ends below the head of a card.
    const lift = own.y + stageHeight(node) - (Math.min(...tops) + HEAD_HEIGHT);
    return current.map((block) => {
      const { x, y } = block.box;
      return lift > 0 && x === own.x && y <= own.y ? moved(block, { x, y: y - lift }) : block;
    });
  }, blocks);
}

interface Centred {
  block: Block;
  column: number;
  middle: number;
}

/** Dagre lines blocks up by their middles, which leaves titles ragged. Here a row shares its top, and a column its left. */
function inRows(nodes: Centred[]): Block[] {
  const widths = new Map<number, number>();
  for (const { block, column } of nodes) widths.set(column, Math.max(block.box.width, widths.get(column) ?? 0));
  const freeFrom = new Map<number, number>();
  return [...new Set(nodes.map((node) => node.middle))]
    .sort((a, b) => a - b)
    .flatMap((middle) => {
      const row = nodes.filter((node) => node.middle === middle);
      const highest = Math.round(
        middle - Math.max(...row.map(({ block }) => block.box.height - 2 * block.lead), 0) / 2,
      );
      const top = Math.max(
        highest,
        ...row.map(({ block, column }) => (freeFrom.get(column) ?? -Infinity) + block.lead),
      );
      return row.map(({ block, column }) => {
        const y = top - block.lead;
        freeFrom.set(column, y + block.box.height + GAP.down);
        return moved(block, { x: Math.round(column - (widths.get(column) ?? 0) / 2), y });
      });
    });
}

function moved({ box, corners, lead }: Block, to: Position): Block {
  const shifted = [...corners].map(([uid, { x, y }]) => [uid, { x: x - box.x + to.x, y: y - box.y + to.y }] as const);
  return { box: { ...box, ...to }, corners: new Map(shifted), lead };
}

const LONGEST_SPAN = 2;
const MOST_SOURCES = 4;

/**
 * Dagre adds a node for each column that an edge crosses, so long edges in a large App take it minutes. Each
 * stage's nearest sources are enough to put it in the right column.
 */
function shapingLinks(definition: AppDefinition, within: Frame | undefined): [string, string][] {
  const flow = flowOf(definition, within);
  const columns = new Map<string, number>();
  return flow.order.flatMap((node) => {
    const sources = flow
      .dependenciesOf(node)
      .map(keyOf)
      .flatMap((key) => {
        const column = columns.get(key);
        return column === undefined ? [] : [{ key, column }];
      })
      .sort((a, b) => b.column - a.column);
    const own = (sources[0]?.column ?? 0) + 1;
    columns.set(keyOf(node), own);
    const near = sources.filter(({ column }) => own - column <= LONGEST_SPAN).slice(0, MOST_SOURCES);
    // A form that feeds nothing shares the first column.
    const isFedByForm = !within && near.length === 0 && [...stagesIn(node)].some(takesFromForm);
    return (isFedByForm ? [FORM_NODE] : near.map(({ key }) => key)).map((key): [string, string] => [key, keyOf(node)]);
  });
}

function takesFromForm({ artifact_inputs }: Stage): boolean {
  return artifact_inputs.flatMap(sourcesOf).some((from) => parseFrom(from).owner === FORM);
}
