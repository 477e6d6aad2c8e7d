import {
  BaseEdge,
  EdgeLabelRenderer,
  type EdgeProps,
  getBezierPath,
  getSmoothStepPath,
  Position,
  useNodesStore,
} from "@xyflow/react";
import { clsx } from "clsx";
import { type CSSProperties, memo, type ReactNode, use, useState } from "react";
import { Badge, FormatTag, formatColor } from "../ui/badge.tsx";
import { formatCount } from "../ui/quantities.ts";
import { EditingPartsContext } from "./canvas-context.ts";
import { DIFFERENCE_LOOKS, isDifference, type SceneEdge, type Wire } from "./scene.ts";

const MOST_COLUMNS = 16;

type WireEdgeProps = Pick<EdgeProps<SceneEdge>, "data" | "selected" | "sourceX" | "sourceY" | "targetX" | "targetY">;

export const WireEdge = memo(function WireEdge({
  data,
  selected,
  sourceX,
  sourceY,
  targetX,
  targetY,
}: WireEdgeProps): ReactNode {
  const [isHovered, setHovered] = useState(false);
  const parts = use(EditingPartsContext);
  const { path, middle } = edgePath({ sourceX, sourceY, targetX, targetY }, data.clearance);
  // A box drawn round nodes selects their edges too, and those stay shut.
  const isAlone = !useNodesStore(({ nodes }) => selected === true && nodes.some((node) => node.selected));
  const isOpen = isHovered || (selected === true && parts !== null && isAlone);
  const difference = isDifference(data.state) && DIFFERENCE_LOOKS[data.state];
  // React counts the label, though it is drawn elsewhere, as inside this group: the pointer can move on to it.
  return (
    <g onPointerEnter={({ buttons }) => setHovered(buttons === 0)} onPointerLeave={() => setHovered(false)}>
      <BaseEdge path={path} style={wireStyle(data, isOpen || selected)} />
      {(isOpen || difference || data.rows !== undefined) && (
        <EdgeLabelRenderer>
          <div
            style={{ transform: `translate(${middle.x}px, ${middle.y}px) translate(-50%, -50%)` }}
            className={clsx("nopan absolute flex justify-center", isOpen && "z-1001")}
          >
            {isOpen && <Contents wire={data} />}
            {difference && (
              <Badge
                aria-hidden
                tone={difference.tone}
                className="size-3.5! justify-center border border-current px-0!"
              >
                {difference.sign}
              </Badge>
            )}
            {isOpen && parts ? (
              <parts.EdgeTools link={data.link} />
            ) : (
              data.rows !== undefined && <Badge className="border bg-raised!">{formatCount(data.rows, "row")}</Badge>
            )}
          </div>
        </EdgeLabelRenderer>
      )}
    </g>
  );
});

export function wireStyle(wire: Wire, isBold = false): CSSProperties {
  return { strokeWidth: isBold ? 2.75 : 1.75, ...strokeOf(wire) };
}

function strokeOf({ state, format, route }: Wire): CSSProperties {
  if (isDifference(state))
    return { stroke: DIFFERENCE_LOOKS[state].color, strokeDasharray: state === "removed" ? "5 4" : undefined };
  if (state === "unchanged")
    return { stroke: "var(--color-faint)", strokeDasharray: (format ?? route) ? undefined : "2 4" };
  if (state === "aimed") return { stroke: "var(--color-agent)", strokeWidth: 4 };
  if (state === "faulty") return { stroke: "light-dark(#dc2626, #f87171)", strokeDasharray: "5 4" };
  if (state === "unreached") return { stroke: "var(--color-faint)", strokeDasharray: "5 4" };
  if (state === "taken") return { stroke: "var(--color-route)", strokeWidth: 3.5 };
  if (route) return { stroke: "var(--color-route)" };
  return format ? { stroke: formatColor(format) } : { stroke: "var(--color-muted)", strokeDasharray: "2 4" };
}

function Contents({ wire: { format, contents, rows, route, caveat } }: { wire: Wire }): ReactNode {
  return (
    <div
      role="tooltip"
      className="floating absolute bottom-full mb-2 flex w-max max-w-88 flex-wrap items-center gap-1 px-2 py-1.5 text-muted text-sm"
    >
      {format ? (
        <FormatTag format={format} />
      ) : route ? (
        `Runs only on the route ${route}`
      ) : (
        "Waits for it, and takes nothing"
      )}
      {rows !== undefined && formatCount(rows, "row")}
      {format === "csv" && contents.length === 0 && <span>No columns declared</span>}
      {[...new Set(contents.slice(0, MOST_COLUMNS))].map((name) => (
        <Badge key={name}>{name}</Badge>
      ))}
      {contents.length > MOST_COLUMNS && `and ${contents.length - MOST_COLUMNS} more`}
      {caveat && <span className="basis-full">{caveat}</span>}
    </div>
  );
}

/** How far a backward edge keeps from the cards that it goes round. */
const MARGIN = 26;

interface Ends {
  sourceX: number;
  sourceY: number;
  targetX: number;
  targetY: number;
}

/** A curve when the edge runs forward. A backward edge takes square turns, along a lane clear of both its cards. */
export function edgePath(ends: Ends, clearance: Wire["clearance"]): { path: string; middle: { x: number; y: number } } {
  const sides = { ...ends, sourcePosition: Position.Right, targetPosition: Position.Left };
  const [path, x, y] =
    ends.targetX > ends.sourceX
      ? getBezierPath(sides)
      : getSmoothStepPath({ ...sides, centerY: laneOf(ends, clearance), offset: MARGIN, borderRadius: 12 });
  return { path, middle: { x, y } };
}

function laneOf({ sourceY, targetY }: Ends, { source, target }: Wire["clearance"]): number {
  const bottoms = [sourceY + source.below, targetY + target.below];
  const gapStart = Math.min(...bottoms);
  const gapEnd = Math.max(sourceY - source.above, targetY - target.above);
  return gapEnd - gapStart >= MARGIN ? (gapStart + gapEnd) / 2 : Math.max(...bottoms) + MARGIN;
}
