import { toast } from "sonner";
import { graphOf } from "../../../shared/app/graph.ts";
import { newUid, type Position } from "../../../shared/app/ids.ts";
import { COLUMN_WIDTH, freeSpot } from "../../../shared/app/placement.ts";
import { follow } from "../../../shared/change/gestures/connect.ts";
import { insertStage } from "../../../shared/change/gestures/insert-stage.ts";
import { inSteps } from "../../../shared/change/gestures/keep-starters.ts";
import { FORM_UID } from "../../../shared/change/gestures/link.ts";
import { addStage, type StageSeed } from "../../../shared/change/gestures/stages.ts";
import type { Gesture } from "../../../shared/change/update.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { Placement } from "../editor-store.ts";
import { selectedNode } from "../selection.ts";
import type { Editor } from "../use-editor.ts";
import { cornerUnder, focusNode, reveal } from "../viewport.ts";

/** Adds a stage and selects it. With no `position` it finds a free spot. */
export function placeStage(
  editor: Editor,
  { type, tool }: Pick<StageSeed, "type" | "tool">,
  placement: Placement,
  position?: Position,
): void {
  if (!hasRoomFor(editor, 1)) return;
  const uid = newUid();
  const seed = { uid, type, tool, position: position ?? spotFor(editor, placement) };
  editor.draft.edit(inSteps(addStage(seed), ...wiringOf(uid, placement)));
  editor.select([uid]);
  // Only a stage that was dropped whole is known to be in view.
  if (position && placement.kind !== "after") focusNode(uid);
  else void reveal(editor, uid).then(() => focusNode(uid));
}

export function hasRoomFor({ draft }: Editor, stages: number): boolean {
  const hasRoom = draft.current().stages.length + stages <= LIMITS.stages;
  if (!hasRoom) toast(`An App holds up to ${LIMITS.stages} stages. Move some into another App, and run it as a stage.`);
  return hasRoom;
}

function wiringOf(uid: string, placement: Placement): Gesture[] {
  switch (placement.kind) {
    case "loose":
      return [];
    case "after":
      return [follow(placement.outlet, uid)];
    case "between":
      return [insertStage(uid, placement.link)];
  }
}

/** To the right of its source, or of the selected stage; failing those, in the middle of the view. */
function spotFor(editor: Editor, placement: Placement): Position {
  const definition = editor.draft.current();
  const positionOf = (uid: string | undefined): Position | undefined =>
    uid === FORM_UID ? definition.form_position : graphOf(definition).byUid.get(uid ?? "")?.position;
  const rightOf = (uid: string | undefined): Position => {
    const source = positionOf(uid);
    return source ? { x: source.x + COLUMN_WIDTH, y: source.y } : cornerUnder(editor);
  };
  if (placement.kind === "after") return freeSpot(definition, rightOf(placement.outlet.node));
  if (placement.kind === "loose") {
    const { selected } = editor.store.getState();
    return freeSpot(definition, rightOf(definition.stages.length > 0 ? selectedNode(definition, selected) : FORM_UID));
  }
  // On a forward edge the insertion makes its own room.
  const wanted = rightOf(placement.link.outlet.node);
  const target = positionOf(placement.link.inlet.stage);
  return target && target.x > wanted.x - COLUMN_WIDTH ? { ...wanted, y: target.y } : freeSpot(definition, wanted);
}
