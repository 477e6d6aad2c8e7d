import { type ReactNode, useMemo } from "react";
import { portCarrying, sourceNamedBy } from "../../../shared/app/artifact-references.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { findUnknownName, namesInScope } from "../../../shared/app/stage-scope.ts";
import { applyFix } from "../../../shared/change/gestures/apply-fix.ts";
import { useDraft, useDraftActions } from "../draft/draft-context.ts";
import { useEditorStore } from "../editor-store.ts";
import { CodeBox, type CodeBoxProps } from "./code-box.tsx";
import { templateLanguage } from "./template-language.ts";
import type { TemplateScope } from "./template-scope.ts";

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
