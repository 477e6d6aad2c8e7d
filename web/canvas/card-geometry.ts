import { type NodeHandle, Position } from "@xyflow/react";
import { HEAD_HEIGHT, NODE_WIDTH, nodeHeight, ROW_HEIGHT } from "../../shared/app/node-size.ts";
import type { Card } from "./scene.ts";

export const CARD = { width: NODE_WIDTH, head: HEAD_HEIGHT, row: ROW_HEIGHT, titleMiddle: 23 } as const;

/** The handles of `after` edges. No uid can hold a colon. */
export const ORDER_HANDLE = ":order";

type Rows = Pick<Card, "inputs" | "outputs">;

export function cardHeight({ inputs, outputs }: Rows): number {
  return nodeHeight(inputs.length + outputs.length);
}

/** How far below the card's top an edge meets a port or an output, or with no uid the card itself. */
export function handleTop({ inputs, outputs }: Rows, side: "inputs" | "outputs", uid: string | undefined): number {
  if (uid === undefined) return CARD.titleMiddle;
  const isIt = (row: { uid: string }): boolean => row.uid === uid;
  const index = side === "inputs" ? inputs.findIndex(isIt) : inputs.length + outputs.findIndex(isIt);
  return CARD.head + (index + 0.5) * CARD.row;
}

/** Given these, React Flow can draw edges to cards that are off screen, or whose ports have just changed. */
export function cardHandles(card: Card): NodeHandle[] {
  const order = card.kind === "form" ? [] : [undefined];
  const handle = (side: "inputs" | "outputs", uid: string | undefined): NodeHandle => ({
    id: uid ?? ORDER_HANDLE,
    y: handleTop(card, side, uid),
    width: 0,
    height: 0,
    ...(side === "inputs"
      ? { type: "target", position: Position.Left, x: 0 }
      : { type: "source", position: Position.Right, x: CARD.width }),
  });
  return (["inputs", "outputs"] as const).flatMap((side) =>
    [...order, ...card[side].map(({ uid }) => uid)].map((uid) => handle(side, uid)),
  );
}

export const LEGIBLE_ZOOM = 0.5;

/** How far a stretch must move back to lie between `from` and `to`. One that is too long keeps its start in. */
export function overhang(start: number, length: number, from: number, to: number): number {
  return start < from ? start - from : Math.max(0, Math.min(start + length - to, start - from));
}
