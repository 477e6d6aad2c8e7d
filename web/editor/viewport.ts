import type { FitViewOptions, Viewport } from "@xyflow/react";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { framesOf } from "../../shared/app/frames.ts";
import type { Position } from "../../shared/app/ids.ts";
import { type Box, FRAME_MARGIN } from "../../shared/app/node-size.ts";
import { FORM_UID, type Outlet } from "../../shared/change/gestures/link.ts";
import { CARD, handleTop, LEGIBLE_ZOOM, overhang } from "../canvas/card-geometry.ts";
import type { SceneNode } from "../canvas/scene.ts";
import { keyScopeOf } from "./commands/keys.ts";
import type { Editor } from "./use-editor.ts";

/** Leaves room for the palette above, and for the tools and the problems below. */
const CLEAR = { top: 72, bottom: 120, side: 40 };
const PALETTE_ROW = 32;

/** React Flow fits only the nodes, so the labels of the frames around them get room of their own. */
function fitOf(definition: AppDefinition): FitViewOptions<SceneNode> {
  const { all, around } = framesOf(definition);
  const depth = Math.min(2, Math.max(0, ...all.map(({ first }) => around(first).length)));
  // Beside a wide panel the palette takes a second row.
  const isWrapped = (document.querySelector("[data-palette]")?.clientHeight ?? 0) > 1.5 * PALETTE_ROW;
  const top = CLEAR.top + (isWrapped ? PALETTE_ROW : 0) + depth * FRAME_MARGIN.top;
  return { maxZoom: 1, padding: { top: `${top}px`, bottom: `${CLEAR.bottom}px`, x: `${CLEAR.side}px` } };
}

const USUAL_HEIGHT = CARD.head + 2 * CARD.row;

/** The options of a change of view, which glides unless the person has asked for less motion. */
export function glide(): { duration: number; interpolate: "linear" } {
  return { duration: matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 180, interpolate: "linear" };
}

/** More stages than this cannot be taken in at a glance. */
export function isLarge({ stages }: AppDefinition): boolean {
  return stages.length > 12;
}

/** The whole App; or in a large one, the stage that the address names; or in an empty one, room beside the form. */
export function openingView(
  definition: AppDefinition,
  selected: ReadonlySet<string>,
  starters: Box | undefined,
): { fitView: boolean; fitViewOptions?: FitViewOptions<SceneNode>; defaultViewport?: Viewport } {
  const { x, y } = starters ?? definition.form_position;
  if (definition.stages.length === 0) return { fitView: false, defaultViewport: { x: 48 - x, y: 160 - y, zoom: 1 } };
  // A trigger's card is no node, and lies beside the form.
  const named = [...selected].map((id) => ({ id: id.includes(":") ? FORM_UID : id }));
  const nodes = isLarge(definition) && named.length > 0 ? named : undefined;
  return { fitView: true, fitViewOptions: { ...fitOf(definition), nodes } };
}

export async function fitAll({ draft, flow }: Editor): Promise<void> {
  await flow.fitView({ ...fitOf(draft.current()), ...glide() });
}

/** Pans as little as will show a node whole. From too far out to read it, zooms in on it. */
export async function reveal({ draft, flow, frame }: Editor, uid: string): Promise<void> {
  // A new stage may lengthen the list of problems, which has its height by the next frame.
  await new Promise(requestAnimationFrame);
  const { stages, notes, form_position } = draft.current();
  const position = uid === FORM_UID ? form_position : [...stages, ...notes].find((node) => node.uid === uid)?.position;
  if (!position) return;
  const height = flow.getNode(uid)?.height ?? USUAL_HEIGHT;
  const { x, y, zoom } = flow.getViewport();
  if (zoom < LEGIBLE_ZOOM) {
    await flow.setCenter(position.x + CARD.width / 2, position.y + height / 2, { zoom: 1, ...glide() });
    return;
  }
  const dx = overhang(position.x * zoom + x, CARD.width * zoom, CLEAR.side, frame().width - CLEAR.side);
  const tools = document.querySelector("[data-canvas-tools]")?.clientHeight ?? 0;
  const floor = frame().height - Math.max(CLEAR.bottom, tools + CLEAR.side);
  const dy = overhang(position.y * zoom + y, height * zoom, CLEAR.top, floor);
  if (dx !== 0 || dy !== 0) await flow.setViewport({ x: x - dx, y: y - dy, zoom }, glide());
}

/** Gives a node the keyboard once it is drawn, unless the keyboard has left the canvas by then. */
export function focusNode(uid: string): void {
  requestAnimationFrame(() => {
    if (keyScopeOf(document.activeElement) !== "canvas") return;
    document.querySelector<HTMLElement>(`.react-flow__node[data-id="${uid}"]`)?.focus({ preventScroll: true });
  });
}

/** The corner of a card whose title is at this point of the window, or else in the middle of the canvas. */
export function cornerUnder({ flow, frame }: Editor, point?: Position): Position {
  const { left, top, width, height } = frame();
  const { x, y } = flow.screenToFlowPosition(point ?? { x: left + width / 2, y: top + height * 0.4 });
  return { x: Math.round(x - CARD.width / 2), y: Math.round(y - CARD.titleMiddle) };
}

/** Where on the canvas an edge leaves an output. */
export function outletPoint({ flow }: Editor, { node: uid, output, route }: Outlet): Position | undefined {
  const node = flow.getNode(uid);
  if (node?.type !== "card") return undefined;
  return { x: node.position.x + CARD.width, y: node.position.y + handleTop(node.data, "outputs", output ?? route) };
}

/** The ids of the topmost node and edge at a point of the window, and whether the canvas is what shows there. */
export function thingsAt({ x, y }: Position): { node?: string; edge?: string; isOnCanvas: boolean } {
  const stack = document.elementsFromPoint(x, y);
  const idOf = (selector: string): string | undefined =>
    stack.map((element) => element.closest(selector)?.getAttribute("data-id")).find(Boolean) ?? undefined;
  return {
    node: idOf(".react-flow__node"),
    edge: idOf(".react-flow__edge"),
    isOnCanvas: Boolean(stack[0]?.closest(".react-flow")),
  };
}
