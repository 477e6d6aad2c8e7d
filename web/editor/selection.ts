import { useNavigate, useRouter } from "@tanstack/react-router";
import { useCallback, useEffect, useMemo } from "react";
import type { AppDefinition } from "../../shared/app/definition.ts";
import type { Frame } from "../../shared/app/frames.ts";
import { graphOf } from "../../shared/app/graph.ts";
import { FORM } from "../../shared/app/stage.ts";
import { FORM_UID } from "../../shared/change/gestures/link.ts";
import { framesOwnedBy, sceneFrameId } from "../canvas/draw-frames.ts";
import { starterAddress, starterKey } from "../triggers/starters.ts";
import { useDraft } from "./draft/draft-context.ts";
import { type EditorState, type Focus, useEditorState } from "./editor-store.ts";
import { useEditor } from "./use-editor.ts";
import { focusNode, reveal } from "./viewport.ts";

/**
 * What the side panel is about: one stage, the form, or else the App. The rest names the part to focus. Each click
 * on a problem makes a new object, and typing does not.
 */
export type Selection = Focus & ({ kind: "app" } | { kind: "form" } | { kind: "stage"; uid: string });

export function useSelection(): Selection {
  const selected = useEditorState((state) => state.selected);
  const focus = useEditorState((state) => state.focus);
  const uid = useDraft(({ definition }) => {
    const node = selectedNode(definition, selected);
    return node === FORM_UID || graphOf(definition).byUid.has(node ?? "") ? node : undefined;
  });
  return useMemo(() => {
    if (uid === undefined) return { ...focus, kind: "app" };
    return uid === FORM_UID ? { ...focus, kind: "form" } : { ...focus, kind: "stage", uid };
  }, [uid, focus]);
}

/** Selects something and brings it into view. */
export function useSelect(): (selection: Selection) => void {
  const editor = useEditor();
  return useCallback(
    (selection) => {
      const { field, port, artifact, key } = selection;
      const uids = selection.kind === "app" ? [] : [selection.kind === "form" ? FORM_UID : selection.uid];
      editor.select(uids, { field, port, artifact, key });
      for (const uid of uids) void reveal(editor, uid).then(() => key ?? focusNode(uid));
    },
    [editor],
  );
}

/** The key of the trigger or the schedule that is selected, which is then all that is. */
export function selectedStarter({ selected }: EditorState): string | undefined {
  const [id] = selected.size === 1 ? selected : [];
  return starterKey(starterAddress(id));
}

function starterInAddress(search: string): string | undefined {
  return starterKey(Object.fromEntries(new URLSearchParams(search)));
}

/** What an address names: a trigger, a schedule, or by `?stage=` a stage by its id or the form as `input`. */
export function selectedInAddress(definition: AppDefinition, search: string): Set<string> {
  const id = new URLSearchParams(search).get("stage") ?? "";
  const uid = id === FORM ? FORM_UID : (graphOf(definition).byId.get(id)?.uid ?? starterInAddress(search));
  return new Set(uid ? [uid] : []);
}

/** Keeps the selection in the address, and follows the address when a link, Back or Forward changes it. */
export function useSelectionAddress(): void {
  const { history } = useRouter();
  const navigate = useNavigate({ from: "/apps/$appId/design" });
  const editor = useEditor();
  const selection = useSelection();
  const stage = useDraft(({ definition }) => {
    if (selection.kind === "stage") return graphOf(definition).byUid.get(selection.uid)?.id;
    return selection.kind === "form" ? FORM : undefined;
  });
  const starter = useEditorState(selectedStarter);

  useEffect(() => {
    const shown = history.location.search;
    if (stage === (new URLSearchParams(shown).get("stage") ?? undefined) && starter === starterInAddress(shown)) return;
    const named = { stage, setting: undefined, ...starterAddress(starter) };
    void navigate({ search: (search) => ({ ...search, ...named }), replace: true });
  }, [stage, starter, history, navigate]);

  useEffect(
    () =>
      history.subscribe(({ action, location }) => {
        if (action.type === "REPLACE" || !location.pathname.endsWith("/design")) return;
        editor.select(selectedInAddress(editor.draft.current(), location.search));
      }),
    [history, editor],
  );
}

export function nodeUidsOf({ stages, notes }: AppDefinition): string[] {
  return [FORM_UID, ...stages.map(({ uid }) => uid), ...notes.map(({ uid }) => uid)];
}

/** The uid of the stage, the note or the form that is selected, if it is the only one. */
export function selectedNode(definition: AppDefinition, selected: ReadonlySet<string>): string | undefined {
  const uids = [...selected].filter(
    (id) => id === FORM_UID || graphOf(definition).byUid.has(id) || definition.notes.some(({ uid }) => uid === id),
  );
  return uids.length === 1 ? uids[0] : undefined;
}

/** The loop or the group that is selected, which is then all that is. */
export function selectedFrame(
  definition: AppDefinition,
  selected: ReadonlySet<string>,
): Pick<Frame, "kind" | "owner"> | undefined {
  const [id = ""] = selected.size === 1 ? selected : [];
  const owner = graphOf(definition).byUid.get(id.split(":")[0] ?? "");
  const kind = owner && framesOwnedBy(owner).find((each) => sceneFrameId(each, owner.uid) === id);
  return owner && kind && { kind, owner };
}
