import { skipToken, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { type ReactNode, use } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { type Field, type FileField, fieldKindOf, fieldName } from "../../../shared/app/field.ts";
import { newUid } from "../../../shared/app/ids.ts";
import { type StageOf, soleSource } from "../../../shared/app/stage.ts";
import { childAppFindings, resultsOf } from "../../../shared/app/validation/child-app.ts";
import { locate } from "../../../shared/app/validation/finding.ts";
import { chooseChildApp, feedChildFile } from "../../../shared/change/gestures/choose-child-app.ts";
import { needsAnswer } from "../../../shared/fields/boolean.ts";
import { optionsOf } from "../../../shared/fields/choice.ts";
import { runningVersion, useApp } from "../../api/app.ts";
import { useTRPC } from "../../api/trpc.ts";
import { useAllApps } from "../../api/use-all-apps.ts";
import { useDraft } from "../../editor/draft/draft-context.ts";
import { FailureRow, ForEachRow, LimitsRow, RunIfRow } from "../../editor/panels/flow-rows.tsx";
import { Block } from "../../editor/panels/layout/block.tsx";
import { Setting } from "../../editor/panels/layout/spot.tsx";
import { Produces } from "../../editor/panels/produces.tsx";
import { RepeatRow } from "../../editor/panels/repeat.tsx";
import { SubjectContext } from "../../editor/panels/subject.ts";
import { offersTo, Takes } from "../../editor/panels/takes.tsx";
import { useEdit, useStageEdit } from "../../editor/panels/use-edit.ts";
import { Arguments, type Parameter } from "../../editor/panels/values/arguments.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Menu } from "../../ui/menu.tsx";
import { joinFacts } from "../../ui/quantities.ts";
import { Select } from "../../ui/select.tsx";

export function ChildAppPanel({ stage }: { stage: StageOf<"app"> }): ReactNode {
  const definition = useDraft((state) => state.content);
  const subject = use(SubjectContext);
  const { child, error } = useChild(stage);
  // The draft's own checks cannot see another App. Saving makes these too.
  const misfits = child ? locate(childAppFindings(definition, stage, child), [], { stage: stage.uid }) : [];
  return (
    <SubjectContext value={{ ...subject, problems: [...subject.problems, ...misfits] }}>
      <Block>
        <ChildAppChoice stage={stage} />
        <ErrorNotice error={error} />
        <ChildAppForm stage={stage} fields={child?.input_schema ?? []} />
      </Block>
      <Takes stage={stage} />
      <Produces stage={stage} action={<ResultsMenu stage={stage} child={child} />} />
      <RunIfRow stage={stage} />
      <ForEachRow stage={stage} />
      <RepeatRow stage={stage} />
      <LimitsRow stage={stage} />
      <FailureRow stage={stage} />
    </SubjectContext>
  );
}

function useChild({ app_id: id, app_version: version }: StageOf<"app">): { child?: AppDefinition; error: unknown } {
  const { apps, versions } = useTRPC();
  const current = useQuery(apps.get.queryOptions(id && !version ? { id, version: "live" } : skipToken));
  const fixed = useQuery(versions.get.queryOptions(id && version ? { id, version } : skipToken));
  const { data, error } = version ? fixed : current;
  return { child: data, error };
}

function ResultsMenu({ stage, child }: { stage: StageOf<"app">; child: AppDefinition | undefined }): ReactNode {
  const change = useStageEdit(stage);
  const items = [...(child ? resultsOf(child).values() : [])].map((result) => ({
    label: result.id,
    shortcut: result.format,
    disabled: stage.artifact_defs.some(({ id }) => id === result.id),
    onSelect: () => change({ artifact_defs: [...stage.artifact_defs, { ...result, uid: newUid() }] }),
  }));
  const trigger = <IconButton icon={Plus} size="sm" label="Add what it produces" disabled={items.length === 0} />;
  return (
    <Menu
      trigger={trigger}
      items={items}
      heading={<span className="text-muted text-sm">Results of {child?.name}</span>}
    />
  );
}

const CURRENT = 0;

export function ChildAppChoice({ stage }: { stage: StageOf<"app"> }): ReactNode {
  const trpc = useTRPC();
  const queries = useQueryClient();
  const edit = useEdit();
  const change = useStageEdit(stage);
  const ownId = useApp().id;
  const apps = useAllApps(false);
  const others = apps.data?.filter(({ id, can }) => id !== ownId && can.run);
  const chosen = apps.data?.find(({ id }) => id === stage.app_id);
  const history = useQuery(trpc.versions.list.queryOptions(stage.app_id ? { id: stage.app_id } : skipToken));
  const choosing = useMutation({
    mutationFn: (id: string) => queries.fetchQuery(trpc.apps.get.queryOptions({ id, version: "live" })),
    onSuccess: (child) => edit(chooseChildApp(stage.uid, child.id, child)),
  });
  const versions = (history.data?.items ?? []).map(({ version, summary }) => ({
    value: version,
    label: joinFacts(`v${version}`, summary),
  }));
  return (
    <>
      <ErrorNotice error={apps.error} />
      <Setting name="app_id" label="App" hint={others?.length === 0 && "There is no other App that you can run yet."}>
        <Select
          value={choosing.isPending ? choosing.variables : stage.app_id}
          placeholder={stage.app_id && others ? "An App that you cannot run" : "Choose an App…"}
          options={(others ?? []).map(({ id, name }) => ({ value: id, label: name }))}
          onChange={(id) => choosing.mutate(id)}
        />
      </Setting>
      {stage.app_id && (
        <Setting name="app_version" label="Version">
          <Select
            value={stage.app_version ?? CURRENT}
            placeholder={`v${stage.app_version}`}
            options={[
              { value: CURRENT, label: `Always its live version${chosen ? `, now v${runningVersion(chosen)}` : ""}` },
              ...versions,
            ]}
            onChange={(version) => change({ app_version: version === CURRENT ? undefined : version })}
          />
        </Setting>
      )}
    </>
  );
}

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
        value={port && soleSource(port)}
        placeholder="Choose where it comes from…"
        options={offersTo(bare, { stage: stage.uid }).map(({ from, label }) => ({ value: from, label }))}
        onChange={(from) => edit(feedChildFile(stage.uid, field.id, from))}
      />
    </Labelled>
  );
}
