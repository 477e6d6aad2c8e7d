import { branchOf } from "../../../shared/app/branches.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { FormInput } from "../../../shared/app/field.ts";
import { frameOf, framesOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { outputsOf } from "../../../shared/app/port-types.ts";
import { parseFrom, type Stage, sourcesOf, stageName } from "../../../shared/app/stage.ts";
import { kindOf } from "../../../shared/kinds/registry.ts";
import { conditionReferences, evaluateCondition } from "../../../shared/language/condition.ts";
import { type NewArtifact, runsWithResults, type StageSeed, stageScope } from "../../kernel/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { type Answers, type NextRun, planRerun, stagesNamedBy, type Workspace } from "../reruns/index.ts";
import { findPins, pinnedTogether, refit } from "./pins.ts";
import type { PinRow } from "./tables.ts";

/** Pins and earlier results are their runner's own. */
export interface Tester {
  workspace: Workspace;
  userId: string;
  appId: string;
  definition: AppDefinition;
}

type Seeds = Map<string, StageSeed>;

/** How many earlier runs a test of one stage considers. */
const CANDIDATES = 10;

/** By stage id. */
export async function allPins(tester: Tester): Promise<Map<string, NewArtifact[]>> {
  const pinned = await loadPins(tester);
  const all = new Map<string, NewArtifact[]>();
  for (const stage of tester.definition.stages) {
    const pins = await pinned(stage);
    if (pins) all.set(stage.id, pins);
  }
  return all;
}

export async function seedPins(tester: Tester): Promise<Seeds> {
  return new Map([...(await allPins(tester))].map(([id, pins]) => [id, { pins }]));
}

/** What the stage builds on comes from pins, or else from one earlier run as far as that can be reused, or else runs. */
export async function seedStageTest(
  tester: Tester,
  tested: Stage,
  run: Pick<NextRun, "dry_run" | "max_items"> & { answers: Answers },
): Promise<Seeds> {
  const { definition } = tester;
  const pinned = await loadPins(tester);
  const seeds: Seeds = new Map(
    definition.stages.map(({ id }) => [id, { settled: { status: "skipped", outputs: [], facts: { omitted: true } } }]),
  );
  const pins = new Map<string, NewArtifact[]>();
  const needed = new Set([tested]);
  for (const stage of needed) {
    const frame = framesOf(definition).around(stage).at(-1);
    // A pin of a stage in a group holds all the items, and a stage that is tested there takes one at a time.
    const sharesGroup = frameOf(definition, tested, "group") && frame?.stages.has(tested);
    const outputs = stage === tested || sharesGroup ? undefined : await pinned(stage);
    if (outputs) pins.set(stage.id, outputs);
    const runs = outputs && !frame ? decidedByAnswers(stage, run.answers.input) : undefined;
    if (outputs && runs) seeds.set(stage.id, { settled: { status: "reused", outputs, pinned: true } });
    if (runs !== undefined) continue;
    seeds.set(stage.id, { pins: outputs });
    // What another frame comes to takes all of its stages.
    const whole = frame && !frame.stages.has(tested) ? frame.stages : [];
    for (const source of [...whole, ...neededBy(definition, stage)]) needed.add(source);
  }
  for (const stage of framesOf(definition).around(tested).at(-1)?.stages ?? [tested]) needed.delete(stage);
  const wanted = [...needed].filter(({ id }) => !pins.has(id));
  const next: NextRun = { ...run, definition, reuse: "everything", pins, only: needed };
  return new Map([...seeds, ...(await fromOneRun(tester, next, wanted))]);
}

function neededBy(definition: AppDefinition, stage: Stage): Stage[] {
  const ids = [
    ...stage.artifact_inputs.flatMap(sourcesOf).map((from) => parseFrom(from).owner),
    ...[...branchOf(definition, stage).keys()].map(({ id }) => id),
  ];
  return [...ids.flatMap((id) => graphOf(definition).byId.get(id) ?? []), ...stagesNamedBy(definition, stage)];
}

/** Whether its condition lets it run. Nothing where its sources are needed, to tell that or to be passed on. */
function decidedByAnswers(stage: Stage, input: FormInput): boolean | undefined {
  const { run_if, artifact_inputs } = stage;
  if (!run_if) return true;
  const names = conditionReferences(run_if);
  const upstream = ["stages", "vars", ...artifact_inputs.map(({ id }) => id)];
  if (!names.ok || names.value.some(({ path: [head = ""] }) => upstream.includes(head))) return undefined;
  const holds = evaluateCondition(run_if, stageScope(input, {}, []));
  return holds.ok ? holds.value || (kindOf(stage).passesPorts ? undefined : false) : undefined;
}

/** The results of the latest run among those that can give the most of them. */
async function fromOneRun(tester: Tester, next: NextRun, wanted: Stage[]): Promise<[string, StageSeed][]> {
  let best: [string, StageSeed][] = [];
  const author = { app_id: tester.appId, runner_id: tester.userId };
  const uids = wanted.map(({ uid }) => uid);
  for (const candidate of await runsWithResults(tester.workspace.db, author, uids, CANDIDATES)) {
    const { seeds } = await planRerun(tester.workspace, candidate, next);
    const reused = wanted.flatMap(({ id }): [string, StageSeed][] => {
      const { settled, uses, units } = seeds.get(id) ?? {};
      return settled ? [[id, { settled, uses, units: units?.filter(({ error }) => error) }]] : [];
    });
    if (reused.length > best.length) best = reused;
    if (best.length === wanted.length) break;
  }
  return best;
}

async function loadPins({
  workspace: { db },
  userId,
  appId,
  definition,
}: Tester): Promise<(stage: Stage) => Promise<NewArtifact[] | undefined>> {
  const rows = await findPins(db, { app_id: appId, user_id: userId });
  const pinsOf = ({ uid }: Stage): PinRow[] => rows.filter(({ stage_uid }) => stage_uid === uid);
  return async (stage) => {
    const own = pinsOf(stage);
    const isPinned = (each: Stage): boolean => pinsOf(each).length > 0 || outputsOf(definition, each).length === 0;
    if (own.length === 0 || !pinnedTogether(definition, stage).every(isPinned)) return undefined;
    const pins = await refit(db, definition, stage, own);
    if (pins.ok) return pins.value;
    const message = `${stageName(stage)} has changed since its output was pinned. ${pins.issues.join(" ")} Unpin it to go on.`;
    throw new Refusal("conflict", message, [{ path: `stages[${definition.stages.indexOf(stage)}]`, message }]);
  };
}
