import { useReactFlow, useReactFlowStoreApi, useViewportStore, ViewportPortal } from "@xyflow/react";
import { clsx } from "clsx";
import { type LucideIcon, Plus } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useMemo } from "react";
import type { Position } from "../../shared/app/ids.ts";
import type { Box } from "../../shared/app/node-size.ts";
import { FORM_UID } from "../../shared/change/gestures/link.ts";
import { StageIcon } from "../kinds/stage-icon.tsx";
import { Badge } from "../ui/badge.tsx";
import { Menu, type MenuItem } from "../ui/menu.tsx";
import type { Tone } from "../ui/tone.ts";
import { CARD, LEGIBLE_ZOOM, overhang } from "./card-geometry.ts";
import { ring } from "./nodes.tsx";
import type { RoomNode, SceneNode } from "./scene.ts";

// A starter is one person's and no part of the App. So its card is not one of React Flow's nodes, and no gesture
// can move, copy or delete it.

/** A trigger or a schedule. */
export interface Starter {
  key: string;
  icon: LucideIcon;
  title: string;
  summary: string;
  state: { label: string; tone: Tone };
  /** What last came of it. */
  news: string;
  isNewsBad?: boolean;
  isOn: boolean;
}

export interface StarterProps {
  starters: readonly Starter[];
  selected: string | undefined;
  onPick: (key: string) => void;
  additions: readonly MenuItem[];
}

const STEP = CARD.head + 16;
const WIRE = 80;
/** Clears the palette above and the tools below. */
const MARGIN = { x: 24, y: 72 };
const BUTTON = 22;
/** Clears the frames around a card too. */
const MOAT = { across: 40, down: 56 };

/** Beside the form, or else as much further left as it takes to cover nothing. */
export function columnFor(nodes: readonly SceneNode[], count: number): Box | undefined {
  const form = count > 0 ? nodes.find(({ id }) => id === FORM_UID)?.position : undefined;
  if (!form) return undefined;
  const [y, height] = [form.y - Math.floor((count - 1) / 2) * STEP, (count - 1) * STEP + CARD.head];
  const level = nodes
    .filter(
      ({ position: top, height: own = CARD.head }) => top.y < y + height + MOAT.down && y < top.y + own + MOAT.down,
    )
    .map(({ position }) => position.x)
    .sort((a, b) => b - a);
  let x = form.x - WIRE - CARD.width;
  for (const left of level) {
    if (Math.abs(left - x) < CARD.width + MOAT.across) x = left - CARD.width - MOAT.across;
  }
  return { x, y, width: CARD.width, height };
}

/** `room` is an empty node where the column is, so that fitting the view and the minimap take it in. */
export function useStarterColumn(nodes: SceneNode[], count: number): { column: Box | undefined; room: RoomNode[] } {
  const { x, y, height } = useMemo(() => columnFor(nodes, count), [nodes, count]) ?? {};
  return useMemo(() => {
    if (x === undefined || y === undefined || height === undefined) return { column: undefined, room: [] };
    const size = { width: CARD.width, height };
    const inert = { selectable: false, draggable: false, focusable: false, style: { pointerEvents: "none" } } as const;
    const room: RoomNode = {
      id: ":room",
      type: "room",
      position: { x, y },
      ...size,
      measured: size,
      data: {},
      ...inert,
    };
    return { column: { x, y, ...size }, room: [room] };
  }, [x, y, height]);
}

interface StartersProps extends StarterProps {
  column: Box | undefined;
  form: Position;
}

/** The cards, their wires to the form, and the button that adds one. */
export function Starters({ starters, selected, onPick, additions, column, form }: StartersProps): ReactNode {
  const inlet = { x: form.x - BUTTON / 2 - 8, y: form.y + CARD.head / 2 };
  const placed = column ? starters.map((starter, at) => ({ starter, x: column.x, y: column.y + at * STEP })) : [];
  return (
    <ViewportPortal>
      <svg aria-hidden className="pointer-events-none absolute -z-1 size-px overflow-visible">
        <g className="fill-none stroke-[1.5] stroke-faint">
          <path d={`M${inlet.x} ${inlet.y}H${form.x}`} />
          {placed.map(({ starter, x, y }) => {
            const [from, to] = [{ x: x + CARD.width, y: y + CARD.head / 2 }, inlet.x - BUTTON / 2];
            const bend = (from.x + to) / 2;
            const path = `M${from.x} ${from.y}C${bend} ${from.y} ${bend} ${inlet.y} ${to} ${inlet.y}`;
            return <path key={starter.key} d={path} strokeDasharray={starter.isOn ? undefined : "4 4"} />;
          })}
        </g>
      </svg>
      {placed.map(({ starter, x, y }) => (
        <StarterCard key={starter.key} {...{ starter, x, y, onPick }} isSelected={starter.key === selected} />
      ))}
      <Menu
        align="start"
        heading={<span className="text-muted text-sm">Start this App whenever…</span>}
        items={additions}
        trigger={
          <button
            type="button"
            aria-label="Add a trigger"
            title="Add a trigger"
            style={{ translate: `${inlet.x - BUTTON / 2}px ${inlet.y - BUTTON / 2}px`, width: BUTTON, height: BUTTON }}
            className="nopan pointer-events-auto absolute flex items-center justify-center rounded-full border border-line-strong bg-raised text-muted hover:bg-fill hover:text-ink"
          >
            <Plus size={13} />
          </button>
        }
      />
    </ViewportPortal>
  );
}

interface StarterCardProps extends Position, Pick<StarterProps, "onPick"> {
  starter: Starter;
  isSelected: boolean;
}

function StarterCard({ starter, x, y, isSelected, onPick }: StarterCardProps): ReactNode {
  const { key, icon, title, summary, state, news, isNewsBad } = starter;
  const flow = useReactFlow();
  const width = useViewportStore((viewport) => (isSelected ? viewport.width : 0));
  const { optionsStore } = useReactFlowStoreApi();

  /** Pans as little as will show the card, and the form too where there is room. */
  function reveal(): void {
    const frame = optionsStore.getState().domNode?.getBoundingClientRect();
    const view = flow.getViewport();
    if (!frame) return;
    if (view.zoom < LEGIBLE_ZOOM) return void flow.setCenter(x + CARD.width + WIRE / 2, y + CARD.head / 2, { zoom: 1 });
    const { zoom } = view;
    const dx = overhang(x * zoom + view.x, (2 * CARD.width + WIRE) * zoom, MARGIN.x, frame.width - MARGIN.x);
    const dy = overhang(y * zoom + view.y, CARD.head * zoom, MARGIN.y, frame.height - MARGIN.y);
    if (dx !== 0 || dy !== 0) void flow.setViewport({ x: view.x - dx, y: view.y - dy, zoom });
  }
  const revealNow = useEffectEvent(reveal);
  // Its panel narrows the canvas once that has loaded.
  useEffect(() => {
    if (width === 0) return undefined;
    const frame = requestAnimationFrame(() => revealNow());
    return () => cancelAnimationFrame(frame);
  }, [width]);

  return (
    <div style={{ translate: `${x}px ${y}px`, width: CARD.width, height: CARD.head }} className="absolute">
      <button
        type="button"
        aria-label={[title, state.label, summary, news].filter(Boolean).join(", ")}
        aria-pressed={isSelected}
        onClick={() => onPick(key)}
        onFocus={({ target }) => target.matches(":focus-visible") && reveal()}
        style={ring(state.tone === "danger" ? "var(--color-danger)" : undefined, isSelected)}
        className="canvas-card nopan pointer-events-auto flex w-full flex-col px-2.75 pt-2.5 text-left outline-offset-4"
      >
        <span className="mb-1.75 flex h-6.5 w-full items-center gap-1">
          <StageIcon kind="form" icon={icon} />
          <span title={title} className="ml-1 flex-1 truncate font-semibold">
            {title}
          </span>
          <Badge tone={state.tone}>{state.label}</Badge>
        </span>
        <span className="w-full truncate text-muted text-xs/4.25">{summary}</span>
        <span className={clsx("w-full truncate text-xs/4.25", isNewsBad ? "text-danger" : "text-muted")}>{news}</span>
      </button>
    </div>
  );
}
