import { type NodeChangeset, SelectionMode } from "@xyflow/react";
import { type ReactNode, useCallback, useState } from "react";
import { Canvas } from "../canvas/canvas.tsx";
import { EditingPartsContext } from "../canvas/editing-parts.ts";
import type { Marks, SceneNode } from "../canvas/scene.ts";
import { useScene } from "../canvas/use-scene.ts";
import { CardSummary } from "./card-summary.tsx";
import { Carried, useLifted } from "./carried.tsx";
import { useDraft } from "./draft/draft-context.ts";
import { EdgeTools } from "./edge-tools.tsx";
import { useEditorState } from "./editor-store.ts";
import { useNodeDrag } from "./gestures/use-node-drag.ts";
import { useSelecting } from "./gestures/use-selecting.ts";
import { useWiring } from "./gestures/use-wiring.ts";
import { Minimap } from "./minimap.tsx";
import { NoteText } from "./note-text.tsx";
import { PendingEdge } from "./pending-edge.tsx";
import { Cursors } from "./presence/cursors.tsx";
import { useVisitors } from "./presence/use-visitors.ts";
import { useEditor } from "./use-editor.ts";
import { openingView } from "./viewport.ts";

const PARTS = { NoteText, CardSummary, EdgeTools };

/** The same elements each time, so that React passes over them. */
const OVERLAYS = (
  <>
    <PendingEdge />
    <Cursors />
  </>
);

/** As in Figma: dragging draws a selection, and the wheel, the middle button or Space pans. */
const POINTING = {
  selectionOnDrag: true,
  // A dragged node is selected on the drop. Opening its panel would hold up the drag, and narrow the canvas under it.
  selectNodesOnDrag: false,
  selectionMode: SelectionMode.Partial,
  multiSelectionKeyCode: ["Shift", "Meta", "Control"],
  panOnDrag: [1],
  panOnScroll: true,
  panOnScrollSpeed: 1,
  connectionRadius: 16,
  reconnectRadius: 14,
};

/** React Flow draws a dragged edge until the button is let go, even after Escape. */
const NO_LINE = { display: "none" };

const ARIA_LABELS = {
  "node.a11yDescription.default": "Press Enter to select it. Then the arrow keys move it, and C connects it.",
  "node.a11yDescription.keyboardDisabled": "Press Enter to select it. Then the arrow keys move it, and C connects it.",
  "edge.a11yDescription.default": "Press Enter to select it. Then A inserts a stage, and Delete removes it.",
};

/** The draft on the canvas, with the gestures that React Flow reports. */
export function EditorFlow({ run, pinned }: Pick<Marks, "run" | "pinned">): ReactNode {
  const editor = useEditor();
  const definition = useDraft((state) => state.layout);
  const problems = useDraft((state) => state.problems);
  const selected = useEditorState((state) => state.selected);
  const aimed = useEditorState((state) => state.aimed);
  const showsMinimap = useEditorState((state) => state.showsMinimap);
  const visitors = useVisitors();
  const { onSelect, ...selecting } = useSelecting(editor);
  const { wiring, handlers } = useWiring(editor);
  const { drags, onMove, onNodeDrag } = useNodeDrag(editor);
  const scene = useScene(definition, { problems, run, pinned, visitors, wiring, aimed }, selected);
  const [opening] = useState(() => openingView(definition, selected));

  const { nodes, edges } = useLifted(scene, drags);
  const onNodesChange = useCallback(
    (changes: NodeChangeset<SceneNode>) => {
      onSelect(changes.getByType("select"));
      onMove(changes);
    },
    [onSelect, onMove],
  );

  return (
    <EditingPartsContext value={PARTS}>
      <Canvas
        aria-label="Stages"
        ariaLabelConfig={ARIA_LABELS}
        nodes={nodes}
        edges={edges}
        onNodesChange={onNodesChange}
        onNodeDrag={onNodeDrag}
        connectionLineStyle={wiring ? undefined : NO_LINE}
        {...opening}
        {...POINTING}
        {...selecting}
        {...handlers}
      >
        <Carried drags={drags} {...scene} />
        {OVERLAYS}
        {showsMinimap && <Minimap drags={drags} />}
      </Canvas>
    </EditingPartsContext>
  );
}
