import { ChangeSet, EditorSelection, Transaction } from "@codemirror/state";
import type { EditorView, ViewUpdate } from "@codemirror/view";
import { replacing, type Stroke, type TextChange } from "../../../shared/change/strokes.ts";
import type { Typist } from "./typist.ts";

/** What was typed in an update of CodeMirror, if anything. */
export function typedIn({ transactions, changes, startState, state }: ViewUpdate): TextChange | undefined {
  if (!transactions.some((change) => change.docChanged && !change.annotation(Transaction.remote))) return undefined;
  const strokes: Stroke[] = [];
  changes.iterChanges((from, to, at, _end, inserted) => strokes.push(...replacing(at, to - from, inserted.toString())));
  return { before: startState.doc.toString(), after: state.doc.toString(), strokes };
}

/** Only what differs is changed, so the caret and a composition hold, and the box's own undo passes over it. */
export function showText(view: EditorView, value: string, typist: Typist): void {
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
