import { createContext, use } from "react";
import { createStore, type StoreApi, useStore } from "zustand";
import type { Position } from "../../shared/app/ids.ts";
import type { ProblemPlace } from "../../shared/app/problem.ts";
import type { Link, Outlet } from "../../shared/change/gestures/link.ts";

/** A part of the selected node, or of the App, that should get the keyboard's focus. */
export type Focus = Omit<ProblemPlace, "stage">;

/** How a new stage is wired. */
export type Placement = { kind: "loose" } | { kind: "after"; outlet: Outlet } | { kind: "between"; link: Link };

/** `at` is a point of the window. */
type Overlay =
  | { kind: "commands" }
  | { kind: "shortcuts" }
  | { kind: "connect"; node: string }
  | { kind: "add"; placement: Placement; at?: Position };

/** What one person's editor knows that is not in the draft. */
export interface EditorState {
  /** Ids of nodes and edges. Some may be gone from the draft; they are selected again if undo brings them back. */
  selected: ReadonlySet<string>;
  focus: Focus;
  overlay: Overlay | null;
  /** The edge that a dragged stage would be put on. */
  aimed: string | undefined;
  /** Where in the window the pointer is, while it is over the canvas. */
  pointer: Position | undefined;
  /** The stage in which a tag is being completed. */
  completing: string | undefined;
  snaps: boolean;
  showsMinimap: boolean;
}

export type EditorStore = StoreApi<EditorState>;

export function createEditorStore(initial: Pick<EditorState, "selected" | "focus" | "showsMinimap">): EditorStore {
  return createStore<EditorState>(() => ({
    overlay: null,
    aimed: undefined,
    pointer: undefined,
    completing: undefined,
    snaps: true,
    ...initial,
  }));
}

export const EditorContext = createContext<EditorStore | null>(null);

export function useEditorStore(): EditorStore {
  const store = use(EditorContext);
  if (!store) throw new Error("The editor's state is only for components inside the editor page.");
  return store;
}

export function useEditorState<T>(selector: (state: EditorState) => T): T {
  return useStore(useEditorStore(), selector);
}
