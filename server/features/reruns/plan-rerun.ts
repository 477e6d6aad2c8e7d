import type { AppDefinition } from "../../../shared/app/definition.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { outputsOf } from "../../../shared/app/port-types.ts";
import { type Stage, type StageOf, stageName } from "../../../shared/app/stage.ts";
import { childAppOf } from "../../../shared/kinds/registry.ts";
import type { Issue } from "../../../shared/result.ts";
import { WHOLE_STAGE } from "../../../shared/run/path.ts";
import { plan, type StageState } from "../../../shared/run/plan.ts";
import {
  type ArtifactRow,
  copyArtifact,
  type EffectRow,
  earlierChildren,
  type NewArtifact,
  type Resource,
  type RunRow,
  type StageRow,
  type StageSeed,
} from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { findAnyApp, loadDefinition } from "../apps/index.ts";
import {
  type Answers,
  basisOf,
  contentOf,
  hasFinished,
  type RunContents,
  type StageRecord,
  StoredRun,
} from "./basis.ts";
import { hasLeftSecondModel, SECOND_MODEL_CHANGED, type Workspace } from "./workspace.ts";

/** The run that is to build on an earlier one. */
export interface NextRun extends Pick<RunRow, "dry_run" | "max_items"> {
  definition: AppDefinition;
  /** Absent where they are not known yet, and are taken to be as before. */
  answers?: Answers;
  /** Which finished work it keeps where it can: none, all, or all but a stage and what lies downstream of it. */
  reuse: "nothing" | "everything" | { from: Stage };
  /** Each stands in for its original. */
  revisions?: ArtifactRow[];
  /** By stage id. */
  pins?: ReadonlyMap<string, NewArtifact[]>;
  /** The stages that it has, if not all. */
  only?: ReadonlySet<Stage>;
  /** The uids of the stages whose writes a person has agreed to repeat, if not all. Any other goes on from its own. */
  mayRepeat?: ReadonlySet<string>;
}

interface Rerun {
  /** By stage id. */
  seeds: Map<string, StageSeed>;
  /** By stage id: why finished work that the request would have kept is done again. */
  reasons: Map<string, string>;
  /** The stages whose outcome may be another. */
  open: Set<Stage>;
  /** Writes of the prior run that happen again, under new keys. */
  repeated: EffectRow[];
  /** The uids of the stages of which finished work is done again. */
  redone: Set<string>;
  /** Revisions that cannot be used. */
  misfits: Issue[];
}

/** Why a result cannot stand. It has no reason where the request itself says so. */
interface Objection {
  reason?: string;
}

export async function planRerun(workspace: Workspace, prior: RunRow, next: NextRun): Promise<Rerun> {
  return planFrom(workspace, await StoredRun.load(workspace.db, prior), next);
}

/** A stage is decided before the run starts, so whatever waits for one that runs again does so too. */
async function planFrom(workspace: Workspace, stored: StoredRun, next: NextRun): Promise<Rerun> {
  const { definition, reuse, revisions = [] } = next;
  const now = contentsFor(stored.contents, next);
  const graph = graphOf(definition);
  const open = new Set<Stage>();
  const rerun: Rerun = { seeds: new Map(), reasons: new Map(), open, repeated: [], redone: new Set(), misfits: [] };

  for (const stage of graph.order.filter((each) => next.only?.has(each) ?? true)) {
    const left = await stored.recordOf(stage.uid);
    const outputs = now.results.get(stage.uid)?.outputs ?? [];
    const pins = next.pins?.get(stage.id);
    const waitsFor = graph.dependenciesOf(stage).find((source) => open.has(source));
    const isChosen = typeof reuse === "object" && reuse.from === stage;
    const isAskedFor = reuse === "nothing" || (reuse !== "everything" && graph.downstreamOf(reuse.from).has(stage));
    const uses = left && !isAskedFor && !waitsFor ? await usesOf(workspace, left) : [];
    let objection: Objection | undefined = {};
    if (left && !isAskedFor) {
      if (waitsFor) objection = { reason: `It comes after ${stageName(waitsFor)}, which runs again.` };
      else if (pins) objection = objectToPin(workspace, left, now, stage, pins);
      else objection = await objectTo(workspace, left, now, stage, next, uses);
    }

    if (left && !objection && !isChosen && isWhole(left, stage, next)) {
      rerun.seeds.set(stage.id, reused(definition, stage, left, outputs, uses, pins !== undefined));
      continue;
    }
    if (!left || objection || isChosen || !wouldBeSkipped(left)) open.add(stage);
    if (pins) rerun.seeds.set(stage.id, { pins });
    else if (left) runAgain(rerun, next, stage, left, objection, uses);
  }

  const kept = new Set(
    [...rerun.seeds.values()].flatMap(({ settled }) => settled?.outputs.map(({ def_uid }) => def_uid) ?? []),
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

function usesOf(workspace: Workspace, { run, row }: StageRecord): Promise<Resource[]> {
  return workspace.resourcesOf([row], run.contents.definition, run.stage(row.stage_uid));
}

async function objectTo(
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
  if (was.upstream !== is.upstream) return { reason: "What it takes from earlier stages is different." };
  // A reused stage does not carry the calls that a dry run held back, so it may have had some.
  const mayHoldStandIns = row.status === "reused" || effects.some(({ status }) => status === "dry_run");
  if (run.row.dry_run && !next.dry_run && mayHoldStandIns) return { reason: "It was a dry run." };
  if (childAppOf(stage) && (next.max_items ?? Infinity) > (run.row.max_items ?? Infinity))
    return { reason: "It took fewer items." };
  if (hasLeftSecondModel(stage, uses)) return { reason: SECOND_MODEL_CHANGED };
  const reason = await workspace.changeIn(uses);
  return reason ? { reason } : undefined;
}

/** A pin depends on nothing but the condition under which it is delivered. */
function objectToPin(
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

/** How many items the next run would take. */
function itemsWanted({ items }: StageRow, { for_each }: Stage, { max_items }: NextRun): number {
  return Math.min(items?.available ?? 0, Math.ceil((max_items ?? Infinity) / (for_each?.batch_size ?? 1)));
}

/** Items that failed are no gap for a stage that skips them. */
function isWhole({ row }: StageRecord, stage: Stage, next: NextRun): boolean {
  const { completed = 0, failed = 0 } = row.items ?? {};
  const ended = completed + (stage.for_each?.on_error === "skip" ? failed : 0);
  return hasFinished(row) && ended >= itemsWanted(row, stage, next);
}

/** A stage can also be marked as skipped because a test of another left it out. */
function wouldBeSkipped({ run, row }: StageRecord): boolean {
  if (row.status !== "skipped") return false;
  if (row.starts > 0) return true;
  const { definition, input, results } = run.contents;
  const others = [...results.values()].filter((result) => result.row !== row);
  const states = others.map(({ row }): [string, StageState] => [row.stage_id, { ...row, status: "completed" }]);
  return !plan(definition, new Map(states), Object.keys(input)).ready.includes(row.stage_id);
}

/** It keeps its items, keys and effects too, for a later re-run that takes it up or repeats it. */
function reused(
  definition: AppDefinition,
  stage: Stage,
  { row, units, parts, effects }: StageRecord,
  outputs: NewArtifact[],
  uses: Resource[],
  pinned: boolean,
): StageSeed {
  const { response, items, key_root } = row;
  return {
    settled: { status: "reused", outputs: asOutputsOf(definition, stage, outputs), response, items, pinned },
    uses,
    keyRoot: key_root,
    units: units.map(({ key_root: keyRoot, ...unit }) => ({ ...unit, keyRoot })),
    itemOutputs: asOutputsOf(definition, stage, parts),
    effects: effects.filter(({ status }) => status !== "dry_run"),
  };
}

/** Unfinished stages and items keep their keys and effects, so that what they did is not done again. */
function runAgain(
  rerun: Rerun,
  next: NextRun,
  stage: Stage,
  { row, units, parts, effects }: StageRecord,
  objection: Objection | undefined,
  uses: Resource[],
): void {
  const statuses = new Map(units.map(({ item, status }) => [item, status]));
  const finished = (item: number): boolean =>
    statuses.has(item) ? statuses.get(item) === "completed" : hasFinished(row);
  const hasItemsLeft = row.items ? row.items.completed < itemsWanted(row, stage, next) : !hasFinished(row);
  const keepsItems = !objection && stage.for_each !== undefined && hasItemsLeft;
  const mayRepeat = !keepsItems && (next.mayRepeat?.has(stage.uid) ?? true);
  const repeats = (item: number): boolean => mayRepeat && finished(item);
  const made = next.dry_run ? [] : effects.filter(({ status }) => status !== "dry_run");
  // A child run that is taken up brings its own.
  const isInherited = (item: number): boolean => (childAppOf(stage) ? keepsItems && finished(item) : !repeats(item));

  rerun.seeds.set(stage.id, {
    uses: keepsItems ? uses : [],
    keyRoot: repeats(WHOLE_STAGE) ? undefined : row.key_root,
    units: units.map(({ item, key_root, fingerprint }) => ({
      item,
      fingerprint,
      status: keepsItems && finished(item) ? "completed" : "pending",
      keyRoot: repeats(item) ? undefined : key_root,
    })),
    itemOutputs: keepsItems ? asOutputsOf(next.definition, stage, parts) : [],
    effects: made.filter(({ item }) => isInherited(item)),
  });
  rerun.repeated.push(...made.filter(({ item, status }) => status !== "failed" && repeats(item)));
  if (keepsItems || ![WHOLE_STAGE, ...statuses.keys()].some(finished)) return;
  rerun.redone.add(stage.uid);
  const isAskedFor = typeof next.reuse === "object" && next.reuse.from === stage && !hasItemsLeft;
  if (objection?.reason && !isAskedFor) rerun.reasons.set(stage.id, objection.reason);
}

/** Under the ids that the stage has for them now. */
function asOutputsOf(
  definition: AppDefinition,
  stage: Stage,
  stored: (NewArtifact & { item?: number })[],
): (NewArtifact & { item: number })[] {
  return outputsOf(definition, stage).flatMap((def) =>
    stored
      .filter(({ def_uid }) => def_uid === def.uid)
      .map((found) => ({ ...copyArtifact(found, def), item: found.item ?? WHOLE_STAGE })),
  );
}

/** Names a stage's child run, and stays the same across the retries and re-runs that take it up. */
export function childKey(keyRoot: string, stage: Stage, item: number): string {
  return fingerprint([keyRoot, stage.uid, item]);
}

/**
 * The plan, with the repeats that only a person needs to be told of: those of the runs before the prior one, and those
 * in the child runs that it takes up, under the stages that start them.
 */
export async function foreseeRerun(workspace: Workspace, prior: RunRow, next: NextRun): Promise<Rerun> {
  const { db } = workspace;
  const stored = await StoredRun.load(db, prior);
  const rerun = await planFrom(workspace, stored, next);
  for (const stage of rerun.open) {
    const seed = rerun.seeds.get(stage.id) ?? {};
    if (seed.pins) continue;
    const stage_id = stored.contents.results.get(stage.uid)?.row.stage_id ?? stage.id;
    const older = next.dry_run ? [] : await olderWrites(stored, stage, seed);
    rerun.repeated.push(...older.map((effect) => ({ ...effect, stage_id })));
    const parent = childAppOf(stage);
    if (!parent) continue;
    const { dry_run, max_items } = next;
    const children = await earlierChildren(db, keysTakenUp(stage, seed), { dry_run, app_id: parent.app_id });
    const definition = children.length > 0 ? await definitionRunBy(db, parent) : undefined;
    if (!definition) continue;
    for (const child of children) {
      const below = await foreseeRerun(workspace, child, { definition, dry_run, max_items, reuse: "everything" });
      const item = child.parent_item ?? WHOLE_STAGE;
      rerun.repeated.push(...below.repeated.map((effect) => ({ ...effect, stage_id, item })));
      const [id = "", reason] = [...below.reasons][0] ?? [];
      const name = stageName(graphOf(definition).byId.get(id) ?? { id });
      if (reason) rerun.reasons.set(stage.id, `In the App that it runs, ${name} runs again. ${reason}`);
    }
  }
  return rerun;
}

/** A write that the prior run was to repeat, but did not get to or held back, is now this run's to repeat. */
async function olderWrites(prior: StoredRun, stage: Stage, seed: StageSeed): Promise<EffectRow[]> {
  const keyRoots = new Map(seed.units?.map(({ item, keyRoot }) => [item, keyRoot]));
  const settled = new Set(seed.units?.filter(({ status }) => status === "completed").map(({ item }) => item));
  const writes: EffectRow[] = [];
  for (let run: StoredRun | undefined = prior; run; run = await run.prior()) {
    const left = await run.recordOf(stage.uid);
    if (!left || run.row.dry_run) continue;
    const rootsThen = new Map(left.units.map(({ item, key_root }) => [item, key_root]));
    const isTakenUp = (item: number): boolean =>
      childAppOf(stage) !== undefined &&
      (keyRoots.get(item) ?? seed.keyRoot) === (rootsThen.get(item) ?? left.row.key_root);
    const made = left.effects.filter(({ item, status }) => status !== "failed" && !settled.has(item));
    if (run !== prior) writes.push(...made.filter(({ item }) => !isTakenUp(item)));
    if (hasFinished(left.row) && !left.row.pinned) break;
    for (const { item } of made) settled.add(item);
  }
  return writes;
}

function keysTakenUp(stage: Stage, { keyRoot, units = [] }: StageSeed): string[] {
  const all = stage.for_each ? units : [{ item: WHOLE_STAGE, status: "pending", keyRoot }];
  return all.flatMap((unit) =>
    unit.keyRoot && unit.status !== "completed" ? childKey(unit.keyRoot, stage, unit.item) : [],
  );
}

/** Nothing where that version does not exist, which fails the stage when its turn comes. */
async function definitionRunBy(db: Db, { app_id, app_version }: StageOf<"app">): Promise<AppDefinition | undefined> {
  const app = await findAnyApp(db, app_id);
  const version = app_version ?? app?.current_version ?? 0;
  return app && version <= app.current_version ? loadDefinition(db, app_id, version) : undefined;
}
