import type { Position } from "../../../shared/app/ids.ts";
import type { Scene } from "../../canvas/scene.ts";

const GRID = 10;
/** Only nodes this near are lined up with. In a large App nearly every position lines up with something. */
const REACH = 900;

export interface Snap {
  position: Position;
  /** The lines that it has snapped to, if they are other nodes' sides. */
  guides: Partial<Position>;
}

export function toGrid({ x, y }: Position): Position {
  return { x: Math.round(x / GRID) * GRID, y: Math.round(y / GRID) * GRID };
}

/**
 * Where a dragged node settles: where one of its edges runs straight, or in line with a node that is not `moving`,
 * if that is within `tolerance`; otherwise on the grid.
 */
export function snap(
  { id, position }: { id: string; position: Position },
  { nodes, edges }: Pick<Scene, "nodes" | "edges">,
  moving: ReadonlySet<string>,
  tolerance: number,
): Snap {
  const near = nodes
    .filter(({ position: { x, y } }) => (x - position.x) ** 2 + (y - position.y) ** 2 < REACH ** 2)
    .flatMap((node) => (moving.has(node.id) ? [] : node.position));
  const attached = edges.filter(({ source, target }) => source === id || target === id);
  const straight = attached.flatMap(({ source, target, data: { clearance } }) => {
    const end = source === id ? target : source;
    const other = moving.has(end) ? undefined : nodes.find((node) => node.id === end)?.position;
    const drop = clearance.source.above - clearance.target.above;
    return other ? [other.y + (source === id ? -drop : drop)] : [];
  });
  const nearest = (wanted: number, lines: number[]): number | undefined =>
    lines
      .filter((line) => Math.abs(line - wanted) <= tolerance)
      .sort((a, b) => Math.abs(a - wanted) - Math.abs(b - wanted))[0];
  const level = nearest(position.y, straight);
  const x = nearest(
    position.x,
    near.map((other) => other.x),
  );
  const y =
    level === undefined
      ? nearest(
          position.y,
          near.map((other) => other.y),
        )
      : undefined;
  const grid = toGrid(position);
  return { position: { x: x ?? grid.x, y: level ?? y ?? grid.y }, guides: { x, y } };
}
