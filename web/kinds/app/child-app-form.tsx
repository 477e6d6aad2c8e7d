import type { ReactNode } from "react";
import { type Field, type FileField, fieldKindOf, fieldName } from "../../../shared/app/field.ts";
import type { StageOf } from "../../../shared/app/stage.ts";
import { feedChildFile } from "../../../shared/change/gestures/choose-child-app.ts";
import { needsAnswer } from "../../../shared/fields/boolean.ts";
import { optionsOf } from "../../../shared/fields/choice.ts";
import { useDraft } from "../../editor/draft/draft-context.ts";
import { offersTo } from "../../editor/panels/takes/offers.ts";
import { useEdit, useStageEdit } from "../../editor/panels/use-edit.ts";
import type { Parameter } from "../../editor/panels/values/argument.tsx";
import { Arguments } from "../../editor/panels/values/arguments.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Select } from "../../ui/select.tsx";

/** The form of the App that a stage runs, filled in with templates and edges. */
export function ChildAppForm({ stage, fields }: { stage: StageOf<"app">; fields: Field[] }): ReactNode {
  const change = useStageEdit(stage);
  return (
    <>
      {fields.map((field) => field.type === "file" && <FileSource key={field.uid} stage={stage} field={field} />)}
      <Arguments
        stage={stage}
        spot="input"
        parameters={fields.filter(({ type }) => type !== "file").map(parameterOf)}
        values={stage.input}
        onChange={(input) => change({ input })}
      />
    </>
  );
}

function parameterOf(field: Field): Parameter {
  const parameter = { key: field.id, label: fieldName(field), hint: field.description, isRequired: needsAnswer(field) };
  const { holds } = fieldKindOf(field);
  if (holds === "range") return { ...parameter, blank: { from: "", to: "" } };
  if (holds === "list") return { ...parameter, blank: [] };
  return { ...parameter, blank: "", choices: optionsOf(field) };
}

function FileSource({ stage, field }: { stage: StageOf<"app">; field: FileField }): ReactNode {
  const definition = useDraft((state) => state.content);
  const edit = useEdit();
  const port = stage.artifact_inputs.find(({ id }) => id === field.id);
  // What the stage takes under another name can be chosen too.
  const bare = {
    ...definition,
    stages: definition.stages.map((other) => (other === stage ? { ...stage, artifact_inputs: [] } : other)),
  };
  return (
    <Labelled label={fieldName(field)} hint={field.description}>
      <Select
        value={port?.from}
        placeholder="Choose where it comes from…"
        options={offersTo(bare, { stage: stage.uid }).map(({ from, label }) => ({ value: from, label }))}
        onChange={(from) => edit(feedChildFile(stage.uid, field.id, from))}
      />
    </Labelled>
  );
}
