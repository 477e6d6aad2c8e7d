import { startTransition, useDeferredValue, useEffect, useMemo, useState } from "react";
import { type Change, diffDefinitions } from "../../../shared/change/diff.ts";
import { sameJson } from "../../../shared/json.ts";
import { useDraft, useDraftSession } from "./draft-context.ts";

const PAUSE_MS = 300;

/** The draft's changes since its version. They are worked out after a keystroke has been drawn, and not during a drag. */
export function useChanges(): Change[] {
  const base = useDeferredValue(useDraft((draft) => draft.base));
  const content = useDeferredValue(useDraft((draft) => draft.content));
  return useMemo(() => diffDefinitions(base, content), [base, content]);
}

/** The same for a count that is always on screen. Typing is counted at its first key, and again when it pauses. */
export function useChangeTally(): { version: number; changes: Change[]; hasChanges: boolean } {
  const { store } = useDraftSession();
  const [{ base, baseVersion, content, definition }, setSeen] = useState(store.getState);
  useEffect(() => {
    const look = (): void => startTransition(() => setSeen(store.getState()));
    let pause: ReturnType<typeof setTimeout> | undefined;
    const stop = store.subscribe((state, before) => {
      const isRetouch = state.structure === before.structure;
      if (state.base !== before.base || state.baseVersion !== before.baseVersion || !isRetouch) return look();
      if (state.definition === before.definition) return;
      if (pause === undefined) look();
      clearTimeout(pause);
      pause = setTimeout(() => {
        pause = undefined;
        look();
      }, PAUSE_MS);
    });
    look();
    return () => {
      stop();
      clearTimeout(pause);
    };
  }, [store]);
  const changes = useMemo(() => diffDefinitions(base, content), [base, content]);
  return { version: baseVersion, changes, hasChanges: !sameJson(base, definition) };
}

/** Whether there is anything to save, if only a move. */
export function useHasChanges(): boolean {
  return useDraft(({ base, definition }) => !sameJson(base, definition));
}
