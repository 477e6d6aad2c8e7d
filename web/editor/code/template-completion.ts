import {
  type Completion,
  type CompletionContext,
  type CompletionResult,
  closeCompletion,
  completionStatus,
  pickedCompletion,
} from "@codemirror/autocomplete";
import { EditorState, type Extension } from "@codemirror/state";
import { type EditorView, type PluginValue, ViewPlugin } from "@codemirror/view";
import { deriveId } from "../../../shared/app/ids.ts";
import type { ScopeName } from "../../../shared/app/stage-scope.ts";
import { writeTemplatePath } from "../../../shared/language/template.ts";
import { scopePaths } from "./scope-paths.ts";
import { scopeFacet, type TemplateScope } from "./template-scope.ts";

const OPEN_TAG = /(?<!\\)\{\{\s*(?:#if\s+)?([^{}#/]*)$/;
const ORIGINS: Partial<Record<ScopeName["kind"], string>> = { field: "form answer", column: "column" };

/** Listed only once something has been typed. */
const SELDOM_MEANT = ["length", "failed"];
const WORDS = /^(?!else\b)[\p{L}\p{N}_ -]{1,40}$/u;

export const TEMPLATE_COMPLETION: Extension = [
  EditorState.languageData.of(() => [{ autocomplete: completeName }]),
  ViewPlugin.define(reportCompleting),
];

function completeName({ state, pos }: CompletionContext): CompletionResult | null {
  const typed = openTagAt(state, pos);
  const scope = state.facet(scopeFacet);
  if (typed === undefined || !scope) return null;
  const known = scopePaths(scope.offered)
    .filter(({ path, name }) => typed !== "" || path.length === 1 || !SELDOM_MEANT.includes(name.name))
    .map(({ path, name }) => ({
      label: writeTemplatePath(path),
      detail: ORIGINS[name.kind] ?? name.type,
      boost: path[0] === "stages" ? -2 : name.name === "length" ? -1 : Number(name.kind !== "field"),
      apply: closeTag,
    }));
  return {
    from: pos - typed.length,
    options: [...known, ...newField(typed, scope)],
    // At once, since a list that waits for its next answer ignores Enter.
    update: (_result, _from, _to, context) => completeName(context),
  };
}

/** Words that name nothing yet can become a field, so that a goal can be written before its form. */
function newField(typed: string, scope: TemplateScope): Completion[] {
  const section = "New form field";
  if (typed === "") {
    return scope.offered.some(({ kind }) => kind === "field")
      ? []
      : [{ label: "Type its name…", section, apply: (view) => closeCompletion(view) }];
  }
  const id = WORDS.test(typed) ? deriveId(typed, [], "") : "";
  if (!id) return [];
  if (scope.knows([id])) {
    const isSpeltOut = typed.includes(" ");
    return isSpeltOut ? [{ label: typed, displayLabel: id, apply: write }] : [];
  }
  function write(view: EditorView, completion: Completion, from: number, to: number): void {
    closeTag(view, { ...completion, label: id }, from, to);
  }
  function apply(view: EditorView, completion: Completion, from: number, to: number): void {
    write(view, completion, from, to);
    scope.addField(id);
  }
  return [{ label: typed, displayLabel: id, detail: "add to the form", section, apply }];
}

/** Writes the name over the rest of the tag, and closes the tag if it is still open. */
function closeTag(view: EditorView, completion: Completion, from: number, to: number): void {
  const rest = /^[^{}\s]*\s*\}\}/.exec(view.state.sliceDoc(to, view.state.doc.lineAt(to).to))?.[0] ?? "";
  const insert = `${completion.label}}}`;
  view.dispatch({
    changes: { from, to: to + rest.length, insert },
    selection: { anchor: from + insert.length },
    annotations: pickedCompletion.of(completion),
    userEvent: "input.complete",
  });
}

function reportCompleting(view: EditorView): PluginValue {
  let wasCompleting = false;
  function report(isCompleting: boolean): void {
    if (isCompleting !== wasCompleting) view.state.facet(scopeFacet)?.onCompleting(isCompleting);
    wasCompleting = isCompleting;
  }
  return {
    update: ({ state }) =>
      report(completionStatus(state) !== null && openTagAt(state, state.selection.main.head) !== undefined),
    destroy: () => report(false),
  };
}

/** What has been typed of a tag that is still open at this place. */
function openTagAt(state: EditorState, pos: number): string | undefined {
  return OPEN_TAG.exec(state.sliceDoc(state.doc.lineAt(pos).from, pos))?.[1];
}
