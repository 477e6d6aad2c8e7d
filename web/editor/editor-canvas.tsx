import { useQuery } from "@tanstack/react-query";
import { lazyRouteComponent } from "@tanstack/react-router";
import { useViewportStore } from "@xyflow/react";
import { Play, Workflow } from "lucide-react";
import { type MouseEvent, type ReactNode, Suspense, useEffect, useState } from "react";
import { graphOf } from "../../shared/app/graph.ts";
import { useApp } from "../api/app.ts";
import { useTRPC } from "../api/trpc.ts";
import type { Marks } from "../canvas/scene.ts";
import { lookOf } from "../kinds/registry.ts";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { ContextMenu, Menu, type MenuItem } from "../ui/menu.tsx";
import { type Command, nextStagePlacement, offer, soleNode } from "./commands/command.ts";
import { COMMANDS } from "./commands/commands.ts";
import { keyScopeOf } from "./commands/keys.ts";
import { useShortcuts } from "./commands/shortcuts.tsx";
import { useDraft } from "./draft/draft-context.ts";
import { EditorFlow } from "./editor-flow.tsx";
import { useEditorState } from "./editor-store.ts";
import { placeStage } from "./gestures/place-stage.ts";
import { useClipboard } from "./gestures/use-clipboard.ts";
import { Palette } from "./palette.tsx";
import { useSharePresence } from "./presence.tsx";
import { ProblemsCard } from "./problems/problems-card.tsx";
import { useSelect } from "./selection.ts";
import { type Trials, useTrials } from "./trial/trial-context.ts";
import { type Editor, useEditor } from "./use-editor.ts";

const EditorOverlay = lazyRouteComponent(() => import("./commands/editor-overlay.tsx"), "EditorOverlay");

/** The pickers are fetched at the first sign of a person, so that one is there before they type into it. */
function Overlay(): ReactNode {
  const isOpen = useEditorState((state) => Boolean(state.overlay));
  useEffect(() => {
    const leaving = new AbortController();
    for (const sign of ["pointermove", "pointerdown", "keydown"])
      addEventListener(sign, () => void EditorOverlay.preload?.(), { once: true, signal: leaving.signal });
    return () => leaving.abort();
  }, []);
  return <Suspense>{isOpen && <EditorOverlay />}</Suspense>;
}

const GrantCard = lazyRouteComponent(() => import("./problems/grant-card.tsx"), "GrantCard");

function Grants(): ReactNode {
  const entries = useQuery(useTRPC().sharedConnects.ofApp.queryOptions({ app_id: useApp().id })).data;
  const granted = entries?.filter(({ grant }) => grant?.for_runs && !grant.revoked) ?? [];
  return <Suspense>{granted.length > 0 && <GrantCard entries={granted} />}</Suspense>;
}

/** The draft's canvas and the tools that float over it. A test run shows on it through `run` and `pinned`. */
export function EditorCanvas({ run, pinned }: Pick<Marks, "run" | "pinned">): ReactNode {
  const editor = useEditor();
  const { store } = editor;
  useShortcuts(editor);
  useClipboard(editor);
  useSharePresence(editor);

  function onDoubleClick({ target, clientX: x, clientY: y }: MouseEvent): void {
    if (!(target instanceof Element) || keyScopeOf(target) !== "canvas") return;
    if (target.closest(".react-flow__node")) COMMANDS.rename.run(editor);
    if (target.matches(".react-flow__pane")) {
      store.setState({ overlay: { kind: "add", placement: { kind: "loose" }, at: { x, y } } });
    }
  }

  return (
    <section aria-label="Canvas" data-canvas-keys className="relative isolate min-h-60 min-w-0 flex-1 overflow-hidden">
      <CanvasMenu>
        <div
          tabIndex={-1}
          className="size-full outline-none"
          onDoubleClickCapture={onDoubleClick}
          onPointerDownCapture={({ target, currentTarget }) => takeFocus(target, currentTarget)}
          onPointerMove={({ clientX: x, clientY: y }) => store.setState({ pointer: { x, y } })}
          onPointerLeave={() => store.setState({ pointer: undefined })}
        >
          <EditorFlow run={run} pinned={pinned} />
        </div>
      </CanvasMenu>
      <div className="pointer-events-none absolute inset-0 flex flex-col justify-between px-3.5 pt-3 pb-3.5">
        <FirstStage />
        <Palette />
        <div data-canvas-tools className="flex flex-wrap-reverse items-start gap-3">
          <Toolbar />
          <Grants />
          <ProblemsCard />
        </div>
      </div>
      <Overlay />
    </section>
  );
}

/** Without this a text box of the side panel, or text selected there, would keep the keys after a press on the canvas. */
function takeFocus(target: EventTarget, canvas: HTMLElement): void {
  if (keyScopeOf(target) !== "canvas") return;
  getSelection()?.removeAllRanges();
  canvas.focus({ preventScroll: true });
}

function Toolbar(): ReactNode {
  const canUndo = useDraft((state) => state.canUndo);
  const canRedo = useDraft((state) => state.canRedo);
  return (
    <fieldset aria-label="Canvas tools" className="floating pointer-events-auto flex shrink-0 items-center p-0.75">
      <CommandButton command={COMMANDS.undo} disabled={!canUndo} />
      <CommandButton command={COMMANDS.redo} disabled={!canRedo} />
      <CommandButton command={COMMANDS.zoomOut} />
      <ViewMenu />
      <CommandButton command={COMMANDS.zoomIn} />
      <CommandButton command={COMMANDS.fit} />
      <CommandButton command={COMMANDS.tidy} />
      <CommandButton command={COMMANDS.note} />
      <CommandButton command={COMMANDS.shortcuts} />
    </fieldset>
  );
}

function CommandButton({ command, disabled }: { command: Command; disabled?: boolean }): ReactNode {
  const { label, icon, shortcut, onSelect } = offer(command, useEditor());
  return <IconButton icon={icon} label={label} shortcut={shortcut} disabled={disabled} onClick={onSelect} />;
}

function ViewMenu(): ReactNode {
  const editor = useEditor();
  const percent = useViewportStore(({ transform }) => `${Math.round(transform[2] * 100)}%`);
  const snaps = useEditorState((state) => state.snaps);
  const showsMinimap = useEditorState((state) => state.showsMinimap);
  return (
    <Menu
      side="top"
      align="center"
      trigger={
        <button
          type="button"
          aria-label={`View, at ${percent}`}
          className="h-7.5 w-12 rounded-md text-muted tabular-nums hover:bg-fill hover:text-ink"
        >
          {percent}
        </button>
      }
      items={[
        offer(COMMANDS.actualSize, editor),
        offer(COMMANDS.fit, editor),
        "separator",
        { ...offer(COMMANDS.snap, editor), checked: snaps },
        { ...offer(COMMANDS.minimap, editor), checked: showsMinimap },
        "separator",
        offer(COMMANDS.commands, editor),
      ]}
    />
  );
}

/** What a canvas with no stages says. Drops go through it. */
function FirstStage(): ReactNode {
  const editor = useEditor();
  const select = useSelect();
  const isEmpty = useDraft(({ definition }) => definition.stages.length === 0);
  if (!isEmpty) return null;
  return (
    <div className="absolute inset-0 flex [&_button]:pointer-events-auto">
      <EmptyState
        icon={Workflow}
        tone="accent"
        title="Start with a stage"
        action={
          <>
            <Button
              variant="primary"
              icon={lookOf("agent").icon}
              onClick={() => placeStage(editor, { type: "agent" }, { kind: "loose" })}
            >
              Add a first stage
            </Button>
            <Button icon={lookOf("form").icon} onClick={() => select({ kind: "form" })}>
              Design the form
            </Button>
          </>
        }
      >
        Drag one down from the palette. Then drag from the dot beside what it produces to add the next.
      </EmptyState>
    </div>
  );
}

/** The context menu of whatever was clicked in `children`: nodes, an edge, or the empty canvas. */
function CanvasMenu({ children }: { children: ReactNode }): ReactNode {
  const editor = useEditor();
  const trials = useTrials();
  const [items, setItems] = useState<MenuItem[]>([]);

  function prepare(event: MouseEvent): void {
    if (!(event.target instanceof Element)) return;
    // A note that is being written keeps the browser's own menu.
    if (keyScopeOf(event.target) === "text") {
      event.stopPropagation();
      return;
    }
    const clicked = event.target.closest(
      ".react-flow__node, .react-flow__edge, .react-flow__nodesselection, .canvas-frame",
    );
    const id = clicked?.getAttribute("data-id");
    if (!clicked) editor.select([]);
    else if (id && !editor.store.getState().selected.has(id)) editor.select([id]);
    setItems(clicked ? selectionItems(editor, trials) : emptyItems(editor, event));
  }

  return (
    <ContextMenu items={items}>
      <div className="absolute inset-0" onContextMenuCapture={prepare}>
        {children}
      </div>
    </ContextMenu>
  );
}

function selectionItems(editor: Editor, trials: Trials): MenuItem[] {
  const { add, connect, repeat, rename, cut, copy, duplicate } = COMMANDS;
  const { kind } = nextStagePlacement(editor);
  const isNote = editor.flow.getNode(soleNode(editor) ?? "")?.type === "note";
  const adding = { ...add, label: kind === "between" ? "Insert a stage…" : "Add a connected stage…" };
  const groups: Command[][] = [
    [...(kind === "loose" ? [] : [adding]), connect, repeat, isNote ? { ...rename, label: "Write" } : rename],
    [cut, copy, duplicate],
    [COMMANDS.delete],
  ];
  return separated([
    testItems(editor, trials),
    ...groups.map((group) => group.map((command) => offer(command, editor)).filter(({ disabled }) => !disabled)),
  ]);
}

function testItems(editor: Editor, { start, starting, forReal }: Trials): MenuItem[] {
  const stage = graphOf(editor.draft.current()).byUid.get(soleNode(editor) ?? "");
  if (!stage) return [];
  const label = forReal ? "Test stage for real" : "Test stage";
  const onSelect = (): void => start({ kind: "stage", uid: stage.uid });
  return [{ label, icon: Play, disabled: starting !== undefined, onSelect }];
}

function emptyItems(editor: Editor, { clientX: x, clientY: y }: MouseEvent): MenuItem[] {
  const { add, note, paste, selectAll, tidy, fit, snap, minimap } = COMMANDS;
  const { snaps, showsMinimap } = editor.store.getState();
  // By the time an item is chosen, the pointer has left the canvas for the menu.
  const here = (command: Command): MenuItem => ({
    ...offer(command, editor),
    onSelect(): void {
      editor.store.setState({ pointer: { x, y } });
      command.run(editor);
    },
  });
  const addHere = (): void =>
    editor.store.setState({ overlay: { kind: "add", placement: { kind: "loose" }, at: { x, y } } });
  return separated([
    [{ ...offer(add, editor), onSelect: addHere }, here(note), here(paste)],
    [selectAll, tidy, fit].map((command) => offer(command, editor)),
    [
      { ...offer(snap, editor), checked: snaps },
      { ...offer(minimap, editor), checked: showsMinimap },
    ],
  ]);
}

function separated(groups: MenuItem[][]): MenuItem[] {
  return groups
    .filter((group) => group.length > 0)
    .flatMap((group, index) => (index > 0 ? ["separator" as const, ...group] : group));
}
