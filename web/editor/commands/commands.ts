import {
  BoxSelect,
  Cable,
  ClipboardPaste,
  Command as CommandIcon,
  Copy,
  CopyPlus,
  Keyboard,
  Magnet,
  Map as MapIcon,
  Maximize,
  Minus,
  Pencil,
  Plus,
  Redo2,
  RotateCcw,
  Scan,
  Scissors,
  SquareDashed,
  StickyNote,
  Trash2,
  Undo2,
  WandSparkles,
} from "lucide-react";
import { graphOf } from "../../../shared/app/graph.ts";
import { FORM_UID } from "../../../shared/change/gestures/link.ts";
import { loadGestures } from "../gestures/on-demand.ts";
import { deleteSelected, duplicateSelected, placeNote, selectedClip } from "../gestures/selection-actions.ts";
import { copyFromMenu, pasteFromMenu } from "../gestures/use-clipboard.ts";
import { nodeUidsOf, selectedFrame } from "../selection.ts";
import type { Editor } from "../use-editor.ts";
import { fitAll, glide } from "../viewport.ts";
import type { Command } from "./command.ts";
import { nextStagePlacement, selectedLink, soleNode } from "./command.ts";

const BUILD_COMMANDS = {
  add: {
    label: "Add a stage…",
    icon: Plus,
    keys: [{ key: "a" }],
    run: (editor) => editor.store.setState({ overlay: { kind: "add", placement: nextStagePlacement(editor) } }),
  },
  connect: {
    label: "Connect to…",
    icon: Cable,
    keys: [{ key: "c" }],
    isAvailable: (editor) => editor.flow.getNode(soleNode(editor) ?? "")?.type === "card",
    run: (editor) => editor.store.setState({ overlay: { kind: "connect", node: soleNode(editor) ?? FORM_UID } }),
  },
  rename: {
    label: "Rename",
    icon: Pencil,
    keys: [{ key: "F2" }],
    isAvailable: (editor) => (soleNode(editor) ?? FORM_UID) !== FORM_UID,
    run(editor): void {
      const isStage = graphOf(editor.draft.current()).byUid.has(soleNode(editor) ?? "");
      editor.store.setState({ focus: { key: isStage ? "name" : "text" } });
    },
  },
  repeat: {
    label: "Repeat…",
    icon: RotateCcw,
    keys: [{ key: "r" }],
    isAvailable: (editor) => graphOf(editor.draft.current()).byUid.has(soleNode(editor) ?? ""),
    run: (editor) => editor.store.setState({ focus: { key: "repeat" } }),
  },
  note: { label: "Add a note", icon: StickyNote, keys: [{ key: "n" }], run: placeNote },
  tidy: {
    label: "Tidy up",
    icon: WandSparkles,
    keys: [{ key: "t", shift: true }],
    async run(editor): Promise<void> {
      editor.draft.edit((await loadGestures()).layOut);
      // React Flow has the new positions by the next frame.
      requestAnimationFrame(() => fitAll(editor));
    },
  },
} satisfies Record<string, Command>;

const hasClip = (editor: Editor): boolean => selectedClip(editor) !== undefined;

export const EDIT_COMMANDS = {
  undo: { label: "Undo", icon: Undo2, keys: [{ key: "z", mod: true }], run: ({ draft }) => draft.undo() },
  redo: {
    label: "Redo",
    icon: Redo2,
    keys: [
      { key: "z", mod: true, shift: true },
      { key: "y", mod: true },
    ],
    run: ({ draft }) => draft.redo(),
  },
  cut: {
    label: "Cut",
    icon: Scissors,
    keys: [{ key: "x", mod: true }],
    isNative: true,
    isAvailable: hasClip,
    run: (editor) => copyFromMenu(editor, "cut"),
  },
  copy: {
    label: "Copy",
    icon: Copy,
    keys: [{ key: "c", mod: true }],
    isNative: true,
    isAvailable: hasClip,
    run: (editor) => copyFromMenu(editor, "copy"),
  },
  paste: { label: "Paste", icon: ClipboardPaste, keys: [{ key: "v", mod: true }], isNative: true, run: pasteFromMenu },
  duplicate: {
    label: "Duplicate",
    icon: CopyPlus,
    keys: [{ key: "d", mod: true }],
    isAvailable: hasClip,
    run: duplicateSelected,
  },
  delete: {
    label: "Delete",
    icon: Trash2,
    keys: [{ key: "Delete" }, { key: "Backspace" }],
    isAvailable: (editor) =>
      hasClip(editor) ||
      selectedLink(editor) !== undefined ||
      selectedFrame(editor.draft.current(), editor.store.getState().selected) !== undefined,
    run: deleteSelected,
  },
  selectAll: {
    label: "Select all",
    icon: BoxSelect,
    keys: [{ key: "a", mod: true }],
    run: ({ select, draft }) => select(nodeUidsOf(draft.current())),
  },
  deselect: { label: "Select nothing", icon: SquareDashed, keys: [{ key: "Escape" }], run: ({ select }) => select([]) },
} satisfies Record<string, Command>;

const VIEW_COMMANDS = {
  zoomIn: { label: "Zoom in", icon: Plus, keys: [{ key: "+" }, { key: "=" }], run: ({ flow }) => flow.zoomIn() },
  zoomOut: { label: "Zoom out", icon: Minus, keys: [{ key: "-" }], run: ({ flow }) => flow.zoomOut() },
  actualSize: { label: "Zoom to 100%", icon: Scan, keys: [{ key: "0" }], run: ({ flow }) => flow.zoomTo(1, glide()) },
  fit: { label: "Zoom to fit", icon: Maximize, keys: [{ key: "1" }], run: fitAll },
  minimap: {
    label: "Minimap",
    icon: MapIcon,
    keys: [{ key: "m" }],
    run: ({ store }) => store.setState(({ showsMinimap }) => ({ showsMinimap: !showsMinimap })),
  },
  snap: {
    label: "Snap while dragging",
    icon: Magnet,
    keys: [{ key: "s", shift: true }],
    run: ({ store }) => store.setState(({ snaps }) => ({ snaps: !snaps })),
  },
  commands: {
    label: "Find a stage or a command",
    icon: CommandIcon,
    keys: [{ key: "k", mod: true }],
    run: (editor) => editor.store.setState({ overlay: { kind: "commands" } }),
  },
  shortcuts: {
    label: "Keyboard shortcuts",
    icon: Keyboard,
    keys: [{ key: "?" }],
    run: (editor) => editor.store.setState({ overlay: { kind: "shortcuts" } }),
  },
} satisfies Record<string, Command>;

/** Shortcuts, menus, the toolbar, Ctrl+K and the shortcut sheet all run these same commands. */
export const COMMANDS = { ...BUILD_COMMANDS, ...EDIT_COMMANDS, ...VIEW_COMMANDS };

export const COMMAND_GROUPS: { heading: string; commands: Command[] }[] = [
  { heading: "Build", commands: Object.values(BUILD_COMMANDS) },
  { heading: "Edit", commands: Object.values(EDIT_COMMANDS) },
  { heading: "View", commands: Object.values(VIEW_COMMANDS) },
];
