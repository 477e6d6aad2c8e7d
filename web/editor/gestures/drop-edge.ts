import { toast } from "sonner";
import type { Position } from "../../../shared/app/ids.ts";
import { connect } from "../../../shared/change/gestures/connect.ts";
import { disconnect, reconnect } from "../../../shared/change/gestures/disconnect.ts";
import {
  FORM_UID,
  type Inlet,
  judgeLink,
  type Link,
  type Outlet,
  outletsOf,
} from "../../../shared/change/gestures/link.ts";
import type { Anchor } from "../../canvas/scene.ts";
import type { Editor } from "../use-editor.ts";
import { thingsAt } from "../viewport.ts";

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
export function dropEdge(editor: Editor, { anchor, lifted, point, caught }: Drop): void {
  const { node = caught?.node, isOnCanvas } = thingsAt(point);
  if (!isOnCanvas) return;
  if (node !== undefined && editor.flow.getNode(node)?.type === "card") {
    const row = caught?.node === node ? caught.row : undefined;
    if ("inlet" in anchor) changeSource(editor, anchor.inlet, node, row);
    else if (node !== anchor.outlet.node)
      plugIn(editor, anchor.outlet, { stage: node, port: anchor.outlet.output && row }, lifted);
  } else if (lifted) {
    editor.draft.edit(disconnect(lifted));
  } else if ("outlet" in anchor) {
    editor.store.setState({ overlay: { kind: "add", placement: { kind: "after", ...anchor }, at: point } });
  }
}

function plugIn({ draft }: Editor, outlet: Outlet, inlet: Inlet, lifted: Link | undefined): void {
  const definition = lifted ? disconnect(lifted)(draft.current()) : draft.current();
  const verdict = judgeLink(definition, { outlet, inlet });
  if (inlet.stage === FORM_UID) explain("The form takes nothing from a stage");
  else if (verdict.kind === "refused") explain(verdict.reason);
  else draft.edit(lifted ? reconnect(lifted, inlet) : connect({ outlet, inlet }));
}

/** The edge was dragged backwards from a port. On a card as a whole, the port takes the first output that fits. */
function changeSource(editor: Editor, inlet: Inlet, node: string, output: string | undefined): void {
  const definition = editor.draft.current();
  const offered = output ? [{ node, output }] : outletsOf(definition, node);
  const outlet = offered.find((one) => judgeLink(definition, { outlet: one, inlet }).kind !== "refused") ?? offered[0];
  if (outlet && node !== inlet.stage) plugIn(editor, outlet, inlet, undefined);
}

function explain(reason: string): void {
  toast("Not connected", { description: `${reason}.` });
}
