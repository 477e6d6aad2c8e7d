import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { EditorState, Facet } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { clsx } from "clsx";
import { type ReactNode, useMemo } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import type { ScriptLanguage, Stage, StageOf } from "../../../shared/app/stage.ts";
import { flowNames, formNames, namesInScope, type ScopeName, withVariables } from "../../../shared/app/stage-scope.ts";
import type { Variables } from "../../../shared/variables.ts";
import { useVariables } from "../../api/use-variables.ts";
import { useDraft } from "../draft/draft-context.ts";
import { CodeBox, type CodeBoxProps } from "./code-box.tsx";
import { SCRIPT_LANGUAGES } from "./script-languages.ts";

const COMPLETION = EditorState.languageData.of(() => [{ autocomplete: completeContext }]);

export function ScriptBox({
  stage: typedIn,
  className,
  ...box
}: CodeBoxProps & { stage: StageOf<"script"> }): ReactNode {
  const definition = useDraft((state) => state.structure);
  const stage = graphOf(definition).byUid.get(typedIn.uid) ?? typedIn;
  const { script_lang } = typedIn;
  const variables = useVariables();
  const language = useMemo(
    () => [
      SCRIPT_LANGUAGES[script_lang],
      COMPLETION,
      scriptScope.of({ language: script_lang, members: membersOf(definition, stage, variables) }),
    ],
    [definition, stage, variables, script_lang],
  );
  return (
    <CodeBox
      {...box}
      language={language}
      className={clsx("font-mono text-sm [font-variant-ligatures:none]", className)}
    />
  );
}

function membersOf(definition: AppDefinition, stage: Stage, variables: Variables | undefined): ScriptScope["members"] {
  const names = namesInScope(definition, stage);
  const item = names.find(({ kind }) => kind === "item");
  const members: ScriptScope["members"] = new Map([
    ["input", formNames(definition.input_schema).filter(({ kind }) => kind === "field")],
    ["artifacts", names.filter(({ kind }) => kind === "port")],
  ]);
  if (item) members.set("item", item.members());
  for (const each of withVariables(flowNames(definition, stage), variables)) members.set(each.name, each.members());
  return members;
}

interface ScriptScope {
  language: ScriptLanguage;
  /** What `ctx` has for this stage, each with its own keys. */
  members: Map<string, readonly ScopeName[]>;
}

const scriptScope = Facet.define<ScriptScope, ScriptScope | undefined>({ combine: ([scope]) => scope });

const MEMBER = /\bctx\.(?:(\w+)(\??\.|\[["']))?(\w*)$/;

function completeContext({ state, pos }: CompletionContext): CompletionResult | null {
  const scope = state.facet(scriptScope);
  const match = MEMBER.exec(state.sliceDoc(state.doc.lineAt(pos).from, pos));
  if (!scope || !match) return null;
  const [, owner, opener, typed = ""] = match;
  const result = { from: pos - typed.length, validFor: /^\w*$/ };
  if (!owner) return { ...result, options: [...scope.members.keys(), "call"].map((label) => ({ label })) };
  const options = (scope.members.get(owner) ?? []).map(({ name, type }) => {
    const needsBrackets = opener === "." && (scope.language === "python" || !/^[A-Za-z_]\w*$/.test(name));
    return { label: name, detail: type, apply: needsBrackets ? inBrackets : name };
  });
  return { ...result, options };
}

/** Takes the dot away again. */
function inBrackets(view: EditorView, { label }: Completion, from: number, to: number): void {
  const insert = `[${JSON.stringify(label)}]`;
  view.dispatch({
    changes: { from: from - 1, to, insert },
    selection: { anchor: from - 1 + insert.length },
    userEvent: "input.complete",
  });
}
