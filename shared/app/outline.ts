import { Graph as Drawing, layout } from "@dagrejs/dagre";
import type { AppDefinition } from "./definition.ts";
import { framesOf } from "./frames.ts";
import { graphOf } from "./graph.ts";
import type { Position } from "./ids.ts";
import type { Stage, StageType } from "./stage.ts";

/** What a card in the library shows of an App, beside its name. */
export interface Outline {
  description: string;
  icon: string | null;
  tags: string[];
  /** In the order of flow. */
  stage_types: StageType[];
  sketch: Sketch;
}

export function outlineOf(definition: AppDefinition): Outline {
  return {
    description: definition.description ?? "",
    icon: definition.icon || null,
    tags: definition.tags,
    stage_types: graphOf(definition).order.map((stage) => stage.stage_type),
    sketch: sketchOf(definition),
  };
}

const TILE = 36;
const GAP = { across: 18, down: 8 };
/** Beyond these a card's picture is too small to read. */
const MOST = { columns: 7, rows: 4 };

/** A small picture of an App's graph, in pixels. A tile's position is its top left corner. */
export interface Sketch {
  width: number;
  height: number;
  tile_size: number;
  tiles: (Position & { type: StageType })[];
  /** The points that each line passes through. */
  links: Position[][];
  /** How many stages did not fit. */
  more: number;
}

function sketchOf(definition: AppDefinition): Sketch {
  const stages = stagesThatFit(definition);
  const drawing = new Drawing().setGraph({ rankdir: "LR", ranksep: GAP.across, nodesep: GAP.down, edgesep: GAP.down });
  for (const { uid } of stages) drawing.setNode(uid, { width: TILE, height: TILE });
  for (const stage of stages) {
    for (const source of nearestSources(definition, stage)) drawing.setEdge(source.uid, stage.uid, {});
  }
  if (stages.length > 0) layout(drawing);
  const centreOf = (uid: string, dx: number, dy = 0): Position => {
    const { x = 0, y = 0 } = drawing.node(uid);
    return { x: Math.round(x + dx), y: Math.round(y + dy) };
  };
  const tiles = stages.map(({ uid, stage_type }) => ({ type: stage_type, ...centreOf(uid, -TILE / 2, -TILE / 2) }));
  const links = drawing.edges().map((edge) => {
    // Between its two ends, dagre gives a line one point in each gap and one in each column that it crosses.
    const points: Position[] = drawing.edge(edge).points ?? [];
    const crossings = points.slice(1, -1).filter((_, index) => index % 2 === 1);
    const across = crossings.flatMap(({ x, y }) => [-TILE / 2, TILE / 2].map((dx) => ({ x: x + dx, y })));
    return [centreOf(edge.v, TILE / 2), ...across, centreOf(edge.w, -TILE / 2)];
  });
  // A loop's way back passes under its stages.
  const loops = framesOf(definition).all.flatMap(({ kind, first, last, stages: held }) => {
    if (kind !== "loop" || !stages.includes(first) || !stages.includes(last)) return [];
    const bottoms = stages.filter((stage) => held.has(stage)).map(({ uid }) => centreOf(uid, 0, TILE / 2).y);
    const y = Math.max(...bottoms) + GAP.down - 2;
    const [from, to] = [centreOf(last.uid, TILE / 4), centreOf(first.uid, -TILE / 4)];
    return [[from, { x: from.x, y }, { x: to.x, y }, to]];
  });
  const { width = 0, height = 0 } = drawing.graph();
  return {
    width,
    height,
    tile_size: TILE,
    tiles,
    links: [...links, ...loops],
    more: definition.stages.length - stages.length,
  };
}

/** The first columns of the graph, and the first stages of each. A stage is left out with its source. */
function stagesThatFit(definition: AppDefinition): Stage[] {
  const graph = graphOf(definition);
  const columns = new Map<Stage, number>();
  for (const stage of graph.order) {
    const column = Math.max(0, ...graph.dependenciesOf(stage).map((source) => (columns.get(source) ?? Infinity) + 1));
    const above = [...columns.values()].filter((taken) => taken === column).length;
    if (column < MOST.columns && above < MOST.rows) columns.set(stage, column);
  }
  return [...columns.keys()];
}

/** A link that a longer path implies would only clutter the picture. */
function nearestSources(definition: AppDefinition, stage: Stage): Stage[] {
  const graph = graphOf(definition);
  const sources = graph.dependenciesOf(stage);
  return sources.filter((source) => !sources.some((other) => graph.upstreamOf(other).has(source)));
}
