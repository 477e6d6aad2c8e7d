import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { graphOf } from "../../../../shared/app/graph.ts";
import { outputsOf } from "../../../../shared/app/port-types.ts";
import { FORM } from "../../../../shared/app/stage.ts";
import { EMPTY_RUN_VIEW, type RunView, type StageView, stageView } from "../../../../shared/run/run-view.ts";
import type { Progress } from "../../../runs/live-run.ts";

/**
 * What the canvas shows of a run, under the ids that the draft has now. Traces and replies are left out, so that they
 * do not redraw it. So are the stages that a test of one stage passed over.
 */
export function marksOnDraft({ definition, view }: Progress, draft: AppDefinition, tested?: string): RunView {
  const stages = definition.stages.flatMap((then): [string, StageView][] => {
    const now = graphOf(draft).byUid.get(then.uid);
    const { log, artifacts } = stageView(view, then.id);
    if (!now || (tested !== undefined && then.id !== tested && log?.status === "skipped")) return [];
    const uids = new Map(outputsOf(definition, then).map(({ id, uid }) => [id, uid]));
    const renamed = outputsOf(draft, now).flatMap(({ id, uid }) =>
      artifacts.filter(({ def_id }) => uids.get(def_id) === uid).map((artifact) => ({ ...artifact, def_id: id })),
    );
    return [[now.id, { log, artifacts: renamed, spells: [], trace: [], writing: {} }]];
  });
  const form = stageView(view, FORM);
  const files = form.artifacts.flatMap((file) => {
    const then = graphOf(definition).fieldsById.get(file.def_id);
    return draft.input_schema.filter(({ uid }) => uid === then?.uid).map(({ id }) => ({ ...file, def_id: id }));
  });
  stages.push([FORM, { ...form, artifacts: files }]);
  return { ...EMPTY_RUN_VIEW, status: view.status, stages: Object.fromEntries(stages) };
}
