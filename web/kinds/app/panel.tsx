import { skipToken, useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { type ReactNode, use } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { newUid } from "../../../shared/app/ids.ts";
import type { StageOf } from "../../../shared/app/stage.ts";
import { childAppFindings, resultsOf } from "../../../shared/app/validation/child-app.ts";
import { locate } from "../../../shared/app/validation/finding.ts";
import { useTRPC } from "../../api/trpc.ts";
import { useDraft } from "../../editor/draft/draft-context.ts";
import { FailureRow } from "../../editor/panels/flow/failure-row.tsx";
import { ForEachRow } from "../../editor/panels/flow/for-each-row.tsx";
import { LimitsRow } from "../../editor/panels/flow/limits-row.tsx";
import { RunIfRow } from "../../editor/panels/flow/run-if-row.tsx";
import { Block } from "../../editor/panels/layout/block.tsx";
import { Produces } from "../../editor/panels/produces/produces.tsx";
import { SubjectContext } from "../../editor/panels/subject.ts";
import { Takes } from "../../editor/panels/takes/takes.tsx";
import { useStageEdit } from "../../editor/panels/use-edit.ts";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Menu } from "../../ui/menu.tsx";
import { ChildAppChoice } from "./child-app-choice.tsx";
import { ChildAppForm } from "./child-app-form.tsx";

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
      <LimitsRow stage={stage} />
      <FailureRow stage={stage} />
    </SubjectContext>
  );
}

function useChild({ app_id: id, app_version: version }: StageOf<"app">): { child?: AppDefinition; error: unknown } {
  const { apps, versions } = useTRPC();
  const current = useQuery(apps.get.queryOptions(id && !version ? { id } : skipToken));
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
