import { skipToken, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { StageOf } from "../../../shared/app/stage.ts";
import { chooseChildApp } from "../../../shared/change/gestures/choose-child-app.ts";
import { useApp } from "../../api/app.ts";
import { useTRPC } from "../../api/trpc.ts";
import { useAllApps } from "../../api/use-all-apps.ts";
import { Setting } from "../../editor/panels/layout/setting.tsx";
import { useEdit, useStageEdit } from "../../editor/panels/use-edit.ts";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { joinFacts } from "../../ui/quantities.ts";
import { Select } from "../../ui/select.tsx";

const CURRENT = 0;

export function ChildAppChoice({ stage }: { stage: StageOf<"app"> }): ReactNode {
  const trpc = useTRPC();
  const queries = useQueryClient();
  const edit = useEdit();
  const change = useStageEdit(stage);
  const ownId = useApp().id;
  const apps = useAllApps(false);
  const others = apps.data?.filter(({ id, can }) => id !== ownId && can.run);
  const history = useQuery(trpc.versions.list.queryOptions(stage.app_id ? { id: stage.app_id } : skipToken));
  const choosing = useMutation({
    mutationFn: (id: string) => queries.fetchQuery(trpc.apps.get.queryOptions({ id })),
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
            options={[{ value: CURRENT, label: "Always its current version" }, ...versions]}
            onChange={(version) => change({ app_version: version === CURRENT ? undefined : version })}
          />
        </Setting>
      )}
    </>
  );
}
