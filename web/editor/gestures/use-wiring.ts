import type { Connection, HandleType, ReactFlowProps } from "@xyflow/react";
import { useEffect, useMemo, useState } from "react";
import { toast } from "sonner";
import type { Position } from "../../../shared/app/ids.ts";
import { disconnect, reconnect } from "../../../shared/change/gestures/disconnect.ts";
import { type Drawn, judgeDrawn } from "../../../shared/change/gestures/draw-edge.ts";
import {
  exitsOf,
  FORM_UID,
  type Inlet,
  judgeLink,
  type Link,
  type Outlet,
  outletsOf,
} from "../../../shared/change/gestures/link.ts";
import { ORDER_HANDLE } from "../../canvas/card-geometry.ts";
import type { Anchor, SceneEdge, SceneNode } from "../../canvas/scene.ts";
import { onEscape } from "../commands/keys.ts";
import type { Editor } from "../use-editor.ts";
import { thingsAt } from "../viewport.ts";
import { drawLink } from "./selection-actions.ts";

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
  let isFromPort = false;
  let isCalledOff = false;
  return {
    callOff(): void {
      isCalledOff = true;
      show(undefined);
    },
    isValidConnection: (ends) =>
      (lifted ? judgeLink : judgeDrawn)(editor.draft.current(), { ...linkOf(editor, ends), isFromPort }).kind !==
      "refused",
    onReconnectStart(_event, edge): void {
      lifted = edge.data.link;
    },
    // React Flow lets edges be lifted only when this is set. Every drop is handled in onConnectEnd.
    onReconnect: () => undefined,
    onConnectStart(_event, { nodeId, handleId, handleType }): void {
      isFromPort = handleType === "target";
      if (nodeId && handleType)
        show({ ...anchorOf(editor, nodeId, handleId, handleType), isLifted: lifted !== undefined });
    },
    onConnectEnd(event, { fromHandle, toHandle }): void {
      const touch = "changedTouches" in event ? event.changedTouches[0] : event;
      if (fromHandle && touch && !isCalledOff) {
        const isCaught = toHandle && toHandle.type !== fromHandle.type;
        dropEdge(editor, {
          anchor: anchorOf(editor, fromHandle.nodeId, fromHandle.id, fromHandle.type),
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

function anchorOf(editor: Editor, node: string, handle: string | null | undefined, type: HandleType): Anchor {
  return type === "source"
    ? { outlet: outletAt(editor, node, handle) }
    : { inlet: { stage: node, port: uidOf(handle) } };
}

function outletAt({ draft }: Editor, node: string, handle: string | null | undefined): Outlet {
  return exitsOf(draft.current(), node).find(({ route }) => route === handle) ?? { node, output: uidOf(handle) };
}

function linkOf(editor: Editor, { source, sourceHandle, target, targetHandle }: Connection | SceneEdge): Link {
  return { outlet: outletAt(editor, source, sourceHandle), inlet: { stage: target, port: uidOf(targetHandle) } };
}

function uidOf(handle: string | null | undefined): string | undefined {
  return handle && handle !== ORDER_HANDLE ? handle : undefined;
}

interface Drop {
  anchor: Anchor;
  /** The edge that was picked up by its end, if it is not a new one. */
  lifted: Link | undefined;
  /** Where in the window it was let go. */
  point: Position;
  /** The port or output that it had snapped to. */
  caught: { node: string; row: string | undefined } | undefined;
}

/** What letting go of a dragged edge does, on a port, on a card or on the empty canvas. */
function dropEdge(editor: Editor, { anchor, lifted, point, caught }: Drop): void {
  const { node = caught?.node, isOnCanvas } = thingsAt(point);
  if (!isOnCanvas) return;
  if (node !== undefined && editor.flow.getNode(node)?.type === "card") {
    const row = caught?.node === node ? caught.row : undefined;
    if ("inlet" in anchor) changeSource(editor, anchor.inlet, node, row);
    else if (node !== anchor.outlet.node)
      plugIn(editor, { outlet: anchor.outlet, inlet: { stage: node, port: anchor.outlet.output && row } }, lifted);
  } else if (lifted) {
    editor.draft.edit(disconnect(lifted));
  } else if ("outlet" in anchor) {
    editor.store.setState({ overlay: { kind: "add", placement: { kind: "after", outlet: anchor.outlet }, at: point } });
  }
}

function plugIn(editor: Editor, link: Drawn, lifted: Link | undefined): void {
  const [{ draft }, { inlet }] = [editor, link];
  const definition = lifted ? disconnect(lifted)(draft.current()) : draft.current();
  const verdict = (lifted ? judgeLink : judgeDrawn)(definition, link);
  if (inlet.stage === FORM_UID) explain("The form takes nothing from a stage");
  else if (verdict.kind === "refused") explain(verdict.reason);
  else if (lifted) draft.edit(reconnect(lifted, inlet));
  else drawLink(editor, link);
}

/** The edge was dragged backwards from a port. On a card as a whole, the port takes the first output that fits. */
function changeSource(editor: Editor, inlet: Inlet, node: string, output: string | undefined): void {
  const definition = editor.draft.current();
  const offered = outletsOf(definition, node)
    .filter((outlet) => outlet.output === (output ?? outlet.output))
    .map((outlet) => ({ outlet, inlet, isFromPort: true }));
  const link = offered.find((one) => judgeDrawn(definition, one).kind !== "refused") ?? offered[0];
  if (link && node !== inlet.stage) plugIn(editor, link, undefined);
}

function explain(reason: string): void {
  toast("Not connected", { description: `${reason}.` });
}
