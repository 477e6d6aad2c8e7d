import { getBezierPath, type NodeChangeset, Position, SelectionMode, ViewportPortal } from "@xyflow/react";
import { Plus, X } from "lucide-react";
import {
  type KeyboardEvent,
  type ReactNode,
  useCallback,
  useEffect,
  useEffectEvent,
  useMemo,
  useRef,
  useState,
} from "react";
import { useStore } from "zustand";
import { graphOf } from "../../shared/app/graph.ts";
import type { Box } from "../../shared/app/node-size.ts";
import { disconnect } from "../../shared/change/gestures/disconnect.ts";
import { FORM_UID, type Link } from "../../shared/change/gestures/link.ts";
import { writeNote } from "../../shared/change/gestures/nodes.ts";
import { childAppOf } from "../../shared/kinds/registry.ts";
import { storeToolOf } from "../../shared/kinds/tool/store/store-tools.ts";
import { Canvas } from "../canvas/canvas.tsx";
import { EditingPartsContext } from "../canvas/canvas-context.ts";
import { summarizeStage } from "../canvas/draw-cards.ts";
import { isFrameError } from "../canvas/draw-frames.ts";
import { Frames } from "../canvas/frames.tsx";
import type { Marks, Scene, SceneFrame, SceneNode } from "../canvas/scene.ts";
import { type Starter, Starters, useStarterColumn } from "../canvas/starters.tsx";
import { useScene } from "../canvas/use-scene.ts";
import { useAdditions, useStarters } from "../triggers/starters.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { Carried, originalOf, useLifted } from "./carried.tsx";
import { useDraft, useSetPresence } from "./draft/draft-context.ts";
import { useTextBox } from "./draft/use-typing.ts";
import { useEditorState } from "./editor-store.ts";
import { loadGestures } from "./gestures/on-demand.ts";
import { type DragStore, useNodeDrag } from "./gestures/use-node-drag.ts";
import { useSelecting } from "./gestures/use-selecting.ts";
import { useWiring } from "./gestures/use-wiring.ts";
import { Minimap } from "./minimap.tsx";
import { Cursors, useVisitors } from "./presence.tsx";
import { fixLabel } from "./problems/problem-message.tsx";
import { selectedStarter } from "./selection.ts";
import { useEditor } from "./use-editor.ts";
import { openingView, outletPoint } from "./viewport.ts";

const PARTS = { NoteText, CardSummary, EdgeTools, FrameProblem };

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
  const starters = useStarters(useEditorState(selectedStarter));
  const { column, room } = useStarterColumn(scene.nodes, starters.length);
  const [opening] = useState(() => openingView(definition, selected, column));
  useViewOfFirstStarters(column);

  const { nodes: lifted, edges } = useLifted(scene, drags);
  const nodes = useMemo(() => (room.length > 0 ? [...lifted, ...room] : lifted), [lifted, room]);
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
        {scene.frames.length > 0 && <DraggedFrames drags={drags} {...scene} />}
        <DraggedStarters drags={drags} starters={starters} column={column} />
        <Carried drags={drags} {...scene} />
        {OVERLAYS}
        {showsMinimap && <Minimap drags={drags} />}
      </Canvas>
    </EditingPartsContext>
  );
}

/** The view opens without starters that arrive after the draft, and has no room for the first that is added. */
function useViewOfFirstStarters(column: Box | undefined): void {
  const { draft, flow, store } = useEditor();
  const hasColumn = column !== undefined;
  const hadColumn = useRef(hasColumn);
  const open = useEffectEvent(() => {
    const { fitViewOptions, defaultViewport } = openingView(draft.current(), store.getState().selected, column);
    void (defaultViewport ? flow.setViewport(defaultViewport) : flow.fitView(fitViewOptions));
  });
  useEffect(() => {
    if (hasColumn && !hadColumn.current) requestAnimationFrame(() => open());
    hadColumn.current = hasColumn;
  }, [hasColumn]);
}

interface DraggedStartersProps {
  drags: DragStore;
  starters: Starter[];
  column: Box | undefined;
}

function DraggedStarters({ drags, starters, column }: DraggedStartersProps): ReactNode {
  const { select } = useEditor();
  const form = useDraft(({ layout }) => layout.form_position);
  const at = useStore(drags, ({ drag }) => (drag?.copies ? undefined : drag?.positions.get(FORM_UID))) ?? form;
  return (
    <Starters
      starters={starters}
      selected={useEditorState(selectedStarter)}
      onPick={(key) => select([key])}
      additions={useAdditions((id) => select([`trigger:${id}`]))}
      column={column && { ...column, x: column.x + at.x - form.x, y: column.y + at.y - form.y }}
      form={at}
    />
  );
}

function DraggedFrames({ drags, nodes, frames }: Scene & { drags: DragStore }): ReactNode {
  const { select } = useEditor();
  const positions = useStore(drags, ({ drag }) => (drag?.copies ? undefined : drag?.positions));
  const pick = useCallback(({ id }: SceneFrame) => select([id]), [select]);
  return <Frames nodes={nodes} frames={frames} positions={positions} onPick={pick} />;
}

function FrameProblem({ frame }: { frame: SceneFrame }): ReactNode {
  const { draft } = useEditor();
  const problem = useDraft(({ problems }) => problems.find((each) => isFrameError(each, frame)));
  if (!problem) return null;
  const { message, fix } = problem;
  return (
    <p className="pointer-events-auto -mt-0.5 flex max-w-full gap-1.5 pl-6">
      <span title={message} className="truncate">
        {message.replaceAll("`", "")}
      </span>
      {fix && (
        <button
          type="button"
          className="link shrink-0"
          onClick={async () => draft.edit((await loadGestures()).applyFix(fix))}
        >
          {fixLabel(fix)}
        </button>
      )}
    </p>
  );
}

/** Follows a stage's text as it is typed. Through the scene, each keystroke would have React Flow go over every node. */
function CardSummary({ nodeId, children }: { nodeId: string; children: string }): ReactNode {
  const stage = useDraft(({ content }) => graphOf(content).byUid.get(originalOf(nodeId)));
  return stage && !childAppOf(stage) && !storeToolOf(stage) ? summarizeStage(stage) : children;
}

function EdgeTools({ link }: { link: Link }): ReactNode {
  const { draft, store } = useEditor();
  return (
    <div className="floating pointer-events-auto flex rounded-md">
      <IconButton
        size="sm"
        icon={Plus}
        label="Insert a stage"
        onClick={({ currentTarget }) => {
          const { left: x, top: y } = currentTarget.getBoundingClientRect();
          store.setState({ overlay: { kind: "add", placement: { kind: "between", link }, at: { x, y } } });
        }}
      />
      <IconButton size="sm" icon={X} label="Delete the edge" onClick={() => draft.edit(disconnect(link))} />
    </div>
  );
}

/** An edge that was let go on the empty canvas stays there while its stage is chosen. */
function PendingEdge(): ReactNode {
  const editor = useEditor();
  const overlay = useEditorState((state) => state.overlay);
  if (overlay?.kind !== "add" || overlay.placement.kind !== "after" || !overlay.at) return null;
  const source = outletPoint(editor, overlay.placement.outlet);
  if (!source) return null;
  const target = editor.flow.screenToFlowPosition(overlay.at);
  const [path] = getBezierPath({
    sourceX: source.x,
    sourceY: source.y,
    sourcePosition: Position.Right,
    targetX: target.x,
    targetY: target.y,
    targetPosition: Position.Left,
  });
  return (
    <ViewportPortal>
      <svg aria-hidden className="pointer-events-none absolute top-0 left-0 size-px overflow-visible">
        <path d={path} className="fill-none stroke-2 stroke-agent" />
      </svg>
    </ViewportPortal>
  );
}

function NoteText({ uid, children }: { uid: string; children: string }): ReactNode {
  const isWritten = useEditorState(({ selected, focus }) => selected.has(uid) && focus.key === "text");
  if (isWritten) return <NoteBox uid={uid} />;
  return children || <span className="text-warning">Double-click to write a note.</span>;
}

function NoteBox({ uid }: { uid: string }): ReactNode {
  const { draft, select } = useEditor();
  const setPresence = useSetPresence();
  // Straight from the draft: the node's own record arrives a moment later, which would move the caret.
  const text = useDraft(({ definition }) => definition.notes.find((note) => note.uid === uid)?.text ?? "");
  const box = useRef<HTMLTextAreaElement>(null);
  const typing = useTextBox(box, text, (next) => draft.edit(writeNote(uid, next), { coalesce: `note ${uid}` }));

  useEffect(() => {
    box.current?.focus();
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length);
    setPresence({ typing: { uid, key: "text" } });
    return () => setPresence({ typing: null });
  }, [uid, setPresence]);

  function finishOnEscape({ key, nativeEvent, currentTarget }: KeyboardEvent): void {
    if (key !== "Escape" || nativeEvent.isComposing) return;
    currentTarget.closest<HTMLElement>(".react-flow__node")?.focus();
    select([uid]);
  }

  // The hidden copy of the text gives the box its height.
  return (
    <div className="relative min-h-10">
      <p className="invisible">{text} </p>
      <textarea
        ref={box}
        aria-label="Note"
        placeholder="Write a note"
        {...typing}
        onKeyDown={finishOnEscape}
        className="nodrag absolute inset-0 size-full resize-none overflow-hidden outline-none placeholder:text-warning"
      />
    </div>
  );
}
