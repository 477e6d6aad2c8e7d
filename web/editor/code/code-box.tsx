import { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { ChangeSet, Compartment, EditorSelection, EditorState, type Extension, Transaction } from "@codemirror/state";
import { EditorView, keymap, placeholder as showPlaceholder, tooltips, type ViewUpdate } from "@codemirror/view";
import { clsx } from "clsx";
import { type ReactNode, useEffectEvent, useId, useLayoutEffect, useMemo, useRef, useState } from "react";
import { replacing, type Stroke, type TextChange } from "../../../shared/change/strokes.ts";
import { useLabelled } from "../../ui/labelled.tsx";
import type { Typist } from "../draft/typist.ts";
import { useTypist } from "../draft/use-typing.ts";

export interface CodeBoxProps {
  value: string;
  onChange: (value: string) => void;
  /** Names it, where no `Labelled` does. */
  label?: string;
  placeholder?: string;
  className?: string;
}

/** CodeMirror, kept in step with a value that other editors and undo may also change. */
export function CodeBox({
  value,
  onChange,
  label,
  placeholder = "",
  className,
  language,
}: CodeBoxProps & { language: Extension }): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const [compartment] = useState(() => new Compartment());
  const settings = useSettings(language, label, placeholder);
  const { typist, heard } = useTypist();
  const report = useEffectEvent((update: ViewUpdate) => {
    const typed = typedIn(update);
    if (typed) typist.type(typed, onChange);
  });
  const createState = useEffectEvent(() => {
    const listener = EditorView.updateListener.of((update) => report(update));
    return EditorState.create({ doc: value, extensions: [compartment.of(settings), BASICS, listener] });
  });

  useLayoutEffect(() => {
    const created = new EditorView({ state: createState(), parent: host.current ?? undefined });
    view.current = created;
    return () => created.destroy();
  }, []);

  useLayoutEffect(() => {
    if (view.current) showText(view.current, value, typist);
  }, [value, typist, heard]);

  useLayoutEffect(() => {
    view.current?.dispatch({ effects: compartment.reconfigure(settings) });
  }, [compartment, settings]);

  return <div ref={host} className={clsx("control flex px-0", className)} />;
}

function useSettings(language: Extension, label: string | undefined, placeholder: string): Extension {
  const id = useId();
  const { "aria-labelledby": labelledBy = "", "aria-describedby": describedBy } = useLabelled();
  return useMemo(
    () => [
      language,
      showPlaceholder(placeholder),
      EditorView.contentAttributes.of({
        "data-typing": id,
        tabindex: "0",
        ...(label ? { "aria-label": label } : { "aria-labelledby": labelledBy }),
        ...(describedBy && { "aria-describedby": describedBy }),
      }),
    ],
    [language, placeholder, id, label, labelledBy, describedBy],
  );
}

const CODE_THEME: Extension = EditorView.theme({
  "&": { flex: "1", minWidth: "0" },
  "&.cm-focused, .cm-content:focus-visible": { outline: "none" },
  ".cm-scroller": { flex: "1", fontFamily: "inherit", lineHeight: "1.65", borderRadius: "inherit" },
  ".cm-content": { padding: "4px 0", caretColor: "var(--color-ink)" },
  ".cm-line": { padding: "0 10px" },
  ".cm-placeholder": { color: "var(--color-muted)" },
  ".cm-gutters": { border: "none", background: "none", color: "var(--color-muted)" },
  ".cm-lineNumbers .cm-gutterElement": { padding: "0 0 0 8px" },
  "&.cm-focused .cm-matchingBracket": { background: "var(--color-fill)" },
  ".cm-tooltip.cm-tooltip-autocomplete": {
    padding: "4px",
    border: "1px solid var(--color-line-strong)",
    borderRadius: "var(--radius-lg)",
    background: "var(--color-raised)",
    boxShadow: "var(--shadow-float)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": {
    maxHeight: "15rem",
    maxWidth: "20rem",
    fontFamily: "var(--font-mono)",
    fontSize: "var(--text-sm)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { display: "flex", padding: "6px 8px", borderRadius: "6px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": {
    background: "var(--color-fill)",
    color: "var(--color-ink)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > completion-section": {
    padding: "6px 8px 2px",
    border: "none",
    color: "var(--color-muted)",
    fontFamily: "var(--font-sans)",
    fontSize: "var(--text-xs)",
    opacity: "1",
  },
  ".cm-tooltip.cm-completionInfo": {
    width: "15rem",
    margin: "0 8px",
    padding: "8px 10px",
    border: "1px solid var(--color-line-strong)",
    borderRadius: "var(--radius-lg)",
    background: "var(--color-raised)",
    boxShadow: "var(--shadow-float)",
    fontFamily: "var(--font-sans)",
    fontSize: "var(--text-sm)",
  },
  ".cm-completionLabel": { flex: "1", overflow: "hidden", textOverflow: "ellipsis" },
  ".cm-completionMatchedText": { textDecoration: "none", color: "var(--color-accent)" },
  ".cm-completionDetail": { color: "var(--color-muted)", fontFamily: "var(--font-sans)", fontStyle: "normal" },
});

/** What was typed in an update of CodeMirror, if anything. */
function typedIn({ transactions, changes, startState, state }: ViewUpdate): TextChange | undefined {
  if (!transactions.some((change) => change.docChanged && !change.annotation(Transaction.remote))) return undefined;
  const strokes: Stroke[] = [];
  changes.iterChanges((from, to, at, _end, inserted) => strokes.push(...replacing(at, to - from, inserted.toString())));
  return { before: startState.doc.toString(), after: state.doc.toString(), strokes };
}

/** Only what differs is changed, so the caret and a composition hold, and the box's own undo passes over it. */
function showText(view: EditorView, value: string, typist: Typist): void {
  const { doc, selection: held } = view.state;
  const { strokes, selection } = typist.follow(doc.toString(), view.state.toText(value).toString(), held.main);
  if (strokes.length === 0) return;
  const changes = strokes.reduce((all, stroke) => {
    const { at: from } = stroke;
    const change = "insert" in stroke ? { from, insert: stroke.insert } : { from, to: from + stroke.remove };
    return all.compose(ChangeSet.of(change, all.newLength));
  }, ChangeSet.empty(doc.length));
  const { from, to } = selection;
  const range = held.main.anchor > held.main.head ? EditorSelection.range(to, from) : EditorSelection.range(from, to);
  view.dispatch({
    changes,
    // Setting a selection closes the completions, so it is set only where CodeMirror would put it elsewhere.
    selection: held.main.map(changes).eq(range) ? undefined : EditorSelection.create([range]),
    annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
  });
}

const BASICS: Extension = [
  history(),
  autocompletion({ icons: false, interactionDelay: 0 }),
  keymap.of([{ key: "Tab", run: acceptCompletion }, ...defaultKeymap, ...historyKeymap]),
  tooltips({ position: "fixed" }),
  CODE_THEME,
];
