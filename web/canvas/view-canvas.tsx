import {
  getViewportForBounds,
  type NodeChangeset,
  Panel,
  ReactFlowProvider,
  useReactFlow,
  useViewportStore,
} from "@xyflow/react";
import { Maximize, Minus, Plus } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useMemo } from "react";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { graphOf } from "../../shared/app/graph.ts";
import { boxAround } from "../../shared/app/node-size.ts";
import { FORM_UID } from "../../shared/change/gestures/link.ts";
import type { RunView } from "../../shared/run/run-view.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { Canvas, MIN_ZOOM } from "./canvas.tsx";
import { boxesOf, Frames } from "./frames.tsx";
import type { Marks, Scene, SceneNode } from "./scene.ts";
import { type StarterProps, Starters, useStarterColumn } from "./starters.tsx";
import { useScene } from "./use-scene.ts";

export function RunCanvas({ view, ...props }: Omit<ViewCanvasProps, "label" | "marks"> & { view: RunView }): ReactNode {
  return <ViewCanvas label="Stages of the run" marks={{ run: view }} {...props} />;
}

export interface ViewCanvasProps {
  label: string;
  definition: AppDefinition;
  marks: Marks;
  /** A stage's id. */
  selected: string | null;
  onSelect: (stageId: string | null) => void;
  /** The viewer's triggers and schedules, where they may have any. */
  starting?: StarterProps;
}

/** One App, to look at and pick a stage from. */
export function ViewCanvas({ label, definition, marks, selected, onSelect, starting }: ViewCanvasProps): ReactNode {
  const { byId, byUid } = graphOf(definition);
  const uid = selected === null ? undefined : byId.get(selected)?.uid;
  const selection = useMemo(() => new Set(uid ? [uid] : []), [uid]);
  const { nodes, edges, frames } = useScene(definition, marks, selection);
  const hasForm = definition.input_schema.length > 0 || starting !== undefined;
  const { column, room } = useStarterColumn(nodes, starting?.starters.length ?? 0);
  const shown = useMemo(
    () => [...nodes.filter(({ id }) => hasForm || id !== FORM_UID), ...room],
    [nodes, hasForm, room],
  );

  return (
    <SceneCanvas
      label={label}
      nodes={shown}
      edges={edges}
      frames={frames}
      onSelect={(picked) => onSelect(byUid.get(picked ?? "")?.id ?? null)}
    >
      {starting && <Starters {...starting} column={column} form={definition.form_position} />}
    </SceneCanvas>
  );
}

const FIT = { padding: "18px", maxZoom: 1 } as const;
/** The button that adds a trigger lies outside the form. */
const FIT_WITH_STARTERS = { ...FIT, padding: "40px" } as const;

const ARIA_LABELS = {
  "node.a11yDescription.default": "Press Enter to see its details.",
  "node.a11yDescription.keyboardDisabled": "Press Enter to see its details.",
};

interface SceneCanvasProps extends Scene {
  label: string;
  /** With a node's uid. */
  onSelect: (uid: string | undefined) => void;
  children?: ReactNode;
}

/** A scene to look at and pick a node from. It fills its parent, and leaves the wheel to the page. */
export function SceneCanvas({ label, nodes, edges, frames, onSelect, children }: SceneCanvasProps): ReactNode {
  const fit = children ? FIT_WITH_STARTERS : FIT;

  function handleNodesChange(changes: NodeChangeset<SceneNode>): void {
    const selections = changes.getByType("select");
    const chosen = selections.find((change) => change.selected);
    if (selections.length > 0) onSelect(chosen?.id);
  }

  return (
    <ReactFlowProvider>
      <Canvas
        nodes={nodes}
        edges={edges}
        aria-label={label}
        ariaLabelConfig={ARIA_LABELS}
        onNodesChange={handleNodesChange}
        nodesDraggable={false}
        nodesConnectable={false}
        edgesFocusable={false}
        multiSelectionKeyCode={null}
        panActivationKeyCode={null}
        zoomOnScroll={false}
        preventScrolling={false}
        fitView={frames.length === 0}
        fitViewOptions={fit}
      >
        {frames.length > 0 && <Frames nodes={nodes} frames={frames} onPick={({ owner }) => onSelect(owner)} />}
        {children}
        <ZoomControls nodes={nodes} frames={frames} options={fit} />
      </Canvas>
    </ReactFlowProvider>
  );
}

interface ZoomControlsProps extends Pick<Scene, "nodes" | "frames"> {
  options: typeof FIT | typeof FIT_WITH_STARTERS;
}

function ZoomControls({ options, ...scene }: ZoomControlsProps): ReactNode {
  const { zoomIn, zoomOut, fitView, setViewport } = useReactFlow();
  const width = useViewportStore((viewport) => viewport.width);
  const height = useViewportStore((viewport) => viewport.height);

  /** React Flow knows only of the nodes, and would cut off the frames around them. */
  function fit(): void {
    if (scene.frames.length === 0) return void fitView(options);
    const bounds = boxAround([...boxesOf(scene).values()]);
    void setViewport(getViewportForBounds(bounds, width, height, MIN_ZOOM, options.maxZoom, options.padding));
  }
  const refit = useEffectEvent(fit);
  const room = scene.nodes.find(({ type }) => type === "room");
  useEffect(() => {
    if (room && width > 0) refit();
  }, [room, width]);
  // The canvas shrinks when a review or a panel opens beside it.
  useEffect(() => {
    if (width > 0 && height > 0) refit();
  }, [width, height]);
  return (
    <Panel position="top-right" className="m-2! flex rounded-md border bg-raised">
      <IconButton size="sm" icon={Minus} label="Zoom out" onClick={() => zoomOut()} />
      <IconButton size="sm" icon={Plus} label="Zoom in" onClick={() => zoomIn()} />
      <IconButton size="sm" icon={Maximize} label="Zoom to fit" onClick={fit} />
    </Panel>
  );
}
