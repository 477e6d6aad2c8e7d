import type { CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import type { RuleSubject } from "../panels/conditions/subjects.ts";
import { CodeBox, type CodeBoxProps } from "./code-box.tsx";
import { completeExpression } from "./expression-completion.ts";

/** A condition or a formula as text, in which names and functions complete. */
export function ExpressionBox({ subjects, ...box }: CodeBoxProps & { subjects: RuleSubject[] }): ReactNode {
  // They are made anew at each keystroke, and a new language would close the list.
  const latest = useRef(subjects);
  useLayoutEffect(() => {
    latest.current = subjects;
  });
  const [language] = useState(() => expressionLanguage(() => latest.current));
  return <CodeBox {...box} language={language} className="min-h-14 font-mono text-sm [font-variant-ligatures:none]" />;
}

function expressionLanguage(subjects: () => RuleSubject[]): Extension {
  function autocomplete({ state, pos, explicit }: CompletionContext): CompletionResult | null {
    const names = subjects().map(({ label, kind, path }) => ({
      label,
      detail: kind === "whole" ? undefined : kind,
      boost: path[0] === "stages" ? -2 : path.at(-1) === "length" ? -1 : 0,
    }));
    const typing = { typed: state.sliceDoc(0, pos), pos, next: state.sliceDoc(pos, pos + 1), explicit };
    const result = completeExpression(typing, names);
    return result && { ...result, update: (_result, _from, _to, context) => autocomplete(context) };
  }
  return [EditorView.lineWrapping, EditorState.languageData.of(() => [{ autocomplete }])];
}
