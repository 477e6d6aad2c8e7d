import { useNavigate, useRouter } from "@tanstack/react-router";
import { useEffect } from "react";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { graphOf } from "../../shared/app/graph.ts";
import { FORM } from "../../shared/app/stage.ts";
import { FORM_UID } from "../../shared/change/gestures/link.ts";
import { useDraft } from "./draft/draft-context.ts";
import { useEditor } from "./use-editor.ts";
import { useSelection } from "./use-selection.ts";

/** The node that an address's `?stage=` names: a stage by its id, or the form as `input`. */
export function selectedInAddress(definition: AppDefinition, search: string): Set<string> {
  const id = new URLSearchParams(search).get("stage") ?? "";
  const uid = id === FORM ? FORM_UID : graphOf(definition).byId.get(id)?.uid;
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

  useEffect(() => {
    if (stage === (new URLSearchParams(history.location.search).get("stage") ?? undefined)) return;
    void navigate({ search: (search) => ({ ...search, stage }), replace: true });
  }, [stage, history, navigate]);

  useEffect(
    () =>
      history.subscribe(({ action, location }) => {
        if (action.type === "REPLACE" || !location.pathname.endsWith("/design")) return;
        editor.select(selectedInAddress(editor.draft.current(), location.search));
      }),
    [history, editor],
  );
}
