import type { NodeChangeset, OnNodeDrag } from "@xyflow/react";
import { useEffect, useMemo, useState } from "react";
import { flushSync } from "react-dom";
import { createStore, type StoreApi, useStore } from "zustand";
import type { Position } from "../../../shared/app/ids.ts";
import { clipOf, cornerOf } from "../../../shared/change/gestures/clipboard.ts";
import { insertStage, isLoose } from "../../../shared/change/gestures/insert-stage.ts";
import { inSteps } from "../../../shared/change/gestures/keep-starters.ts";
import { moveNodes } from "../../../shared/change/gestures/nodes.ts";
import type { Scene, SceneNode } from "../../canvas/scene.ts";
import { onEscape } from "../commands/keys.ts";
import type { Editor } from "../use-editor.ts";
import { thingsAt } from "../viewport.ts";
import { pasteClip } from "./selection-actions.ts";
import { type Snap, snap } from "./snap.ts";

/** In pixels of the screen. */
const SNAP_TOLERANCE = 6;

export interface Drag {
  /** The same set for as long as the drag lasts. */
  ids: ReadonlySet<string>;
  positions: ReadonlyMap<string, Position>;
  guides: Snap["guides"];
  /** Alt is held: the nodes stay, and copies of them land at `positions`. */
  copies: boolean;
}

export type DragStore = StoreApi<{ drag?: Drag }>;

interface DragHandlers {
  onMove(changes: NodeChangeset<SceneNode>): void;
  onNodeDrag: OnNodeDrag<SceneNode>;
  callOff(): void;
}

/**
 * While nodes are dragged only the view moves them, and only those who watch `drags` hear of each step. The draft hears
 * of it on the drop, as one step to undo.
 */
export function useNodeDrag(editor: Editor): Omit<DragHandlers, "callOff"> & { drags: DragStore } {
  const [drags] = useState<DragStore>(() => createStore(() => ({})));
  const { callOff, ...handlers } = useMemo(
    () => dragHandlers(editor, (drag) => drags.setState({ drag })),
    [editor, drags],
  );
  const isDragging = useStore(drags, ({ drag }) => drag !== undefined);
  useEffect(() => (isDragging ? onEscape(callOff) : undefined), [isDragging, callOff]);
  return { drags, ...handlers };
}

function dragHandlers(editor: Editor, show: (drag: Drag | undefined) => void): DragHandlers {
  const { draft, flow, store } = editor;
  let drag: Drag | undefined;
  /** As it was when the drag began. */
  let scene: Omit<Scene, "frames"> | undefined;
  let copies = false;
  /** React Flow goes on reporting a drag until the button is let go. */
  let isCalledOff = false;
  /** The pointer may be reported several times in a frame, and only the last is worth drawing. */
  let frame: number | undefined;

  function draw(): void {
    if (frame !== undefined) cancelAnimationFrame(frame);
    frame = undefined;
    // React Flow takes its nodes in an effect, which would otherwise run a frame after the pointer moved.
    flushSync(() => show(drag));
  }

  function dropCopies({ positions }: Drag): void {
    const clip = clipOf(moveNodes(positions)(draft.current()), new Set(positions.keys()));
    if (clip.stages.length + clip.notes.length > 0) pasteClip(editor, clip, cornerOf(clip));
  }

  function drop({ positions }: Drag): void {
    const [uid] = positions.keys();
    const link = flow.getEdge(store.getState().aimed ?? "")?.data.link;
    draft.edit(inSteps(moveNodes(positions), ...(link && uid ? [insertStage(uid, link)] : [])));
    store.setState({ aimed: undefined });
    if (uid && !store.getState().selected.has(uid)) editor.select([...positions.keys()]);
  }

  return {
    callOff(): void {
      isCalledOff = true;
      drag = undefined;
      scene = undefined;
      store.setState({ aimed: undefined });
      show(undefined);
    },
    onMove(changes): void {
      const moves = changes.getByType("position");
      if (moves.length === 0) return;
      const positions = new Map(moves.flatMap(({ id, position }) => (position ? [[id, position] as const] : [])));
      const isUnderWay = moves.some(({ dragging }) => dragging);
      if (isCalledOff) {
        isCalledOff = isUnderWay;
        return;
      }
      // A move that is no part of a drag came from the arrow keys.
      if (!isUnderWay && !drag) draft.edit(moveNodes(positions), { coalesce: `nudge ${[...positions.keys()]}` });
      if (!isUnderWay && drag) (copies ? dropCopies : drop)(drag);
      copies &&= isUnderWay;
      scene = isUnderWay ? (scene ?? { nodes: flow.getNodes(), edges: flow.getEdges() }) : undefined;
      drag = scene && { ...settled(editor, scene, positions), ids: drag?.ids ?? new Set(positions.keys()), copies };
      if (drag) frame ??= requestAnimationFrame(draw);
      else draw();
    },
    onNodeDrag(event, node, nodes): void {
      if (isCalledOff) return;
      copies = event.altKey;
      if (nodes.length > 1 || !("clientX" in event) || !isLoose(draft.current(), node.id)) return;
      store.setState({ aimed: copies ? undefined : thingsAt({ x: event.clientX, y: event.clientY }).edge });
    },
  };
}

/** Several nodes snap as one, by the first of them. */
function settled(
  { flow, store }: Editor,
  scene: Omit<Scene, "frames">,
  positions: ReadonlyMap<string, Position>,
): Pick<Drag, "positions" | "guides"> {
  const [first] = positions;
  if (!first || !store.getState().snaps) return { positions, guides: {} };
  const [id, from] = first;
  const { position: to, guides } = snap(
    { id, position: from },
    scene,
    new Set(positions.keys()),
    SNAP_TOLERANCE / flow.getZoom(),
  );
  const shifted = [...positions].map(
    ([uid, { x, y }]) => [uid, { x: x + to.x - from.x, y: y + to.y - from.y }] as const,
  );
  return { positions: new Map(shifted), guides };
}
