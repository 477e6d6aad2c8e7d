import "./canvas.css";
import {
  type Dimensions,
  type NodeChangeset,
  ReactFlow,
  type ReactFlowProps,
  useViewport,
  useViewportStore,
} from "@xyflow/react";
import { memo, type PointerEvent, type ReactNode, useCallback, useMemo, useState } from "react";
import { memoize } from "../../shared/memoize.ts";
import { useIsFar } from "./canvas-context.ts";
import { CardNode, NoteNode } from "./nodes.tsx";
import type { SceneEdge, SceneNode } from "./scene.ts";
import { WireEdge } from "./wire-edge.tsx";

const NODE_TYPES = { card: CardNode, note: NoteNode, room: (): null => null };
const EDGE_TYPES = { wire: WireEdge };

export const MIN_ZOOM = 0.05;

/** Up to this many nodes are all kept in the page, where the Tab key and screen readers find them. */
const MOST_NODES_KEPT = 60;

/** The area that a card and the space around it usually take. */
const NODE_ROOM = 300 * 200;

interface CanvasProps extends ReactFlowProps<SceneNode, SceneEdge> {
  nodes: SceneNode[];
  edges: SceneEdge[];
}

/**
 * Draws a scene. It keeps nothing of the App: every gesture is reported, and comes back as a new scene.
 * It must be inside a `ReactFlowProvider`.
 */
export function Canvas({ nodes, onNodesChange, children, ...props }: CanvasProps): ReactNode {
  // A note is as tall as its text, which only the browser knows. Cards state their size.
  const [noteSizes, setNoteSizes] = useState<ReadonlyMap<string, Dimensions | undefined>>(new Map());
  const withSize = useMemo(
    () => memoize((note: SceneNode): SceneNode => ({ ...note, measured: noteSizes.get(note.id) })),
    [noteSizes],
  );
  const sized = useMemo(() => nodes.map((node) => (node.type === "note" ? withSize(node) : node)), [nodes, withSize]);

  const handleNodesChange = useCallback(
    (changes: NodeChangeset<SceneNode>): void => {
      const measured = changes.getByType("dimensions").map(({ id, dimensions }) => [id, dimensions] as const);
      if (measured.length > 0) setNoteSizes((sizes) => new Map([...sizes, ...measured]));
      onNodesChange?.(changes);
    },
    [onNodesChange],
  );
  const keepsAll = useKeepsAll(nodes.length);

  return (
    <ReactFlow<SceneNode, SceneEdge>
      nodes={sized}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      onNodesChange={handleNodesChange}
      onlyRenderVisibleElements={!keepsAll}
      onPointerMove={captureDrag}
      minZoom={MIN_ZOOM}
      maxZoom={2}
      elevateEdgesOnSelect={false}
      zoomOnDoubleClick={false}
      connectOnClick={false}
      deleteKeyCode={null}
      selectionKeyCode={null}
      fitView
      {...props}
    >
      <Backdrop />
      {children}
    </ReactFlow>
  );
}

/** While a dragged node or the pane holds the pointer, the browser does not search the scene for what is under it. */
function captureDrag({ target, currentTarget, pointerId, buttons }: PointerEvent): void {
  if (buttons === 0 || !(target instanceof Element) || target.hasPointerCapture(pointerId)) return;
  // A fast pointer is ahead of its node, and so over something else.
  currentTarget.querySelector(".dragging")?.setPointerCapture(pointerId);
}

/** From far enough out to see half of the nodes, keeping the rest costs less than adding and removing them in a pan. */
function useKeepsAll(count: number): boolean {
  const hasRoom = useViewportStore(
    ({ width, height, transform: [, , zoom] }) => width * height >= (count / 2) * NODE_ROOM * zoom ** 2,
  );
  return (useIsFar() && hasRoom) || count <= MOST_NODES_KEPT;
}

const GAP = 20;

const Backdrop = memo(function Backdrop(): ReactNode {
  return !useIsFar() && <Dots />;
});

/** A pan slides the dots by less than one gap. React Flow's own pattern is painted afresh at each step. */
function Dots(): ReactNode {
  const { x, y, zoom } = useViewport();
  const gap = GAP * zoom;
  const transform = `translate(${Math.round(x % gap)}px, ${Math.round(y % gap)}px)`;
  return (
    <div className="canvas-backdrop" style={{ inset: -1.5 * gap, backgroundSize: `${gap}px ${gap}px`, transform }} />
  );
}
