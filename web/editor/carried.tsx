import { useNodes, useOptionsStore, useViewport, ViewportPortal } from "@xyflow/react";
import { memo, type ReactNode, useLayoutEffect, useMemo, useState } from "react";
import { useStore } from "zustand";
import type { Position } from "../../shared/app/ids.ts";
import { FORM_UID } from "../../shared/change/gestures/link.ts";
import { useIsFar } from "../canvas/canvas-context.ts";
import { CARD } from "../canvas/card-geometry.ts";
import type { Scene, SceneEdge, SceneNode } from "../canvas/scene.ts";
import { edgePath, WireEdge, wireStyle } from "../canvas/wire-edge.tsx";
import type { Drag, DragStore } from "./gestures/use-node-drag.ts";

const COPY = ":copy";

// To move one of React Flow's nodes or edges, React and then the browser go over all the others. So React Flow is told
// only that a drag has begun and where it ended. In between, the dragged nodes are shifted and their edges drawn here.

/** The scene as React Flow holds it during a drag: nothing has moved, and the edges that `Carried` draws are hidden. */
export function useLifted({ nodes, edges }: Scene, drags: DragStore): Omit<Scene, "frames"> {
  const ids = useStore(drags, ({ drag }) => drag?.ids);
  const copies = useStore(drags, ({ drag }) => drag?.copies);
  return useMemo(() => {
    if (!ids) return { nodes, edges };
    if (copies) return { nodes: nodes.flatMap((node) => (ids.has(node.id) ? withCopy(node) : node)), edges };
    return {
      // A node that is `dragging` stays in the page when the view pans away from where it was.
      nodes: nodes.map((node) => (ids.has(node.id) ? { ...node, dragging: true } : node)),
      edges: edges.map((edge) => (touches(edge, ids) ? { ...edge, hidden: true } : edge)),
    };
  }, [nodes, edges, ids, copies]);
}

/** Shows a drag that is under way. */
export function Carried({ drags, ...scene }: Scene & { drags: DragStore }): ReactNode {
  const drag = useStore(drags, (state) => state.drag);
  return drag && <Step drag={drag} {...scene} />;
}

function Step({ drag, nodes, edges }: Scene & { drag: Drag }): ReactNode {
  const { ids, positions, guides, copies } = drag;
  const origins = useMemo(() => new Map(nodes.map(({ id, position }) => [id, position])), [nodes]);
  const attached = useMemo(() => (copies ? [] : edges.filter((edge) => touches(edge, ids))), [edges, ids, copies]);
  const isFar = useIsFar();
  useShift(drag, origins);
  return (
    <>
      <Guides {...guides} />
      <ViewportPortal>
        {/* A stage without edges may be dropped on one, which must then be there to be found. */}
        {isFar && attached.length > 0 && <RestingEdges edges={edges} ids={ids} origins={origins} />}
        <svg aria-hidden data-carried className="absolute -z-1 size-px overflow-visible">
          {attached.map((edge) => {
            const ends = endsOf(edge, (id) => positions.get(id) ?? origins.get(id));
            return ends && <WireEdge key={edge.id} data={edge.data} selected={edge.selected} {...ends} />;
          })}
        </svg>
      </ViewportPortal>
    </>
  );
}

interface RestingProps {
  edges: SceneEdge[];
  ids: ReadonlySet<string>;
  origins: ReadonlyMap<string, Position>;
}

/** Stands in for React Flow's edges, each of which is an SVG that the browser sorts into a layer at every step. */
const RestingEdges = memo(function RestingEdges({ edges, ids, origins }: RestingProps): ReactNode {
  const canvas = useOptionsStore((options) => options.domNode);
  useLayoutEffect(() => {
    const style = canvas?.querySelector<HTMLElement>(".react-flow__edges")?.style;
    style?.setProperty("content-visibility", "hidden");
    return () => void style?.removeProperty("content-visibility");
  }, [canvas]);
  return (
    <svg aria-hidden data-resting className="absolute -z-1 size-px overflow-visible fill-none">
      {edges.map((edge) => {
        const ends = !touches(edge, ids) && endsOf(edge, (id) => origins.get(id));
        const style = wireStyle(edge.data, edge.selected);
        return ends && <path key={edge.id} d={edgePath(ends, edge.data.clearance).path} style={style} />;
      })}
    </svg>
  );
});

function endsOf(
  { source, target, data: { clearance } }: SceneEdge,
  positionOf: (id: string) => Position | undefined,
): Parameters<typeof edgePath>[0] | undefined {
  const [from, to] = [positionOf(source), positionOf(target)];
  if (!from || !to) return undefined;
  const [sourceY, targetY] = [from.y + clearance.source.above, to.y + clearance.target.above];
  return { sourceX: from.x + CARD.width, sourceY, targetX: to.x, targetY };
}

/** Shifts the dragged nodes, or their copies, and the box around a selection. React Flow leaves `translate` alone. */
function useShift({ positions, copies }: Drag, origins: ReadonlyMap<string, Position>): void {
  const canvas = useOptionsStore((options) => options.domNode);
  const [elements, setElements] = useState<HTMLElement[]>([]);
  // Copies, and nodes that were out of view, reach the page only once React Flow has taken the lifted scene.
  const held = useNodes();
  useLayoutEffect(() => {
    const lifted = new Set(held.flatMap(({ id, dragging }) => (dragging ? id : [])));
    const found = [
      ...(canvas?.querySelectorAll<HTMLElement>(".react-flow__node, .react-flow__nodesselection-rect") ?? []),
    ].filter(({ dataset: { id } }) => (id === undefined ? !copies : lifted.has(id)));
    setElements(found);
    return () => {
      for (const element of found) element.style.translate = "";
    };
  }, [canvas, held, copies]);

  useLayoutEffect(() => {
    const shifts = new Map<string, string>();
    for (const [id, { x, y }] of positions) {
      const origin = origins.get(id);
      if (origin) shifts.set(copies ? copyOf(id) : id, `${x - origin.x}px ${y - origin.y}px`);
    }
    const [ofSelection = ""] = shifts.values();
    for (const { style, dataset } of elements)
      style.translate = dataset.id ? (shifts.get(dataset.id) ?? "") : ofSelection;
  }, [elements, positions, origins, copies]);
}

function withCopy(node: SceneNode): SceneNode[] {
  if (node.id === FORM_UID) return [node];
  return [node, { ...node, id: copyOf(node.id), selected: false, dragging: true, zIndex: 1001 }];
}

function copyOf(id: string): string {
  return id + COPY;
}

/** The uid of what a node shows, be it the node itself or a copy that is being dragged. */
export function originalOf(id: string): string {
  return id.endsWith(COPY) ? id.slice(0, -COPY.length) : id;
}

function touches({ source, target }: SceneEdge, ids: ReadonlySet<string>): boolean {
  return ids.has(source) || ids.has(target);
}

const LINE = "pointer-events-none absolute top-0 left-0 z-4 bg-agent/45 will-change-transform";

/** The lines across the canvas that a dragged node has snapped to. One that is not needed waits out of sight. */
function Guides({ x, y }: Partial<Position>): ReactNode {
  const viewport = useViewport();
  const left = x === undefined ? -1 : x * viewport.zoom + viewport.x;
  const top = y === undefined ? -1 : y * viewport.zoom + viewport.y;
  return (
    <>
      <div style={{ transform: `translateX(${left}px)` }} className={`${LINE} h-full w-px`} />
      <div style={{ transform: `translateY(${top}px)` }} className={`${LINE} h-px w-full`} />
    </>
  );
}
