import type { ReactNode } from "react";
import type { Position } from "../../../shared/app/ids.ts";
import { CARD } from "../../canvas/card-geometry.ts";
import { StageIcon } from "../../kinds/stage-icon.tsx";
import type { Placement } from "../editor-store.ts";
import { placeStage } from "../gestures/place-stage.ts";
import { toGrid } from "../gestures/snap.ts";
import { KIND_CHOICES, OUTPUT_CHOICES, TABLE_CHOICES } from "../stage-choices.ts";
import { type Editor, useEditor } from "../use-editor.ts";
import { cornerUnder, outletPoint } from "../viewport.ts";
import { type Choice, Picker } from "./picker.tsx";

const LABELS: Record<Placement["kind"], string> = {
  loose: "Add a stage",
  after: "Add a connected stage",
  between: "Insert a stage",
};

/** An edge that is let go within this many pixels of level was meant to run straight. */
const NEARLY_LEVEL = 20;

export function AddPicker({ placement, at }: { placement: Placement; at?: Position }): ReactNode {
  const editor = useEditor();
  const choices = stageChoices(editor, placement, at && positionFor(editor, placement, at));
  return <Picker label={LABELS[placement.kind]} groups={[{ choices }]} at={at} />;
}

export function stageChoices(editor: Editor, placement: Placement, position?: Position): Choice[] {
  return [...KIND_CHOICES, ...TABLE_CHOICES, ...OUTPUT_CHOICES].map(({ type, tool, label, purpose }) => ({
    label,
    icon: <StageIcon kind={type} tool={tool} size="sm" />,
    aside: purpose,
    onSelect: () => placeStage(editor, { type, tool }, placement, position),
  }));
}

/** A connected stage lands with its first port where the edge was let go. */
function positionFor(editor: Editor, placement: Placement, at: Position): Position | undefined {
  if (placement.kind !== "after") return placement.kind === "loose" ? cornerUnder(editor, at) : undefined;
  const { x, y } = editor.flow.screenToFlowPosition(at);
  const inlet = placement.outlet.output === undefined ? CARD.titleMiddle : CARD.head + CARD.row / 2;
  const corner = { x: Math.round(x), y: Math.round(y - inlet) };
  if (!editor.store.getState().snaps) return corner;
  const level = outletPoint(editor, placement.outlet)?.y;
  const isLevel = level !== undefined && Math.abs(level - y) <= NEARLY_LEVEL;
  return { ...toGrid(corner), ...(isLevel && { y: level - inlet }) };
}
