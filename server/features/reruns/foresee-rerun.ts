import type { AppDefinition } from "../../../shared/app/definition.ts";
import { frameOf, framesOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { ownForEach, type Stage, stageName } from "../../../shared/app/stage.ts";
import { appsRunBy, childAppOf } from "../../../shared/kinds/registry.ts";
import { splitPath, stepsTo, WHOLE_STAGE } from "../../../shared/run/path.ts";
import { type EffectRow, earlierChildren, findRuns, isWrite, type RunRow, type StageSeed } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { findAnyApp, loadDefinition, runningVersion } from "../apps/index.ts";
import { childKey, planFrom } from "./plan-rerun.ts";
import type { NextRun, Rerun } from "./seeds.ts";
import { hasFinished, StoredRun } from "./stored-run.ts";
import type { Workspace } from "./workspace.ts";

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
    const older = next.dry_run || frameOf(next.definition, stage) ? [] : await olderWrites(stored, stage, seed);
    rerun.repeated.push(...older.map((effect) => ({ ...effect, stage_id })));
    const { dry_run, is_test, max_items } = next;
    for (const child of await childrenTakenUp(db, stage, seedsOf(rerun, stage), dry_run)) {
      const app = appsRunBy(stage).find(({ app_id }) => app_id === child.app_id);
      const definition = app && (await definitionRunBy(db, app));
      if (!definition) continue;
      const below = await foreseeRerun(workspace, child, {
        definition,
        dry_run,
        is_test,
        max_items,
        reuse: "everything",
      });
      const item = child.parent_item ?? WHOLE_STAGE;
      rerun.repeated.push(...below.repeated.map((effect) => ({ ...effect, stage_id, item })));
      const [id = "", reason] = [...below.reasons][0] ?? [];
      const name = stageName(graphOf(definition).byId.get(id) ?? { id });
      if (reason) rerun.reasons.set(stage.id, `In the App that it runs, ${name} runs again. ${reason}`);
    }
  }
  return { ...rerun, repeated: rerun.repeated.filter(isWrite) };
}

/** Of the stages that run again, how many finished items each keeps or, where it has none, how many rounds. */
export function partlyReused(
  definition: AppDefinition,
  { seeds }: Rerun,
): { stage_id: string; count: number; of: "round" | "item" }[] {
  return definition.stages.flatMap((stage) => {
    const own = seeds.get(stage.id);
    if (own?.settled) return [];
    const frames = framesOf(definition).around(stage);
    const kept = [...seeds].flatMap(([path, { settled }]) => {
      const { iteration, id } = splitPath(path);
      const steps = id === stage.id && settled?.status === "reused" ? stepsTo(iteration) : [];
      return (
        (steps.length === frames.length && (steps.findLast(({ isRound }) => !isRound) ?? steps.at(-1))?.path) || []
      );
    });
    const count = new Set(kept).size || (own?.units?.filter(({ status }) => status === "completed").length ?? 0);
    const isOfRounds = frames.length > 0 && frames.every(({ kind }) => kind === "loop");
    return count > 0 ? { stage_id: stage.id, count, of: isOfRounds ? "round" : "item" } : [];
  });
}

/** An agent takes up the calls of Apps that did not finish. */
async function childrenTakenUp(db: Db, stage: Stage, seeds: StageSeed[], dry_run: boolean): Promise<RunRow[]> {
  const parent = childAppOf(stage);
  if (parent) {
    const keys = seeds.flatMap((seed) => keysTakenUp(stage, seed));
    return earlierChildren(db, keys, { dry_run, app_id: parent.app_id });
  }
  const ids = seeds.flatMap(({ effects = [], units = [] }) => {
    const kept = new Set(units.filter(({ status }) => status === "completed").map(({ item }) => item));
    return effects.flatMap(
      ({ status, item, child_run_id }) => (status === "sent" && !kept.has(item) && child_run_id) || [],
    );
  });
  return ids.length > 0 ? findRuns(db, ids) : [];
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

/** Its own, or those of its parts that run again in the iterations of its frames. */
function seedsOf({ seeds }: Rerun, { id }: Stage): StageSeed[] {
  return [...seeds].flatMap(([path, seed]) => (splitPath(path).id === id && !seed.settled ? seed : []));
}

function keysTakenUp(stage: Stage, { keyRoot, units = [] }: StageSeed): string[] {
  const all = ownForEach(stage) ? units : [{ item: WHOLE_STAGE, status: "pending", keyRoot }];
  return all.flatMap((unit) =>
    unit.keyRoot && unit.status !== "completed" ? childKey(unit.keyRoot, stage, unit.item) : [],
  );
}

/** Nothing where that version does not exist, which fails the stage when its turn comes. */
async function definitionRunBy(
  db: Db,
  { app_id, app_version }: { app_id: string; app_version?: number },
): Promise<AppDefinition | undefined> {
  const app = await findAnyApp(db, app_id);
  const version = app_version ?? (app ? runningVersion(app) : 0);
  return app && version <= app.current_version ? loadDefinition(db, app_id, version) : undefined;
}
