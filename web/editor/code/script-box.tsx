import { EditorState } from "@codemirror/state";
import { clsx } from "clsx";
import { type ReactNode, useMemo } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import type { Stage, StageOf } from "../../../shared/app/stage.ts";
import { formNames, namesInScope } from "../../../shared/app/stage-scope.ts";
import { useDraft } from "../draft/draft-context.ts";
import { CodeBox, type CodeBoxProps } from "./code-box.tsx";
import { completeContext, type ScriptScope, scriptScope } from "./script-completion.ts";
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
  const language = useMemo(
    () => [
      SCRIPT_LANGUAGES[script_lang],
      COMPLETION,
      scriptScope.of({ language: script_lang, members: membersOf(definition, stage) }),
    ],
    [definition, stage, script_lang],
  );
  return (
    <CodeBox
      {...box}
      language={language}
      className={clsx("font-mono text-sm [font-variant-ligatures:none]", className)}
    />
  );
}

function membersOf(definition: AppDefinition, stage: Stage): ScriptScope["members"] {
  const names = namesInScope(definition, stage);
  const item = names.find(({ kind }) => kind === "item");
  const members: ScriptScope["members"] = new Map([
    ["input", formNames(definition.input_schema).filter(({ kind }) => kind === "field")],
    ["artifacts", names.filter(({ kind }) => kind === "port")],
  ]);
  if (item) members.set("item", item.members());
  return members;
}
