import { ViewportPortal } from "@xyflow/react";
import { clsx } from "clsx";
import { Layers, RotateCcw } from "lucide-react";
import { memo, type ReactNode, use, useMemo } from "react";
import type { Position } from "../../shared/app/ids.ts";
import { type Box, FRAME_MARGIN, frameBox } from "../../shared/app/node-size.ts";
import { Badge } from "../ui/badge.tsx";
import { EditingPartsContext } from "./canvas-context.ts";
import { RunBadge } from "./nodes.tsx";
import { DIFFERENCE_LOOKS, type Scene, type SceneFrame } from "./scene.ts";

export const FRAME_ICONS = { loop: RotateCcw, group: Layers };

interface FramesProps extends Pick<Scene, "nodes" | "frames"> {
  /** Of the cards that are being dragged. */
  positions?: ReadonlyMap<string, Position>;
  onPick: (frame: SceneFrame) => void;
}

/** They lie under the cards and edges, and only their labels and ways back take the pointer. */
export function Frames({ nodes, frames, positions, onPick }: FramesProps): ReactNode {
  const boxes = useMemo(() => boxesOf({ nodes, frames }, positions), [nodes, frames, positions]);
  return (
    <ViewportPortal>
      {frames.toReversed().map((frame) => {
        const [box, first, last] = [frame.id, frame.first, frame.last].map((id) => boxes.get(id));
        if (!box) return null;
        const back = frame.kind === "loop" && first && last ? wayBack(box, first, last) : undefined;
        const members = new Set(frame.members);
        const outsiders = nodes.flatMap(({ id, type }) => (type === "card" && !members.has(id) && boxes.get(id)) || []);
        return (
          <FrameShape
            key={frame.id}
            frame={frame}
            {...box}
            holes={holesFor(box, outsiders)}
            back={back}
            onPick={onPick}
          />
        );
      })}
    </ViewportPortal>
  );
}

/** Of the nodes and the frames, by id. */
export function boxesOf(
  { nodes, frames }: Pick<Scene, "nodes" | "frames">,
  positions?: FramesProps["positions"],
): Map<string, Box> {
  const boxes = new Map(
    nodes.map(({ id, position, width = 0, height, initialHeight = 0 }): [string, Box] => [
      id,
      { ...(positions?.get(id) ?? position), width, height: height ?? initialHeight },
    ]),
  );
  const known = (ids: string[]): Box[] => ids.flatMap((id) => boxes.get(id) ?? []);
  for (const { id, kind, members, holds, crosses } of frames) {
    const held = known([...members, ...holds]);
    const [first] = held;
    if (!first) continue;
    // It reaches above and below those that it crosses, so that no label hides another.
    const crossed = known(crosses).map(({ y, height }) => ({ ...first, y, height }));
    boxes.set(id, frameBox(kind, [...held, ...crossed]));
  }
  return boxes;
}

const MOAT = 8;

/** A card that lies in a frame without belonging to it is cut out of the frame's tint. */
function holesFor(frame: Box, outsiders: Box[]): string {
  return outsiders
    .map((card) => ({ ...card, x: card.x - frame.x, y: card.y - frame.y }))
    .filter(({ x, y, width, height }) => x < frame.width && x + width > 0 && y < frame.height && y + height > 0)
    .map(({ x, y, width, height }) => {
      const [down, up] = [`v${height}q0 ${MOAT} ${-MOAT} ${MOAT}`, `v${-height}q0 ${-MOAT} ${MOAT} ${-MOAT}`];
      return `M${x} ${y - MOAT}h${width}q${MOAT} 0 ${MOAT} ${MOAT}${down}h${-width}q${-MOAT} 0 ${-MOAT} ${-MOAT}${up}z`;
    })
    .join("");
}

const TURN = 10;
const ARROW = 5;

/** From under the last card, along the frame's foot, and up into the first. An outer loop's goes round an inner one's. */
function wayBack(frame: Box, first: Box, last: Box): string {
  const lane = frame.height - FRAME_MARGIN.bottom.loop / 2;
  const inset = (margin: number): number => Math.max(14, 72 - margin * 0.75);
  const from = last.x + last.width - inset(frame.x + frame.width - last.x - last.width) - frame.x;
  const to = first.x + inset(first.x - frame.x) - frame.x;
  const turn = Math.sign(to - from) * Math.min(TURN, Math.abs(to - from) / 2);
  const tip = first.y + first.height - frame.y + 2;
  const chevron = Math.sign(from - to) * ARROW;
  return [
    `M${from} ${last.y + last.height - frame.y}V${lane - TURN}q0 ${TURN} ${turn} ${TURN}`,
    `H${to - turn}q${turn} 0 ${turn} ${-TURN}V${tip}`,
    `m${-ARROW} ${ARROW}l${ARROW} ${-ARROW}l${ARROW} ${ARROW}`,
    `M${(from + to + chevron) / 2} ${lane - ARROW}l${-chevron} ${ARROW}l${chevron} ${ARROW}`,
  ].join("");
}

interface FrameShapeProps extends Box, Pick<FramesProps, "onPick"> {
  frame: SceneFrame;
  /** Paths, from the frame's corner. */
  holes: string;
  back: string | undefined;
}

const FrameShape = memo(function FrameShape({
  frame,
  x,
  y,
  width,
  height,
  holes,
  back,
  onPick,
}: FrameShapeProps): ReactNode {
  const parts = use(EditingPartsContext);
  const { id, kind, title, detail, span, isFaulty, run, difference, selected } = frame;
  const Icon = FRAME_ICONS[kind];
  const looks = difference && DIFFERENCE_LOOKS[difference];
  const facts = [`${title}, ${detail}, ${span}`, run?.label, difference, isFaulty && "has a problem"];
  const showsProblem = isFaulty && parts;
  return (
    <div
      data-id={id}
      style={{ transform: `translate(${x}px, ${y}px)`, width, height, color: looks?.color }}
      className={clsx("canvas-frame", kind, selected && "selected", isFaulty && "faulty", difference)}
    >
      <svg aria-hidden className="absolute size-full rounded-[inherit]">
        <path d={`M0 0H${width}V${height}H0z${holes}`} fillRule="evenodd" className="fill-current/4" />
        <path d={holes} className="fill-none stroke-current/35" />
      </svg>
      {back && (
        <svg aria-hidden className="absolute size-px overflow-visible">
          <path d={back} className="canvas-way-back" />
          {/* biome-ignore lint/a11y/noStaticElementInteractions: the label does the same for the keyboard */}
          <path d={back} onClick={() => onPick(frame)} className="canvas-way-back-grip nopan" />
        </svg>
      )}
      <div className="nopan relative flex flex-col items-start px-2.5 pt-1.25 text-xs">
        <button
          type="button"
          aria-label={facts.filter(Boolean).join(", ")}
          aria-pressed={parts ? selected === true : undefined}
          title={`${title}, ${detail}`}
          onClick={() => onPick(frame)}
          className="pointer-events-auto max-w-full cursor-pointer rounded-md px-1.5 py-0.5 text-left hover:bg-current/10"
        >
          <span className="flex h-4.5 items-center gap-1.5">
            <Icon size={12} className="shrink-0" />
            <span className="truncate font-semibold text-ink text-sm">{title}</span>
            {run && <RunBadge mark={run} />}
            {looks && <Badge tone={looks.tone}>{looks.sign}</Badge>}
          </span>
          {!showsProblem && <span className="block truncate pl-4.5 text-muted">{detail}</span>}
        </button>
        {showsProblem && <parts.FrameProblem frame={frame} />}
      </div>
    </div>
  );
});
