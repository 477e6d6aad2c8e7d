import { startTransition, useDeferredValue, useEffect, useMemo, useState } from "react";
import { type Change, diffDefinitions } from "../../../shared/change/diff.ts";
import { sameJson } from "../../../shared/change/same-json.ts";
import { throttle } from "../../../shared/change/throttle.ts";
import { useDraft, useDraftSession } from "./draft-context.ts";

const RECOUNT_MS = 400;

/** The draft's changes since its version. They are worked out after a keystroke has been drawn, and not during a drag. */
export function useChanges(): Change[] {
  const base = useDeferredValue(useDraft((draft) => draft.base));
  const content = useDeferredValue(useDraft((draft) => draft.content));
  return useMemo(() => diffDefinitions(base, content), [base, content]);
}

/** The same for a count that is always on screen. While edits keep coming, it is a moment behind them. */
export function useChangeTally(): { version: number; changes: Change[]; hasChanges: boolean } {
  const { store } = useDraftSession();
  const [{ base, baseVersion, content, definition }, setSeen] = useState(store.getState);
  useEffect(() => {
    const look = (): void => startTransition(() => setSeen(store.getState()));
    const lookSoon = throttle(look, RECOUNT_MS);
    look();
    return store.subscribe((state, before) => {
      if (state.base !== before.base || state.baseVersion !== before.baseVersion) look();
      else if (state.definition !== before.definition) lookSoon();
    });
  }, [store]);
  const changes = useMemo(() => diffDefinitions(base, content), [base, content]);
  return { version: baseVersion, changes, hasChanges: !sameJson(base, definition) };
}

/** Whether there is anything to save, if only a move. */
export function useHasChanges(): boolean {
  return useDraft(({ base, definition }) => !sameJson(base, definition));
}
