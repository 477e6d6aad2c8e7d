import { type RawBuilder, sql } from "kysely";
import { frameId } from "../../../shared/app/frames.ts";
import { type Path, pathIn, pathOf, splitPath, WHOLE_STAGE } from "../../../shared/run/path.ts";
import type { Db } from "../../platform/db/index.ts";
import { stageIdIn } from "../rows.ts";
import type { ArtifactRow, GateRow, RunRow } from "../tables.ts";

/** The items of the groups that a gate is in, to sort by. */
export const ITEMS_OF_GATE: RawBuilder<number[]> =
  sql`array(select (regexp_matches(gates.stage_id, 'each#(\\d+)', 'g'))[1]::integer)`;

export function findGates(db: Db, ids: string[]): Promise<GateRow[]> {
  return db.selectFrom("gates").selectAll().where(sql<boolean>`id = any(${ids})`).execute();
}

/** What these gates show, and the uploaded files that it came from. */
export function artifactsShownAt(db: Db, gateIds: string[]): Promise<ArtifactRow[]> {
  return db
    .selectFrom("artifacts")
    .selectAll()
    .where(sql<boolean>`gate_id = any(${gateIds})`)
    .where("role", "in", ["shown", "source"])
    .orderBy("created_at")
    .execute();
}

/**
 * The gates, in the runs that this one repeats, of the reviews that it reused at these paths. The latest first.
 * A part keeps its key through re-runs, also where its stage is renamed or its item moves.
 */
export async function reusedReviews(db: Db, runId: string, paths: Path[]): Promise<GateRow[]> {
  const { rows } = await sql<GateRow>`
    with recursive earlier (id) as (
      select prior_run_id from runs where id = ${runId}
      union select prior_run_id from runs join earlier using (id)
    )
    select gates.* from run_frame_stages kept
    join run_frame_stages origin on (origin.key_root, origin.stage_uid) = (kept.key_root, kept.stage_uid)
    join gates on (gates.run_id, gates.stage_id) = (origin.run_id, origin.stage_id)
    where kept.run_id = ${runId} and kept.stage_id = any(${paths}) and kept.status = 'reused'
      and origin.run_id in (select id from earlier)
      and gates.kind = 'review' and gates.status in ('approved', 'changes_requested')
    order by gates.created_at desc
  `.execute(db);
  return rows;
}

/** The labels with which the items of these numbers began, in any group of these runs. */
export async function itemBeginnings(
  db: Db,
  runIds: string[],
  items: number[],
): Promise<{ run_id: string; path: Path; label: string }[]> {
  const rows = await db
    .selectFrom("run_events")
    .select(["run_id", "body"])
    .where(sql<boolean>`run_id = any(${[...new Set(runIds)]})`)
    // Postgres cannot look inside JSON that holds the escape of NUL, so the text is searched.
    .where(sql<boolean>`case when strpos(body::text, '"kind":"item_began"') > 0
      then substring(body::text from '"item":([0-9]+)') = any(${items.map(String)}) end`)
    .orderBy("seq")
    .execute();
  return rows.flatMap(({ run_id, body }) => {
    if (body.type !== "trace" || body.kind !== "item_began" || body.item === null) return [];
    const path = pathOf(pathIn(body.iteration, frameId("group", body.stage_id)), body.item);
    return { run_id, path, label: body.label };
  });
}

/** An artifact of a run or a gate of any of `accounts`, a query of user ids. */
export function findArtifactFor(db: Db, accounts: RawBuilder<string>, id: string): Promise<ArtifactRow | undefined> {
  return db
    .selectFrom("artifacts")
    .innerJoin("runs", "runs.id", "artifacts.run_id")
    .leftJoin("gates", "gates.id", "artifacts.gate_id")
    .selectAll("artifacts")
    .where("artifacts.id", "=", id)
    .where(sql<boolean>`array_append(gates.reviewer_ids, runs.runner_id) && array${accounts}`)
    .executeTakeFirst();
}

/**
 * The gates that put the same question as `gate` to one reviewer: those of its stage, kind and tool, under the same root
 * run. A restore casts doubt on every run that was under way, so its questions are alike across the App's runs.
 * With `ids`, it gives those of them that are alike, open or not. Without, all that are pending. By run and item.
 */
export async function findSimilarGates(
  db: Db,
  { gate, run }: { gate: GateRow; run: RunRow },
  reviewerIds: string[],
  ids?: string[],
): Promise<GateRow[]> {
  const scope =
    gate.kind === "unknown_outcome" && run.is_restored
      ? sql<boolean>`runs.is_restored and runs.runner_id = ${run.runner_id} and runs.is_test = ${run.is_test}`
      : sql<boolean>`gates.root_run_id = ${run.root_run_id} and runs.app_version is not distinct from ${run.app_version}`;
  const gates = await db
    .selectFrom("gates")
    .innerJoin("runs", "runs.id", "gates.run_id")
    .selectAll("gates")
    .where(ids ? sql<boolean>`gates.id = any(${ids})` : sql<boolean>`gates.status = 'pending'`)
    .where((eb) => eb("gates.reviewer_ids", "&&", eb.val(reviewerIds)))
    .where(stageIdIn("gates.stage_id"), "=", splitPath(gate.stage_id).id)
    .where("gates.kind", "=", gate.kind)
    // The same Apps from the root down, so a token for one App that reaches one of the gates reaches them all.
    .where(sql<boolean>`runs.app_lineage = ${run.app_lineage}::text[]`)
    .where(scope)
    .orderBy("runs.created_at")
    .orderBy("runs.id")
    .orderBy(ITEMS_OF_GATE)
    .orderBy("gates.item")
    .orderBy("gates.created_at")
    .execute();
  // Postgres cannot look inside JSON that holds the escape of NUL.
  return gates.filter((other) => questionOf(other) === questionOf(gate));
}

/** An answer means something else for a call that is held back as a repeat, and a review of a whole stage asks for more. */
function questionOf({ call, item }: GateRow): string {
  return [call?.tool, call?.earlier_arguments !== undefined, item === WHOLE_STAGE].join();
}
