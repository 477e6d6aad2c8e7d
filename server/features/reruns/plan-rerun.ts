import { type FlowNode, flowOf, framesOf, isFrame, stagesIn } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { type Stage, stageName } from "../../../shared/app/stage.ts";
import { variablesOfApp } from "../../../shared/app/variable-reads.ts";
import { plan, type StageState } from "../../../shared/run/plan.ts";
import { readsAny } from "../../../shared/variables.ts";
import type { NewArtifact, RunRow } from "../../kernel/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { callbacksGivenBy, type RunContents } from "./basis.ts";
import { objectTo, objectToPin, usesOf } from "./objections.ts";
import { planFrame } from "./plan-frame.ts";
import {
  handsOut,
  isWhole,
  type Judged,
  type NextRun,
  type Objection,
  type Rerun,
  reused,
  runAgain,
  writesOf,
} from "./seeds.ts";
import { type StageRecord, StoredRun } from "./stored-run.ts";
import type { Workspace } from "./workspace.ts";

export async function planRerun(workspace: Workspace, prior: RunRow, next: NextRun): Promise<Rerun> {
  return planFrom(workspace, await StoredRun.load(workspace.db, prior), next);
}

/** A stage that has handed out the address of a wait is no use to a run that waits there again, so it runs again too. */
export async function planFrom(workspace: Workspace, stored: StoredRun, next: NextRun): Promise<Rerun> {
  const { definition } = next;
  const forced = new Map<Stage, Objection>();
  for (;;) {
    const rerun = await planStages(workspace, stored, next, forced);
    const known = forced.size;
    for (const stage of definition.stages.filter((each) => !forced.has(each))) {
      const frames = framesOf(definition).around(stage);
      // Within a frame, that is decided for each iteration.
      const wait = callbacksGivenBy(definition, stage).find(
        (each) => rerun.open.has(each) && !frames.some(({ stages }) => stages.has(each)),
      );
      if (wait) forced.set(stage, handsOut(wait));
    }
    if (forced.size === known) return rerun;
  }
}

/** A stage is decided before the run starts, so whatever waits for one that runs again does so too. */
async function planStages(
  workspace: Workspace,
  stored: StoredRun,
  next: NextRun,
  forced: Map<Stage, Objection>,
): Promise<Rerun> {
  const { definition, reuse, revisions = [] } = next;
  const vars = readsAny(variablesOfApp(definition)) ? await workspace.variables() : null;
  const now = contentsFor({ ...stored.contents, vars }, next);
  const graph = graphOf(definition);
  const open = new Set<Stage>();
  const rerun: Rerun = { seeds: new Map(), reasons: new Map(), open, repeated: [], redone: new Set(), misfits: [] };
  const inner = await stored.innerRecords();

  /** Within its own frame, what comes after the chosen stage is for `planFrame` to say. */
  async function judge(stage: Stage, node: FlowNode): Promise<Judged> {
    const left = await stored.recordOf(stage.uid);
    const pins = next.pins?.get(stage.id);
    const waitsFor = graph.dependenciesOf(stage).find((source) => open.has(source));
    const chosen =
      typeof reuse === "object" && !(isFrame(node) && node.stages.has(reuse.from)) ? reuse.from : undefined;
    const isAskedFor = reuse === "nothing" || (chosen !== undefined && graph.downstreamOf(chosen).has(stage));
    const uses = left && !isAskedFor && !waitsFor ? await usesOf(workspace, left) : [];
    let objection: Objection | undefined = {};
    if (left && !isAskedFor) {
      if (waitsFor) objection = { reason: `It comes after ${stageName(waitsFor)}, which runs again.` };
      else if (pins) objection = objectToPin(workspace, left, now, stage, pins);
      else objection = (await objectTo(workspace, left, now, stage, next, uses)) ?? forced.get(stage);
    }
    return { left, objection, uses, pins, outputs: now.results.get(stage.uid)?.outputs ?? [] };
  }

  for (const node of flowOf(definition).order) {
    if ([...stagesIn(node)].some((stage) => next.only?.has(stage) === false)) continue;
    if (isFrame(node)) {
      const judged = new Map<Stage, Judged>();
      for (const stage of node.stages) judged.set(stage, await judge(stage, node));
      planFrame(rerun, next, { frame: node, stored, inner, judged });
      continue;
    }
    const { left, objection, uses, pins, outputs } = await judge(node, node);
    const isChosen = typeof reuse === "object" && reuse.from === node;
    if (left && !objection && !isChosen && isWhole(left, node, next)) {
      rerun.seeds.set(node.id, reused(definition, node, left, outputs, uses, pins !== undefined));
      continue;
    }
    if (!left || objection || isChosen || !wouldBeSkipped(left)) open.add(node);
    if (pins) rerun.seeds.set(node.id, { pins });
    else if (left) runAgain(rerun, next, node, left, objection, uses);
    // It was in a frame, whose writes no stage goes on from.
    if (!pins)
      rerun.repeated.push(
        ...writesOf(
          next,
          [...inner.values()].filter(({ row }) => row.stage_uid === node.uid),
        ),
      );
  }
  const kept = new Set(
    definition.stages.flatMap(({ id }) => rerun.seeds.get(id)?.settled?.outputs.map(({ def_uid }) => def_uid) ?? []),
  );
  for (const { def_id } of revisions.filter(({ def_uid }) => !kept.has(def_uid))) {
    const message = `The revision of ${def_id} cannot be used, because its stage is not reused.`;
    rerun.misfits.push({ path: "revisions", message });
  }
  return rerun;
}

/** The next run, as it would be if it reused everything. */
function contentsFor(then: RunContents, { definition, answers, revisions = [] }: NextRun): RunContents {
  const revised = (original: NewArtifact): NewArtifact =>
    revisions.find(({ def_uid }) => def_uid === original.def_uid) ?? original;
  const results = [...then.results].map(
    ([uid, { row, outputs }]) => [uid, { row, outputs: outputs.map(revised) }] as const,
  );
  return { ...then, ...answers, definition, results: new Map(results) };
}

/** A stage can also be marked as skipped because a test of another left it out. */
function wouldBeSkipped({ run, row }: StageRecord): boolean {
  if (row.status !== "skipped") return false;
  if (row.starts > 0) return true;
  const { definition, input, results } = run.contents;
  const others = [...results.values()].filter((result) => result.row !== row);
  const states = [
    ...others.map(({ row }): [string, StageState] => [row.stage_id, { ...row, status: "completed" }]),
    ...framesOf(definition).all.map(({ id }): [string, StageState] => [id, { status: "completed", produced: [] }]),
  ];
  return !plan(definition, new Map(states), Object.keys(input)).ready.includes(row.stage_id);
}

/** Names a stage's child run, and stays the same across the retries and re-runs that take it up. */
export function childKey(keyRoot: string, stage: Stage, item: number): string {
  return fingerprint([keyRoot, stage.uid, item]);
}
