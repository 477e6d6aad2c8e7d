import { sql } from "kysely";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { frameId, frameOf, framesOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { elementOf } from "../../../shared/app/loop-items.ts";
import { loopedType } from "../../../shared/app/port-types.ts";
import { ownForEach, parseFrom, type Stage, sourcesOf, stageName } from "../../../shared/app/stage.ts";
import { appToolsOf, childAppOf, kindOf } from "../../../shared/kinds/registry.ts";
import { isStageId, type Path } from "../../../shared/run/path.ts";
import type { FailedItems } from "../../../shared/run/run.ts";
import { pathSeenFrom } from "../../../shared/run/seen-from.ts";
import type { Db } from "../../platform/db/index.ts";
import type { StageRow } from "../tables.ts";

const MOST_LISTED = 200;

/** The stages whose data flows into `stage`, going no further back than any for which `isLast` holds. */
export function feedersOf(definition: AppDefinition, stage: Stage, isLast?: (feeder: Stage) => boolean): Stage[] {
  const found = new Set([stage]);
  for (const taker of found) {
    if (taker !== stage && isLast?.(taker)) continue;
    for (const from of taker.artifact_inputs.flatMap(sourcesOf))
      found.add(graphOf(definition).byId.get(parseFrom(from).owner) ?? stage);
    // The items of a group reach its stages down no edge.
    for (const { kind, owner } of framesOf(definition).around(taker)) if (kind === "group") found.add(owner);
  }
  return [...found].slice(1);
}

/** The items that were left out of what a review shows. Those before an earlier review were that one's to deal with. */
export async function failedItemsBefore(
  db: Db,
  runId: string,
  definition: AppDefinition,
  review: Stage,
  iteration: Path,
): Promise<FailedItems[]> {
  if (review.for_each) return [];
  const failures: FailedItems[] = [];
  for (const stage of feedersOf(definition, review, (feeder) => kindOf(feeder).waitsForPerson)) {
    if (frameOf(definition, review, "group")?.owner === stage) continue;
    const path = pathSeenFrom(definition, iteration, stage.id);
    const keepsCount = stage.for_each || frameOf(definition, stage) || appToolsOf(stage).length > 0;
    const found = keepsCount ? await findStage(db, runId, path, stage.uid) : undefined;
    const count = (found?.facts?.left_out ?? 0) + (await leftOutBelow(db, runId, stage));
    if (count > 0) failures.push({ stage_name: stageName(stage), are_files: false, count, items: [] });
    const row = stage.for_each && found;
    if (!row?.items?.failed) continue;
    const ranAt = row.facts?.at ?? row.stage_id;
    const stage_id = ownForEach(stage) ? ranAt : frameId("group", ranAt);
    const units = await db
      .selectFrom("run_units")
      .select(["item", "label", "error"])
      .where((eb) => eb.and({ run_id: row.run_id, stage_id, status: "failed" }))
      .orderBy("item")
      .limit(MOST_LISTED)
      .execute();
    const element = elementOf(loopedType(definition, stage));
    const items = units.map(({ item, label, error }) => ({
      label: label ?? `${element === "row" ? "Row" : "Item"} ${item + 1}`,
      message: error?.message ?? "",
    }));
    failures.push({ stage_name: stageName(stage), are_files: element === "file", count: row.items.failed, items });
  }
  return failures;
}

/** How many items the child runs of one stage left out. */
export async function leftOutBelow(db: Db, runId: string, stage: Stage): Promise<number> {
  return leftOutByChildren(db, runId, childAppOf(stage) ? [stage.id] : []);
}

function findStage(db: Db, run_id: string, path: Path, uid: string): Promise<StageRow | undefined> {
  if (isStageId(path)) return whereItRan(db, run_id, uid);
  return db
    .selectFrom("run_frame_stages")
    .selectAll()
    .where((eb) => eb.and({ run_id, stage_id: path }))
    .executeTakeFirst();
}

/** How many items the child runs of a stage's part in one iteration left out. */
export async function leftOutByChildrenAt(db: Db, runId: string, path: Path): Promise<number> {
  const { rows } = await sql<{ count: number }>`
    select coalesce(sum(left_out), 0)::int as count from runs
    where parent_run_id = ${runId} and parent_stage_id = ${path} and status = 'completed'
  `.execute(db);
  return rows[0]?.count ?? 0;
}

/** A re-run reuses a stage's result with its gaps. The run that made it is sure to have the record of those. */
async function whereItRan(db: Db, runId: string, stageUid: string): Promise<StageRow | undefined> {
  const row = await db
    .selectFrom("run_stages")
    .innerJoin("runs", "runs.id", "run_stages.run_id")
    .selectAll("run_stages")
    .select("runs.prior_run_id")
    .where("run_id", "=", runId)
    .where("stage_uid", "=", stageUid)
    .executeTakeFirst();
  return row?.status === "reused" && !row.pinned && row.prior_run_id ? whereItRan(db, row.prior_run_id, stageUid) : row;
}

/** The child behind a reused stage, or behind a loop's kept item, is that of the nearest earlier run to have one. */
export async function leftOutByChildren(db: Db, runId: string, stageIds: string[]): Promise<number> {
  if (stageIds.length === 0) return 0;
  const { rows } = await sql<{ count: number }>`
    with recursive origins as (
      select run_id, stage_id, stage_uid, status, (items ->> 'total')::int as total, 0 as age from run_stages
      where run_id = ${runId} and stage_id = any(${stageIds}) and not pinned
      union all
      select earlier.run_id, earlier.stage_id, earlier.stage_uid, earlier.status, total, age + 1
      from origins
      join runs as later on later.id = origins.run_id
      join run_stages as earlier on (earlier.run_id, earlier.stage_uid) = (later.prior_run_id, origins.stage_uid)
      where origins.status = 'reused' or total is not null
    )
    select coalesce(sum(left_out) filter (where status = 'completed'), 0)::int as count from (
      select distinct on (stage_uid, child.parent_item) child.status, child.left_out
      from origins join runs as child on (child.parent_run_id, child.parent_stage_id) = (run_id, stage_id)
      where child.parent_key is not null and (total is null or child.parent_item between 0 and total - 1)
      order by stage_uid, child.parent_item, age, child.created_at desc
    ) as children
  `.execute(db);
  return rows[0]?.count ?? 0;
}
