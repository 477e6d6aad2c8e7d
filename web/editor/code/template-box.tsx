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
import { createContext, type ReactNode, use, useMemo } from "react";
import { flowNameInWords } from "../../../shared/app/condition-words.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { deriveId } from "../../../shared/app/ids.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import {
  findUnknownName,
  nameAt,
  namesInScope,
  type ScopeName,
  scopePaths,
  withVariables,
} from "../../../shared/app/stage-scope.ts";
import { throughPort } from "../../../shared/app/validation/loops.ts";
import { applyFix } from "../../../shared/change/gestures/apply-fix.ts";
import { referencesIn } from "../../../shared/language/condition.ts";
import { POSITIONS } from "../../../shared/language/evaluate.ts";
import { type Block, listPathOf, TemplateReader } from "../../../shared/language/parse-template.ts";
import { attemptParse } from "../../../shared/language/syntax.ts";
import { writeItemPath, writeTemplatePath } from "../../../shared/language/template-names.ts";
import { memoize } from "../../../shared/memoize.ts";
import type { Variables } from "../../../shared/variables.ts";
import { useVariables } from "../../api/use-variables.ts";
import { useDraft, useDraftActions } from "../draft/draft-context.ts";
import { useEditorStore } from "../editor-store.ts";
import { CodeBox, type CodeBoxProps } from "./code-box.tsx";
import { completeExpression, functionsFor, writing } from "./expression-completion.ts";

/** What a template that belongs to no stage can name, as a trigger's can its event. */
export const OuterNames = createContext<ScopeName[]>([]);

/** A text in which `{{` offers what the stage can name, or with no stage the `OuterNames`. */
export function TemplateBox({ stage, ...box }: CodeBoxProps & { stage?: Stage }): ReactNode {
  return stage ? <StageTemplateBox stage={stage} {...box} /> : <OuterTemplateBox {...box} />;
}

function OuterTemplateBox(box: CodeBoxProps): ReactNode {
  const names = use(OuterNames);
  const language = useMemo(
    () =>
      templateLanguage({
        offered: names,
        knows: (path) => !findUnknownName(names, path),
        itemOf: (loop) => nameAt(names, listPathOf(loop) ?? [])?.element,
      }),
    [names],
  );
  return <CodeBox {...box} language={language} />;
}

function StageTemplateBox({ stage: typedIn, ...box }: CodeBoxProps & { stage: Stage }): ReactNode {
  // What can be named does not depend on the text, and a new language would set the editor up again at each keystroke.
  const definition = useDraft((state) => state.structure);
  const stage = graphOf(definition).byUid.get(typedIn.uid) ?? typedIn;
  const { edit } = useDraftActions();
  const store = useEditorStore();
  const variables = useVariables();
  const language = useMemo(() => {
    const addField = (id: string): void => edit(applyFix({ kind: "add_field", id }));
    const onCompleting = (isCompleting: boolean): void =>
      store.setState({ completing: isCompleting ? stage.uid : undefined });
    return templateLanguage({ ...scopeOf(definition, stage, variables), addField, onCompleting });
  }, [definition, stage, variables, edit, store]);
  return <CodeBox {...box} language={language} />;
}

function scopeOf(
  definition: AppDefinition,
  stage: Stage,
  variables: Variables | undefined,
): Pick<TemplateScope, "offered" | "knows" | "itemOf"> {
  const names = withVariables(namesInScope(definition, stage), variables);
  const knows = (path: string[]): boolean => !findUnknownName(names, throughPort({ definition, stage }, path));
  function itemOf(loop: Block): ScopeName | undefined {
    const list = listPathOf(loop);
    return list && nameAt(names, throughPort({ definition, stage }, list))?.element;
  }
  // A file is read only through a port, and `item` says the same as the port that is gone over.
  const offered = names.filter(({ kind, type, name }) =>
    kind === "field" ? type !== "file" : name !== stage.for_each?.over,
  );
  return { offered, knows, itemOf };
}

interface TemplateScope {
  offered: ScopeName[];
  knows(path: string[]): boolean;
  itemOf(loop: Block): ScopeName | undefined;
  addField?(id: string): void;
  onCompleting?(isCompleting: boolean): void;
}

const scopeFacet = Facet.define<TemplateScope, TemplateScope | undefined>({ combine: ([scope]) => scope });

/** Tags are read one by one, so that one left open while it is typed does not blank the others. */
const TAG = /(?<!\\)\{\{(?:(?:"[^"\n]*"|[^{}\n"])*|[^{}\n]*)\}\}/g;
const BLOCK_TAG = /^\{\{(?:[#/^]|\s*else\b)/;

const CHIP = "box-decoration-clone rounded-sm px-1 py-px font-mono text-[0.92em]";
const MARKS = {
  known: Decoration.mark({ class: `${CHIP} bg-accent-soft text-accent`, attributes: { spellcheck: "false" } }),
  keyword: Decoration.mark({ class: `${CHIP} bg-fill text-muted`, attributes: { spellcheck: "false" } }),
};

function faultMark(title: string | undefined): Decoration {
  return Decoration.mark({
    class: `${CHIP} bg-danger-soft text-danger underline decoration-wavy underline-offset-2`,
    attributes: { spellcheck: "false", title: title ?? "" },
  });
}

function templateLanguage(scope: TemplateScope): Extension {
  return [TEMPLATE, scopeFacet.of(scope)];
}

/** A scope outlasts typing, so a value's tag is parsed once for the loops that it is in, and not at each keystroke. */
const judged = memoize((_: TemplateScope) => new Map<string, Decoration>());

function markTags(state: EditorState): DecorationSet {
  const scope = state.facet(scopeFacet);
  const known = scope && judged(scope);
  const reader = new TemplateReader();
  return Decoration.set(
    [...state.doc.toString().matchAll(TAG)].map(({ 0: tag, index }) => {
      const key = reader.loops.map((loop) => loop.tag).join("") + tag;
      const mark = known?.get(key) ?? markFor(tag, reader, scope);
      if (!BLOCK_TAG.test(tag)) known?.set(key, mark);
      return mark.range(index, index + tag.length);
    }),
  );
}

function markFor(text: string, reader: TemplateReader, scope: TemplateScope | undefined): Decoration {
  const read = attemptParse(() => reader.read({ text, start: 0 }), "This cannot be read.");
  if (!read.ok) return faultMark(read.issues[0]?.message);
  if (!read.value || read.value.kind === "text") return MARKS.keyword;
  const isKnown = referencesIn(read.value.expression).every(({ path }) => scope?.knows(path));
  return isKnown
    ? MARKS.known
    : faultMark(scope?.addField ? "This stage does not know this name." : "This name is not known here.");
}

/** The blocks that are open at the end of a text. A tag that cannot be read opens none. */
function readerAfter(text: string): TemplateReader {
  const reader = new TemplateReader();
  for (const [tag] of text.matchAll(TAG)) {
    if (BLOCK_TAG.test(tag)) attemptParse(() => reader.read({ text: tag, start: 0 }), "");
  }
  return reader;
}

const OPEN_TAG = /(?<!\\)\{\{\s*([^{}]*)$/;
const BLOCK_START = /^(?:#|else\s+)(if|unless|each)\s+/;
/** Anything more than a name, which may have spaces until it is made a field. */
const COMPUTES = /^(?:\[[^\]]*\]|[^[])*?[(!=<>&|+*%"]/;
const ORIGINS: Partial<Record<ScopeName["kind"], string>> = { field: "form answer", column: "column" };

/** Listed after the data. */
const ABOUT_THE_RUN = ["stages", "run"];

/** Listed only once something has been typed. */
const SELDOM_MEANT = ["length", "failed"];
const WORDS = /^(?!else\b)[\p{L}\p{N}_ -]{1,40}$/u;

const TEMPLATE_COMPLETION: Extension = [
  EditorState.languageData.of(() => [{ autocomplete: completeName }]),
  ViewPlugin.define(reportCompleting),
];

function completeName(context: CompletionContext): CompletionResult | null {
  const result = completeTag(context);
  // At once, since a list that waits for its next answer ignores Enter.
  return result && { ...result, update: (_result, _from, _to, next) => completeName(next) };
}

function completeTag({ state, pos, explicit }: CompletionContext): CompletionResult | null {
  const tag = openTagAt(state, pos);
  const scope = state.facet(scopeFacet);
  if (tag === undefined || !scope) return null;
  const reader = readerAfter(state.sliceDoc(0, pos));
  const [start = "", block] = BLOCK_START.exec(tag) ?? [];
  const typed = tag.slice(start.length);
  if (COMPUTES.test(typed)) {
    const names = namesFor(scope, reader.loops, true).map(({ completion }) => completion);
    return completeExpression({ typed, pos, next: state.sliceDoc(pos, pos + 1), explicit }, names);
  }
  const known = namesFor(scope, reader.loops, false)
    .filter(({ path }) => typed !== "" || path.length === 1 || !SELDOM_MEANT.includes(path.at(-1) ?? ""))
    .filter(({ name }) => block !== "each" || name?.element || (name?.open && name.type !== "row"))
    .map(({ completion }) => ({ ...completion, apply: closeTag }));
  const functions = functionsFor(typed).filter(({ label }) => block !== "each" || label === "split");
  const options = [...known, ...functions, ...(block ? [] : blockWords(typed, reader))];
  return { from: pos - typed.length, options: block === "each" ? options : [...options, ...newField(typed, scope)] };
}

interface Offer {
  path: string[];
  name?: ScopeName;
  completion: Completion;
}

/** The items of the loops come first. An outer one can be reached only by the name that `as` gave it. */
function namesFor(scope: TemplateScope, loops: Block[], isOperand: boolean): Offer[] {
  const items = loops.flatMap((loop): ScopeName[] => {
    const name = loop.alias?.path[0] ?? (loop === loops.at(-1) ? "this" : undefined);
    return name ? [{ type: "text", members: () => [], ...scope.itemOf(loop), kind: "item", name }] : [];
  });
  const inWords = (path: string[], { kind }: ScopeName): string | undefined =>
    kind === "field" || (kind === "port" && path.length === 1) ? undefined : flowNameInWords(path);
  const offer = (path: string[], name: ScopeName, label: string, boost: number): Offer => ({
    path,
    name,
    completion: { label, detail: inWords(path, name) ?? ORIGINS[name.kind] ?? name.type, boost },
  });
  return [
    ...scopePaths(items).map(({ path, name }) =>
      offer(path, name, writeItemPath(path, isOperand), path.length > 1 ? 4 : 3),
    ),
    ...[...(loops.length > 0 ? POSITIONS.keys() : [])].map((label) => ({
      path: [label],
      completion: { label, detail: "position", boost: 2 },
    })),
    ...scopePaths(scope.offered).map(({ path, name }) => {
      const boost = ABOUT_THE_RUN.includes(path[0] ?? "")
        ? -2
        : name.name === "length"
          ? -1
          : Number(name.kind !== "field");
      return offer(path, name, isOperand ? writeItemPath(path, true) : writeTemplatePath(path), boost);
    }),
  ];
}

const BLOCKS = { "#each": "for each row or item", "#if": "only when", "#unless": "except when" };

function blockWords(typed: string, { closing }: TemplateReader): Completion[] {
  const section = { name: "Blocks", rank: 0 };
  const opening = Object.entries(BLOCKS).map(([label, detail]) => ({
    label,
    detail,
    apply: writing(`${label} `, true),
  }));
  const ending = closing ? [`/${closing}`, "else"].map((label) => ({ label, apply: closeTag })) : [];
  return [...ending, ...opening].filter(({ label }) => label.startsWith(typed)).map((word) => ({ ...word, section }));
}

/** Words that name nothing yet can become a field, so that a goal can be written before its form. */
function newField(typed: string, scope: TemplateScope): Completion[] {
  if (!scope.addField) return [];
  // With nothing typed it is the way to a first field, and otherwise the last resort.
  const section = { name: "New form field", rank: typed === "" ? -1 : 2 };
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
    scope.addField?.(id);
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
    if (isCompleting !== wasCompleting) view.state.facet(scopeFacet)?.onCompleting?.(isCompleting);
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
