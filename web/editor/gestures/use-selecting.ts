import type { ReactFlowProps, SelectionChange } from "@xyflow/react";
import { useMemo } from "react";
import type { SceneEdge, SceneNode } from "../../canvas/scene.ts";
import type { Editor } from "../use-editor.ts";

interface Selecting
  extends Pick<ReactFlowProps<SceneNode, SceneEdge>, "onEdgesChange" | "onNodeClick" | "onPaneClick"> {
  onSelect(changes: SelectionChange[]): void;
}

/** Clicks, Shift+clicks and drawn boxes, as React Flow reports them. */
export function useSelecting({ store, flow, select }: Editor): Selecting {
  return useMemo(() => {
    function onSelect(changes: SelectionChange[]): void {
      if (changes.length === 0) return;
      const selected = new Set([...store.getState().selected].filter((id) => flow.getNode(id) ?? flow.getEdge(id)));
      for (const change of changes) {
        if (change.selected) selected.add(change.id);
        else selected.delete(change.id);
      }
      select(selected);
    }
    return {
      onSelect,
      // React Flow does not know of a selected loop or group.
      onPaneClick: () => select([]),
      onEdgesChange: (changes) => onSelect(changes.getByType("select")),
      // React Flow leaves several nodes selected when one of them is clicked.
      onNodeClick({ shiftKey, ctrlKey, metaKey }, { id }): void {
        if (!shiftKey && !ctrlKey && !metaKey && store.getState().selected.size > 1) select([id]);
      },
    };
  }, [store, flow, select]);
}
