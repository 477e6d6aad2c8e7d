import {
  type Completion,
  type CompletionContext,
  type CompletionResult,
  closeCompletion,
  completionStatus,
  pickedCompletion,
} from "@codemirror/autocomplete";
import { EditorState, type Extension, Facet } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, type PluginValue, ViewPlugin } from "@codemirror/view";
import { type ReactNode, useMemo } from "react";
import { portCarrying, sourceNamedBy } from "../../../shared/app/artifact-references.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { deriveId } from "../../../shared/app/ids.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { findUnknownName, namesInScope, type ScopeName, scopePaths } from "../../../shared/app/stage-scope.ts";
import { applyFix } from "../../../shared/change/gestures/apply-fix.ts";
import { templateReferences, writeTemplatePath } from "../../../shared/language/template.ts";
import { memoize } from "../../../shared/memoize.ts";
import { useDraft, useDraftActions } from "../draft/draft-context.ts";
import { useEditorStore } from "../editor-store.ts";
import { CodeBox, type CodeBoxProps } from "./code-box.tsx";

/** A text in which `{{` offers what the stage can name. */
export function TemplateBox({ stage: typedIn, ...box }: CodeBoxProps & { stage: Stage }): ReactNode {
  // What can be named does not depend on the text, and a new language would set the editor up again at each keystroke.
  const definition = useDraft((state) => state.structure);
  const stage = graphOf(definition).byUid.get(typedIn.uid) ?? typedIn;
  const { edit } = useDraftActions();
  const store = useEditorStore();
  const language = useMemo(() => {
    const addField = (id: string): void => edit(applyFix({ kind: "add_field", id }));
    const onCompleting = (isCompleting: boolean): void =>
      store.setState({ completing: isCompleting ? stage.uid : undefined });
    return templateLanguage({ ...scopeOf(definition, stage), addField, onCompleting });
  }, [definition, stage, edit, store]);
  return <CodeBox {...box} language={language} />;
}

function scopeOf(definition: AppDefinition, stage: Stage): Pick<TemplateScope, "offered" | "knows"> {
  const names = namesInScope(definition, stage);
  function knows(path: string[]): boolean {
    const source = sourceNamedBy(path);
    const port = source && portCarrying(definition, stage.artifact_inputs, source.from);
    return !findUnknownName(names, port ? [port.id, ...source.rest] : path);
  }
  // A file is read only through a port, and `item` says the same as the port that is gone over.
  const offered = names.filter(({ kind, type, name }) =>
    kind === "field" ? type !== "file" : name !== stage.for_each?.over,
  );
  return { offered, knows };
}

interface TemplateScope {
  offered: ScopeName[];
  knows(path: string[]): boolean;
  addField(id: string): void;
  onCompleting(isCompleting: boolean): void;
}

const scopeFacet = Facet.define<TemplateScope, TemplateScope | undefined>({ combine: ([scope]) => scope });

/** Tags are read one by one, so that one left open while it is typed does not blank the others. */
const TAG = /(?<!\\)\{\{[^{}\n]*\}\}/g;

const CHIP = "box-decoration-clone rounded-sm px-1 py-px font-mono text-[0.92em]";
const MARKS = {
  known: Decoration.mark({ class: `${CHIP} bg-accent-soft text-accent`, attributes: { spellcheck: "false" } }),
  keyword: Decoration.mark({ class: `${CHIP} bg-fill text-muted`, attributes: { spellcheck: "false" } }),
  unknown: Decoration.mark({
    class: `${CHIP} bg-danger-soft text-danger underline decoration-wavy underline-offset-2`,
    attributes: { spellcheck: "false", title: "This stage does not know this name." },
  }),
};

function templateLanguage(scope: TemplateScope): Extension {
  return [TEMPLATE, scopeFacet.of(scope)];
}

/** A scope outlasts typing, so each tag is parsed once and not at each keystroke. */
const judged = memoize((_: TemplateScope) => new Map<string, keyof typeof MARKS>());

function markTags(state: EditorState): DecorationSet {
  const tags = [...state.doc.toString().matchAll(TAG)];
  const scope = state.facet(scopeFacet);
  const known = scope && judged(scope);
  return Decoration.set(
    tags.map(({ 0: tag, index }) => {
      const kind = known?.get(tag) ?? kindOf(tag, scope);
      known?.set(tag, kind);
      return MARKS[kind].range(index, index + tag.length);
    }),
  );
}

function kindOf(tag: string, scope: TemplateScope | undefined): keyof typeof MARKS {
  if (/^\{\{\s*(?:else|\/if)\s*\}\}$/.test(tag)) return "keyword";
  const references = templateReferences(tag.replace(/^\{\{\s*(?:#|else\s+)if\s/, "{{"));
  return references.ok && references.value.every(({ path }) => scope?.knows(path)) ? "known" : "unknown";
}

const OPEN_TAG = /(?<!\\)\{\{\s*(?:#if\s+)?([^{}#/]*)$/;
const ORIGINS: Partial<Record<ScopeName["kind"], string>> = { field: "form answer", column: "column" };

/** Listed only once something has been typed. */
const SELDOM_MEANT = ["length", "failed"];
const WORDS = /^(?!else\b)[\p{L}\p{N}_ -]{1,40}$/u;

const TEMPLATE_COMPLETION: Extension = [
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

const TEMPLATE: Extension = [
  EditorView.lineWrapping,
  EditorView.decorations.compute(["doc", scopeFacet], markTags),
  TEMPLATE_COMPLETION,
];
