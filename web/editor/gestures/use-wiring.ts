import type { Connection, HandleType, ReactFlowProps } from "@xyflow/react";
import { useEffect, useMemo, useState } from "react";
import type { Link } from "../../../shared/change/gestures/link.ts";
import { judgeLink } from "../../../shared/change/gestures/link.ts";
import { ORDER_HANDLE } from "../../canvas/card-geometry.ts";
import type { Anchor, SceneEdge, SceneNode } from "../../canvas/scene.ts";
import type { Editor } from "../use-editor.ts";
import { dropEdge } from "./drop-edge.ts";
import { onEscape } from "./on-escape.ts";

type WiringHandlers = Pick<
  ReactFlowProps<SceneNode, SceneEdge>,
  "onConnectStart" | "onConnectEnd" | "onReconnectStart" | "onReconnect" | "isValidConnection"
>;

/** Dragging an edge: from an output, from a port, or by the end of an edge that is already there. */
export function useWiring(editor: Editor): { wiring: Anchor | undefined; handlers: WiringHandlers } {
  const [wiring, setWiring] = useState<Anchor>();
  const { callOff, ...handlers } = useMemo(() => wiringHandlers(editor, setWiring), [editor]);
  useEffect(() => wiring && onEscape(callOff), [wiring, callOff]);
  return { wiring, handlers };
}

function wiringHandlers(
  editor: Editor,
  show: (anchor: Anchor | undefined) => void,
): WiringHandlers & { callOff(): void } {
  let lifted: Link | undefined;
  let isCalledOff = false;
  return {
    callOff(): void {
      isCalledOff = true;
      show(undefined);
    },
    isValidConnection: (ends) => judgeLink(editor.draft.current(), linkOf(ends)).kind !== "refused",
    onReconnectStart(_event, edge): void {
      lifted = edge.data.link;
    },
    // React Flow lets edges be lifted only when this is set. Every drop is handled in onConnectEnd.
    onReconnect: () => undefined,
    onConnectStart(_event, { nodeId, handleId, handleType }): void {
      if (nodeId && handleType) show(anchorOf(nodeId, handleId, handleType));
    },
    onConnectEnd(event, { fromHandle, toHandle }): void {
      const touch = "changedTouches" in event ? event.changedTouches[0] : event;
      if (fromHandle && touch && !isCalledOff) {
        const isCaught = toHandle && toHandle.type !== fromHandle.type;
        dropEdge(editor, {
          anchor: anchorOf(fromHandle.nodeId, fromHandle.id, fromHandle.type),
          lifted,
          point: { x: touch.clientX, y: touch.clientY },
          caught: isCaught ? { node: toHandle.nodeId, row: uidOf(toHandle.id) } : undefined,
        });
      }
      lifted = undefined;
      isCalledOff = false;
      show(undefined);
    },
  };
}

function anchorOf(node: string, handle: string | null | undefined, type: HandleType): Anchor {
  return type === "source"
    ? { outlet: { node, output: uidOf(handle) } }
    : { inlet: { stage: node, port: uidOf(handle) } };
}

function linkOf({ source, sourceHandle, target, targetHandle }: Connection | SceneEdge): Link {
  return { outlet: { node: source, output: uidOf(sourceHandle) }, inlet: { stage: target, port: uidOf(targetHandle) } };
}

function uidOf(handle: string | null | undefined): string | undefined {
  return handle && handle !== ORDER_HANDLE ? handle : undefined;
}
