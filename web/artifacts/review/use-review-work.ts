import { useEffect, useRef, useState } from "react";
import { z } from "zod";
import { tableEditsSchema } from "./table-edits.ts";

/** `tables` and `texts` are keyed by `ReviewPart.key`, and hold only what was touched. */
const workSchema = z.object({
  note: z.string(),
  tables: z.record(z.string(), tableEditsSchema),
  texts: z.record(z.string(), z.string()),
});
export type ReviewWork = z.output<typeof workSchema>;

const PAUSE_MS = 300;

const NO_WORK: ReviewWork = { note: "", tables: {}, texts: {} };

const keyOf = (actorId: string, gateId: string): string => `stagecraft:review:${actorId}:${gateId}`;

/** Work on a gate that someone else answered, or that expired, would otherwise take the browser's room for good. */
export function forgetReviewsExcept(actorId: string, gateIds: string[]): void {
  const wanted = new Set(gateIds.map((id) => keyOf(actorId, id)));
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(keyOf(actorId, "")) && !wanted.has(key)) localStorage.removeItem(key);
  }
}

/** Edits reach the browser's storage after a pause, and never if they are too large. */
const editedHere = new Set<string>();

export function hasReviewEdits(actorId: string, gateId: string): boolean {
  const key = keyOf(actorId, gateId);
  const { tables, texts } = load(key);
  return editedHere.has(key) || Object.keys({ ...tables, ...texts }).length > 0;
}

function load(key: string): ReviewWork {
  try {
    return workSchema.parse(JSON.parse(localStorage.getItem(key) ?? ""));
  } catch {
    return NO_WORK;
  }
}

/** Whether the browser had room for it. */
function store(key: string, work: ReviewWork): boolean {
  try {
    localStorage.setItem(key, JSON.stringify(work));
    return true;
  } catch {
    return false;
  }
}

interface KeptWork {
  work: ReviewWork;
  change: (changes: Partial<ReviewWork>) => void;
  /** False when a reload would lose the latest changes. */
  isStored: boolean;
  forget: () => void;
}

/** A reviewer's unsent work, kept in this browser until the gate is answered. */
export function useReviewWork(actorId: string, gateId: string): KeptWork {
  const key = keyOf(actorId, gateId);
  const [state, setState] = useState(() => ({ work: load(key), isStored: true }));

  const unstored = useRef<ReviewWork>(undefined);

  // Storing a bulk edit takes longer than a keystroke may, so it waits for a pause, or for the page to be left.
  useEffect(() => {
    const timer = setTimeout(flush, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [state.work]);
  useEffect(() => {
    window.addEventListener("pagehide", flush);
    return () => {
      window.removeEventListener("pagehide", flush);
      flush();
    };
  }, [key]);

  function flush(): void {
    if (!unstored.current) return;
    const isStored = store(key, unstored.current);
    unstored.current = undefined;
    setState((last) => ({ ...last, isStored }));
  }

  // Without this, a second tab on the same review would overwrite this one's work with its own older copy.
  useEffect(() => {
    function follow(event: StorageEvent): void {
      if (event.key === key && event.newValue) setState({ work: load(key), isStored: true });
    }
    window.addEventListener("storage", follow);
    return () => window.removeEventListener("storage", follow);
  }, [key]);

  function change(changes: Partial<ReviewWork>): void {
    const work = { ...state.work, ...changes };
    unstored.current = work;
    if (changes.tables || changes.texts) editedHere.add(key);
    setState({ ...state, work });
  }

  function forget(): void {
    unstored.current = undefined;
    localStorage.removeItem(key);
  }

  return { ...state, change, forget };
}
