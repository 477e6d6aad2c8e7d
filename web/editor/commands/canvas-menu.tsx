import { Play } from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { graphOf } from "../../../shared/app/graph.ts";
import { ContextMenu, type MenuItem } from "../../ui/menu.tsx";
import { type Trials, useTrials } from "../trial/trial-context.ts";
import { type Editor, useEditor } from "../use-editor.ts";
import { type Command, nextStagePlacement, offer, soleNode } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import { keyScopeOf } from "./keys.ts";

/** The context menu of whatever was clicked in `children`: nodes, an edge, or the empty canvas. */
export function CanvasMenu({ children }: { children: ReactNode }): ReactNode {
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
    const clicked = event.target.closest(".react-flow__node, .react-flow__edge, .react-flow__nodesselection");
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
  const { add, connect, rename, cut, copy, duplicate } = COMMANDS;
  const { kind } = nextStagePlacement(editor);
  const isNote = editor.flow.getNode(soleNode(editor) ?? "")?.type === "note";
  const adding = { ...add, label: kind === "between" ? "Insert a stage…" : "Add a connected stage…" };
  const groups: Command[][] = [
    [...(kind === "loose" ? [] : [adding]), connect, isNote ? { ...rename, label: "Write" } : rename],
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
