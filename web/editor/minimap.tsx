import {
  type Node,
  Panel,
  type Rect,
  useEqualSelector,
  useNodesStore,
  useReactFlow,
  useViewport,
  useViewportStore,
} from "@xyflow/react";
import { memo, type PointerEvent, type ReactNode, useEffect, useMemo, useRef } from "react";
import { useStore } from "zustand";
import type { Position } from "../../shared/app/ids.ts";
import { memoize } from "../../shared/memoize.ts";
import type { DragStore } from "./gestures/use-node-drag.ts";

const SIZE = { width: 168, height: 112 };
const MARGIN = 5;
/** The zoom doubles for this many pixels of the wheel. A wheel that counts lines is taken to have this many in one. */
const WHEEL = { doubling: 500, line: 25 };

/**
 * The whole App in small, with the part in view left clear. Dragging it pans, and the wheel zooms. All nodes are one
 * path: React Flow's own minimap has a component for each, which every keystroke and every step of a drag walks past.
 */
export const Minimap = memo(function Minimap({ drags }: { drags: DragStore }): ReactNode {
  const flow = useReactFlow();
  const nodes = useNodesStore(useEqualSelector(allNodes, sameLayout));
  const positions = useStore(drags, ({ drag }) => (drag?.copies ? undefined : drag?.positions));
  const { picked, others } = useMemo(() => {
    const isPicked = (node: Node): boolean => Boolean(node.selected || node.dragging);
    return { picked: nodes.filter(isPicked), others: sketch(nodes.filter((node) => !isPicked(node))) };
  }, [nodes]);
  const selected = sketch(picked.map((node) => ({ ...node, position: positions?.get(node.id) ?? node.position })));
  const view = useViewRect();
  const { box, scale } = frameAround(enclose([view, ...others.bounds, ...selected.bounds]));
  const svg = useRef<SVGSVGElement>(null);
  const held = useRef<Position>(undefined);

  // React's own wheel listener is passive, so a pinch would zoom the page too.
  useEffect(() => {
    function zoom(event: WheelEvent): void {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL.line);
      void flow.zoomTo(flow.getZoom() * 2 ** (-pixels / WHEEL.doubling));
    }
    const element = svg.current;
    element?.addEventListener("wheel", zoom, { passive: false });
    return () => element?.removeEventListener("wheel", zoom);
  }, [flow]);

  function hold({ button, currentTarget, pointerId, clientX: x, clientY: y }: PointerEvent): void {
    if (button !== 0) return;
    currentTarget.setPointerCapture(pointerId);
    held.current = { x, y };
  }

  function pan({ currentTarget, pointerId, clientX, clientY }: PointerEvent): void {
    const from = held.current;
    if (!from || !currentTarget.hasPointerCapture(pointerId)) return;
    held.current = { x: clientX, y: clientY };
    const { x, y, zoom } = flow.getViewport();
    const step = scale * zoom;
    void flow.setViewport({ x: x - (clientX - from.x) * step, y: y - (clientY - from.y) * step, zoom });
  }

  return (
    <Panel position="bottom-left" className="floating mb-15.5! overflow-hidden">
      <svg
        ref={svg}
        role="img"
        aria-label="Minimap"
        {...SIZE}
        viewBox={`${box.x} ${box.y} ${box.width} ${box.height}`}
        shapeRendering="crispEdges"
        onPointerDown={hold}
        onPointerMove={pan}
        className="cursor-grab touch-none contain-strict"
      >
        <path d={others.path} className="fill-faint" />
        <path d={selected.path} className="fill-agent" />
        <path d={outline(box) + outline(view)} fillRule="evenodd" className="fill-fill/70" />
      </svg>
    </Panel>
  );
});

function allNodes({ nodes }: { nodes: Node[] }): Node[] {
  return nodes;
}

function sameLayout(nodes: Node[], others: Node[]): boolean {
  const isSame = (a: Node, b?: Node): boolean =>
    a.position === b?.position && a.measured === b.measured && a.selected === b.selected && a.dragging === b.dragging;
  return nodes.length === others.length && nodes.every((node, index) => isSame(node, others[index]));
}

function useViewRect(): Rect {
  const { x, y, zoom } = useViewport();
  const width = useViewportStore((viewport) => viewport.width);
  const height = useViewportStore((viewport) => viewport.height);
  return { x: -x / zoom, y: -y / zoom, width: width / zoom, height: height / zoom };
}

/** The nodes as one path, and the box around them if there are any. */
function sketch(nodes: Node[]): { path: string; bounds: Rect[] } {
  const shapes = nodes.map(shapeOf);
  return {
    path: shapes.map(({ path }) => path).join(""),
    bounds: shapes.length > 0 ? [enclose(shapes.map(({ rect }) => rect))] : [],
  };
}

const shapeOf = memoize(({ position, measured, width = 0, initialHeight = 0 }: Node) => {
  const rect = { x: position.x, y: position.y, width, height: measured?.height ?? initialHeight };
  return { rect, path: outline(rect) };
});

function outline({ x, y, width, height }: Rect): string {
  return `M${x},${y}h${width}v${height}h${-width}z`;
}

function enclose(rects: Rect[]): Rect {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y, width, height } of rects) {
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, x + width);
    bottom = Math.max(bottom, y + height);
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/** A box of the minimap's shape with `rect` in its middle, and how much of the canvas one of its pixels covers. */
function frameAround(rect: Rect): { box: Rect; scale: number } {
  const scale = Math.max(rect.width / (SIZE.width - 2 * MARGIN), rect.height / (SIZE.height - 2 * MARGIN));
  const [width, height] = [SIZE.width * scale, SIZE.height * scale];
  const box = { x: rect.x + (rect.width - width) / 2, y: rect.y + (rect.height - height) / 2, width, height };
  return { box, scale };
}
