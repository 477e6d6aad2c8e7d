import type { EditorState, Extension } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import { templateReferences } from "../../../shared/language/template.ts";
import { memoize } from "../../../shared/memoize.ts";
import { TEMPLATE_COMPLETION } from "./template-completion.ts";
import { scopeFacet, type TemplateScope } from "./template-scope.ts";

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

const TEMPLATE: Extension = [
  EditorView.lineWrapping,
  EditorView.decorations.compute(["doc", scopeFacet], markTags),
  TEMPLATE_COMPLETION,
];

export function templateLanguage(scope: TemplateScope): Extension {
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
