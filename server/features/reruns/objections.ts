import { frameOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { tablesReachedBy } from "../../../shared/app/reach.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { reviewOf, startsRuns } from "../../../shared/kinds/registry.ts";
import { keepsNewRows } from "../../../shared/kinds/tool/data-tools.ts";
import type { NewArtifact, Resource } from "../../kernel/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { hasLostRows } from "../kept-rows/index.ts";
import { basisOf, contentOf, type RunContents } from "./basis.ts";
import type { NextRun, Objection } from "./seeds.ts";
import { hasFinished, type StageRecord } from "./stored-run.ts";
import { hasLeftSecondModel, SECOND_MODEL_CHANGED, type Workspace } from "./workspace.ts";

export function usesOf(workspace: Workspace, { run, row }: StageRecord): Promise<Resource[]> {
  return workspace.resourcesOf([row], run.contents.definition, run.stage(row.stage_uid));
}

export async function objectTo(
  workspace: Workspace,
  { run, row, effects }: StageRecord,
  now: RunContents,
  stage: Stage,
  next: NextRun,
  uses: Resource[],
): Promise<Objection | undefined> {
  if (row.pinned && hasFinished(row)) return { reason: "Its output is no longer pinned." };
  if (row.status === "reused" && row.uses === null) return { reason: "The run that made its result is gone." };
  const [was, is] = [
    basisOf(run.contents, run.stage(stage.uid), workspace.skills),
    basisOf(now, stage, workspace.skills),
  ];
  if (was.definition !== is.definition) return { reason: "It has been changed." };
  if (next.answers && was.answers !== is.answers) return { reason: "The answers that it reads are different." };
  if (approvesOtherAnswers(workspace, run.contents, now, stage, next))
    return { reason: "It was approved with other answers than the stages after it would now read." };
  if (was.variables !== is.variables) return { reason: "A variable that it reads has changed." };
  if (was.upstream !== is.upstream) return { reason: "What it takes from earlier stages is different." };
  // Neither a reused stage nor one that sums up a frame carries the calls that a dry run held back.
  const mayHoldStandIns =
    row.status === "reused" ||
    frameOf(now.definition, stage) !== undefined ||
    effects.some(({ status }) => status === "dry_run");
  if (run.row.dry_run && !next.dry_run && mayHoldStandIns) return { reason: "It was a dry run." };
  const wasTried =
    keepsNewRows(stage) ||
    tablesReachedBy(now.definition, stage).some(({ writes }) => writes) ||
    effects.some(({ status }) => status === "dry_run");
  if (run.row.is_test && next.is_test === false && wasTried) return { reason: "It was a test run." };
  const mayHaveClaimed = !run.row.is_test && (keepsNewRows(stage) || startsRuns(stage));
  if (mayHaveClaimed && (await hasLostRows(workspace.db, run.row.id, stage.uid)))
    return { reason: "Another run has taken some of its new rows since." };
  if (startsRuns(stage) && (next.max_items ?? Infinity) > (run.row.max_items ?? Infinity))
    return { reason: "It took fewer items." };
  if (hasLeftSecondModel(stage, uses)) return { reason: SECOND_MODEL_CHANGED };
  const reason = await workspace.changeIn(uses);
  return reason ? { reason } : undefined;
}

/** A named reviewer's approval lets the stages after it go on as they would have then, not with whatever is entered later. */
function approvesOtherAnswers(
  { skills }: Workspace,
  then: RunContents,
  now: RunContents,
  review: Stage,
  { answers, dry_run, only }: NextRun,
): boolean {
  if (!answers || dry_run || only || !reviewOf(review)?.reviewers?.length) return false;
  const graph = graphOf(now.definition);
  const later = new Set([...graph.downstreamOf(review)].flatMap((stage) => [stage, ...graph.upstreamOf(stage)]));
  return [...later].some((stage) => {
    const was = graphOf(then.definition).byUid.get(stage.uid);
    return was !== undefined && basisOf(then, was, skills).answers !== basisOf(now, stage, skills).answers;
  });
}

/** A pin depends on nothing but the condition under which it is delivered. */
export function objectToPin(
  { skills }: Workspace,
  { run, row }: StageRecord,
  now: RunContents,
  stage: Stage,
  pins: NewArtifact[],
): Objection | undefined {
  const isSkipped = row.status === "skipped";
  const outcome = (contents: RunContents, named: Stage, outputs: NewArtifact[] = []): string =>
    fingerprint([
      isSkipped || Object.fromEntries(outputs.map((output) => [output.def_uid, contentOf(output)])),
      (isSkipped || stage.run_if) && basisOf(contents, named, skills),
    ]);
  const then = outcome(run.contents, run.stage(stage.uid), now.results.get(stage.uid)?.outputs);
  return then === outcome(now, stage, pins) ? undefined : {};
}
