import { newUid, type Position } from "../../../shared/app/ids.ts";
import { type Clip, clipOf, cornerOf, paste, withNewUids } from "../../../shared/change/gestures/clipboard.ts";
import { disconnect } from "../../../shared/change/gestures/disconnect.ts";
import { type Drawn, drawEdge, goesBack } from "../../../shared/change/gestures/draw-edge.ts";
import { setGroup, setLoop } from "../../../shared/change/gestures/flow.ts";
import { inSteps } from "../../../shared/change/gestures/keep-starters.ts";
import { addNote, removeNodes } from "../../../shared/change/gestures/nodes.ts";
import { sceneFrameId } from "../../canvas/draw-frames.ts";
import { selectedFrame } from "../selection.ts";
import type { Editor } from "../use-editor.ts";
import { cornerUnder, focusNode, reveal } from "../viewport.ts";
import { hasRoomFor } from "./place-stage.ts";

/** How far a copy lies from whatever it would otherwise hide exactly. */
const STAGGER = 30;

/** The selected stages and notes, if there are any. The form cannot be copied or deleted. */
export function selectedClip({ draft, store }: Editor): Clip | undefined {
  const clip = clipOf(draft.current(), store.getState().selected);
  return clip.stages.length + clip.notes.length > 0 ? clip : undefined;
}

/** A new loop is selected, since its settings are what is wanted next. */
export function drawLink({ draft, select }: Editor, link: Drawn): void {
  const isLoop = goesBack(draft.current(), link);
  draft.edit(drawEdge(link));
  if (isLoop) select([sceneFrameId("loop", link.outlet.node)]);
}

export function deleteSelected({ draft, store, flow }: Editor): void {
  const { selected } = store.getState();
  const frame = selectedFrame(draft.current(), selected);
  if (frame) {
    draft.edit((frame.kind === "loop" ? setLoop : setGroup)(frame.owner.uid, undefined));
    focusNode(frame.owner.uid);
    return;
  }
  // Drawing a box selects the edges of its nodes too. Those are for `removeNodes`, which may join them.
  const edges = flow
    .getEdges()
    .filter((edge) => selected.has(edge.id) && !selected.has(edge.source) && !selected.has(edge.target));
  draft.edit(inSteps(...edges.map(({ data }) => disconnect(data.link)), removeNodes(selected)));
}

export function duplicateSelected(editor: Editor): void {
  const clip = selectedClip(editor);
  if (clip) pasteClip(editor, clip, cornerOf(clip));
}

/** With no `corner`, under the pointer or in the middle of the view. The copies become the selection. */
export function pasteClip(
  editor: Editor,
  clip: Clip,
  corner = cornerUnder(editor, editor.store.getState().pointer),
): void {
  if (!hasRoomFor(editor, clip.stages.length)) return;
  const copy = withNewUids(clip);
  const uids = [...copy.stages, ...copy.notes].map(({ uid }) => uid);
  editor.draft.edit(paste(copy, staggered(editor, clip, corner)));
  editor.select(uids);
  const [first] = uids;
  if (first) void reveal(editor, first).then(() => focusNode(first));
}

export function placeNote(editor: Editor): void {
  const uid = newUid();
  editor.draft.edit(addNote(uid, cornerUnder(editor, editor.store.getState().pointer)));
  editor.select([uid], { key: "text" });
}

function staggered({ draft }: Editor, clip: Clip, wanted: Position): Position {
  const { stages, notes } = draft.current();
  const taken = new Set([...stages, ...notes].map(({ position: { x, y } }) => `${x} ${y}`));
  const origin = cornerOf(clip);
  const hides = (corner: Position): boolean =>
    [...clip.stages, ...clip.notes].some(({ position: { x, y } }) =>
      taken.has(`${x - origin.x + corner.x} ${y - origin.y + corner.y}`),
    );
  let corner = wanted;
  while (hides(corner)) corner = { x: corner.x + STAGGER, y: corner.y + STAGGER };
  return corner;
}
