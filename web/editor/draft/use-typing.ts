import { type RefObject, use, useEffect, useLayoutEffect, useMemo, useRef, useSyncExternalStore } from "react";
import { guessStrokes } from "../../../shared/change/merge-text.ts";
import { applyStrokes, replacing, type Stroke, transform } from "../../../shared/change/strokes.ts";
import { DraftContext } from "./draft-context.ts";
import { Keystrokes, type Range, Typist } from "./typist.ts";

/** For a box outside a draft, where nobody else types. */
const ALONE = new Keystrokes();

/** `heard` grows as others type, which can move a caret even where the text ends up as it was. */
export function useTypist(): { typist: Typist; heard: number } {
  const keystrokes = use(DraftContext)?.keystrokes ?? ALONE;
  const typist = useMemo(() => new Typist(keystrokes), [keystrokes]);
  return { typist, heard: useSyncExternalStore(keystrokes.subscribe, keystrokes.count) };
}

type Box = HTMLInputElement | HTMLTextAreaElement;

interface BoxHandlers {
  onChange(event: { currentTarget: Box }): void;
  onCompositionStart(event: { currentTarget: Box }): void;
  onCompositionEnd(event: { currentTarget: Box }): void;
}

/**
 * Keeps an input or a textarea in step with a text of the draft. React does not hold its value, as setting that would
 * throw the caret to the end and break a composition whenever another editor changes the same text.
 */
export function useTextBox(box: RefObject<Box | null>, value: string, onChange: (text: string) => void): BoxHandlers {
  const { typist, heard } = useTypist();
  /** The box as it was before the keystroke or the composition under way. */
  const last = useRef({ text: value, caret: 0 });
  const isComposing = useRef(false);

  useLayoutEffect(() => {
    const element = box.current;
    if (!element || isComposing.current) return;
    const { strokes, selection } = typist.follow(last.current.text, value, selectionOf(element));
    last.current.text = applyStrokes(last.current.text, strokes);
    show(element, last.current.text, strokes, selection);
  }, [box, typist, heard, value]);

  useEffect(() => {
    const element = box.current;
    // React's own `onBeforeInput` is an imitation, which misses some kinds of input.
    const noteCaret = (): void => {
      if (!isComposing.current) last.current.caret = element?.selectionStart ?? 0;
    };
    element?.addEventListener("beforeinput", noteCaret);
    return () => element?.removeEventListener("beforeinput", noteCaret);
  }, [box]);

  function report(before: string, strokes: Stroke[]): void {
    const after = applyStrokes(before, strokes);
    last.current.text = after;
    typist.type({ before, after, strokes }, onChange);
  }

  return {
    onChange({ currentTarget }): void {
      if (!isComposing.current) report(last.current.text, strokesIn(currentTarget, last.current));
    },
    onCompositionStart({ currentTarget }): void {
      isComposing.current = true;
      last.current.caret = currentTarget.selectionStart ?? 0;
    },
    onCompositionEnd({ currentTarget }): void {
      isComposing.current = false;
      const missed = typist.follow(last.current.text, value, selectionOf(currentTarget)).strokes;
      const [mine, theirs] = transform(strokesIn(currentTarget, last.current), missed);
      const typed = mine.at(-1);
      const caret = typed ? typed.at + ("insert" in typed ? typed.insert.length : 0) : last.current.caret;
      const current = applyStrokes(last.current.text, missed);
      show(currentTarget, applyStrokes(current, mine), theirs, { from: caret, to: caret });
      report(current, mine);
    },
  };
}

function selectionOf({ selectionStart, selectionEnd }: Box): Range {
  return { from: selectionStart ?? 0, to: selectionEnd ?? 0 };
}

/** Typing changes what lies between the caret before and the caret after. Dropping text, or the box's undo, may not. */
function strokesIn(box: Box, { text, caret }: { text: string; caret: number }): Stroke[] {
  const end = selectionOf(box).to;
  const from = Math.min(caret, end);
  const strokes = replacing(from, text.length - (box.value.length - end) - from, box.value.slice(from, end));
  return applyStrokes(text, strokes) === box.value ? strokes : guessStrokes(text, box.value);
}

function show(box: Box, text: string, strokes: Stroke[], { from, to }: Range): void {
  if (box === document.activeElement && strokes.length > 0) {
    const direction = box.selectionDirection ?? undefined;
    for (const stroke of strokes) {
      if ("insert" in stroke) box.setRangeText(stroke.insert, stroke.at, stroke.at);
      else box.setRangeText("", stroke.at, stroke.at + stroke.remove);
    }
    box.setSelectionRange(from, to, direction);
  }
  if (box.value !== text) box.value = text;
}
