import type { Viewport } from "@xyflow/react";
import { useEffect, useLayoutEffect, useRef } from "react";
import { selectedNode } from "../../selected-node.ts";
import { useEditor } from "../../use-editor.ts";
import { fitAll, isLarge, reveal } from "../../viewport.ts";

/**
 * Brings the stages out from under the drawer as it opens, and keeps them in the middle when its height changes. If the
 * view stays as it was fitted, they get the room back when it closes.
 */
export function useKeepInView(isTall: boolean): void {
  const editor = useEditor();
  useEffect(() => {
    let fitted: Viewport | undefined;
    const cancel = onceResized(async () => {
      const draft = editor.draft.current();
      const selected = selectedNode(draft, editor.store.getState().selected);
      if (!isLarge(draft)) {
        await fitAll(editor);
        fitted = editor.flow.getViewport();
      } else if (selected) await reveal(editor, selected);
    });
    return () => {
      cancel();
      const { x, zoom } = editor.flow.getViewport();
      if (fitted?.x === x && fitted.zoom === zoom) onceResized(() => fitAll(editor));
    };
  }, [editor]);

  const canvasHeight = useRef<number>(undefined);
  useLayoutEffect(() => {
    const { height } = editor.frame();
    const growth = height - (canvasHeight.current ?? height);
    canvasHeight.current = height;
    if (growth === 0) return;
    const viewport = editor.flow.getViewport();
    void editor.flow.setViewport({ ...viewport, y: viewport.y + growth / 2 });
  }, [editor, isTall]);
}

/** React Flow learns the canvas's new size only after the next frame's callbacks have run. Returns what calls it off. */
function onceResized(task: () => Promise<void>): () => void {
  let frame = requestAnimationFrame(() => {
    frame = requestAnimationFrame(() => void task());
  });
  return () => cancelAnimationFrame(frame);
}
