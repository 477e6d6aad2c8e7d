import { type Selectable, sql } from "kysely";
import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { RunEventBody } from "../../../shared/run/events.ts";
import { isStageId, type Path, WHOLE_STAGE } from "../../../shared/run/path.ts";
import type { Unmet } from "../../../shared/run/run.ts";
import type { RunError } from "../../../shared/run/run-error.ts";
import type { Database, Db } from "../../platform/db/index.ts";
import { stageIdIn } from "../rows.ts";
import type { ArtifactRow, EffectRow, GateRow, RunRow, StageRow, UnitRow } from "../tables.ts";

export function findRuns(db: Db, ids: string[]): Promise<RunRow[]> {
  return db.selectFrom("runs").selectAll().where(sql<boolean>`id = any(${ids})`).execute();
}

/** The run that took an idempotency key. */
export function findRunByKey(
  db: Db,
  key: { runner_id: string; app_id: string; idempotency_key: string },
): Promise<Pick<RunRow, "id" | "request_hash"> | undefined> {
  return db
    .selectFrom("runs")
    .select(["id", "request_hash"])
    .where((eb) => eb.and(key))
    .executeTakeFirst();
}

export async function unfinishedRunIds(db: Db, app_id: string): Promise<string[]> {
  const runs = await db
    .selectFrom("runs")
    .select("id")
    .where((eb) => eb.and({ app_id, ended_at: null }))
    .execute();
  return runs.map(({ id }) => id);
}

/** With its children, and all that they stored. */
export async function deleteRun(db: Db, id: string): Promise<void> {
  await db.deleteFrom("runs").where("id", "=", id).execute();
}

export function findArtifact(db: Db, id: string): Promise<ArtifactRow | undefined> {
  return db.selectFrom("artifacts").selectAll().where("id", "=", id).executeTakeFirst();
}

/** Its frames, and its stages' parts in their iterations. */
export function frameStagesOf(db: Db, runId: string): Promise<StageRow[]> {
  return db.selectFrom("run_frame_stages").selectAll().where("run_id", "=", runId).execute();
}

/** The latest of a run's frames, and of their stages' parts, that have failed. */
export function failedFrameStages(db: Db, runId: string, limit: number): Promise<StageRow[]> {
  return db
    .selectFrom("run_frame_stages")
    .selectAll()
    .where((eb) => eb.and({ run_id: runId, status: "failed" }))
    .orderBy("started_at", (order) => order.desc().nullsLast())
    .limit(limit)
    .execute();
}

/** The units of a run's `for_each` stages. */
export function itemsOfRun(db: Db, runId: string): Promise<UnitRow[]> {
  return db.selectFrom("run_units").selectAll().where("run_id", "=", runId).where("item", "!=", WHOLE_STAGE).execute();
}

/** The stages of the completed child runs that one stage of these runs started. */
export function stagesOfChildren(
  db: Db,
  parentIds: string[],
  stageId: string,
): Promise<(StageRow & Pick<RunRow, "app_id" | "vars"> & { app_version: number })[]> {
  return db
    .selectFrom("runs")
    .innerJoin("run_stages", "run_stages.run_id", "runs.id")
    .selectAll("run_stages")
    .select(["app_id", "app_version", "vars"])
    .where(sql<boolean>`parent_run_id = any(${parentIds})`)
    .where(stageIdIn("parent_stage_id"), "=", stageId)
    .where("runs.status", "=", "completed")
    .$narrowType<{ app_version: number }>()
    .execute();
}

const replySchema = z.object({ message: z.object({ origin: z.string() }) });

/** The model, and its server, that gave a stage one of its stored replies. */
export async function originOfReply(db: Db, { run_id, stage_id }: StageRow): Promise<string | undefined> {
  const reply = await db
    .selectFrom("steps")
    .select("value")
    .where("lease_id", "=", run_id)
    .where((eb) => eb.or([eb("path", "=", stage_id), eb("path", "^@", `${stage_id}#`)]))
    .where((eb) => eb(eb.cast<string>("value", "text"), "like", '{"message":%'))
    .limit(1)
    .executeTakeFirst();
  return replySchema.safeParse(reply?.value).data?.message.origin;
}

/** Stored events after number `after` that name the stage, without token deltas. A few may be of other stages. */
export function eventsNamingStage(
  db: Db,
  runId: string,
  stageId: string,
  { after, limit }: { after: number; limit: number },
): Promise<{ seq: number; body: RunEventBody; created_at: Date }[]> {
  return (
    db
      .selectFrom("run_events")
      .select(["seq", "body", "created_at"])
      .where("run_id", "=", runId)
      .where("seq", ">", after)
      .where("delta_of", "is", null)
      // Postgres cannot look inside JSON that holds the escape of NUL, so the text is searched.
      .where(sql<boolean>`strpos(body::text, ${`"stage_id":${JSON.stringify(stageId)}`}) > 0`)
      .orderBy("seq")
      .limit(limit)
      .execute()
  );
}

/** Of the stages and items that a completed run, or a child of it, went on without. */
export async function skippedFailures(db: Db, runId: string): Promise<RunError[]> {
  const runs = db.selectFrom("runs").select("id").where("root_run_id", "=", runId).where("status", "=", "completed");
  const failures = await db
    .selectFrom("run_stages")
    .select("error")
    .where("run_id", "in", runs)
    .where("status", "=", "failed")
    .unionAll(
      db.selectFrom("run_frame_stages").select("error").where("run_id", "in", runs).where("status", "=", "failed"),
    )
    .unionAll(db.selectFrom("run_units").select("error").where("run_id", "in", runs).where("status", "=", "failed"))
    .execute();
  return failures.flatMap(({ error }) => error ?? []);
}

/** The ids of the outputs that a re-run took over as they were edited in chat, however many re-runs ago. */
export async function editedOutputs(db: Db, run: Pick<RunRow, "id" | "prior_run_id">): Promise<string[]> {
  if (run.prior_run_id === null) return [];
  const { rows } = await sql<{ id: string }>`
    with recursive earlier (id) as (
      select ${run.prior_run_id}::text
      union select prior_run_id from runs join earlier using (id) where prior_run_id is not null
    )
    select output.id
    from artifacts as output join run_stages using (run_id, stage_id)
    where output.run_id = ${run.id} and output.role = 'output' and run_stages.status = 'reused' and exists (
      select from artifacts as revision join earlier on earlier.id = revision.run_id
      where revision.role = 'revision' and (revision.def_uid, revision.blob_hash) = (output.def_uid, output.blob_hash)
    )
  `.execute(db);
  return rows.map(({ id }) => id);
}

/** For each key, the child run that a new one of that App would take up. */
export function earlierChildren(db: Db, keys: string[], child: Pick<RunRow, "app_id" | "dry_run">): Promise<RunRow[]> {
  return db
    .selectFrom("runs")
    .selectAll()
    .distinctOn("parent_key")
    .where((eb) => eb("parent_key", "=", eb.fn.any(eb.val(keys))))
    .where((eb) => eb.and({ app_id: child.app_id, dry_run: child.dry_run }))
    .orderBy("parent_key")
    .orderBy("created_at", "desc")
    .execute();
}

/** The parent's stage has taken in this much of a child's usage. */
export async function noteCounted(trx: Db, { id, usage }: Pick<RunRow, "id" | "usage">): Promise<void> {
  await trx
    .updateTable("runs")
    .set({ counted_usage: JSON.stringify(usage) })
    .where("id", "=", id)
    .execute();
}

/** A column for a query of `runsView`. A missing approval sorts first. */
export const UNMET = sql<Unmet | null>`(select min(facts ->> 'unmet') from run_stages where run_id = runs.id)`;

export async function unmetIn(db: Db, runId: string): Promise<Unmet | null> {
  const run = await db.selectFrom("runs").select(UNMET.as("unmet")).where("id", "=", runId).executeTakeFirst();
  return run?.unmet ?? null;
}

/** Of the child runs that the stage at this path completed. */
export async function unmetInChildren(db: Db, runId: string, stagePath: string): Promise<Unmet | null> {
  const { unmet } = await db
    .selectFrom("runs")
    .select(sql<Unmet | null>`min(${UNMET})`.as("unmet"))
    .where((eb) => eb.and({ parent_run_id: runId, parent_stage_id: stagePath, status: "completed" }))
    .executeTakeFirstOrThrow();
  return unmet;
}

export async function hasRunningStage(db: Db, run_id: string): Promise<boolean> {
  const stage = await db
    .selectFrom("run_stages")
    .select("stage_id")
    .where((eb) => eb.and({ run_id, status: "running" }))
    .executeTakeFirst();
  return stage !== undefined;
}

/** The draft that a test run began with, as it was stored. */
export async function definitionSnapshot(db: Db, runId: string): Promise<AppDefinition> {
  const snapshot = db.selectFrom("run_snapshots").select("definition").where("run_id", "=", runId);
  return (await snapshot.executeTakeFirstOrThrow()).definition;
}

/**
 * A run's effects, oldest first. Those of its child runs, at any depth, are listed under the stage and item that
 * started them. A child that took up an earlier one holds copies of that one's effects, which count once.
 */
export async function effectsOf(db: Db, runId: string): Promise<EffectRow[]> {
  return (await effectsAndCallsOf(db, runId)).filter(isWrite);
}

/** As against an agent's call of an App. */
export function isWrite({ child_run_id }: EffectRow): boolean {
  return child_run_id === null;
}

/** The same, with the calls of Apps that its own agents made. */
export async function effectsAndCallsOf(db: Db, runId: string): Promise<EffectRow[]> {
  const { rows } = await sql<EffectRow & { place: Pick<EffectRow, "stage_id" | "item"> | null }>`
    with recursive family (id, stage_id, item) as (
      select ${runId}::text, null::text, null::integer
      union all
      select runs.id, coalesce(family.stage_id, runs.parent_stage_id), coalesce(family.item, runs.parent_item)
      from runs join family on runs.parent_run_id = family.id
    )
    select * from (
      select distinct on (key)
        run_effects.*,
        case when family.stage_id is not null
          then json_build_object('stage_id', family.stage_id, 'item', family.item) end as place
      from run_effects join family on family.id = run_effects.run_id
      where family.stage_id is null or child_run_id is null
      order by key, status in ('succeeded', 'confirmed') desc, inherited
    ) as effects
    order by created_at
  `.execute(db);
  return rows.map(({ place, ...effect }) =>
    place ? { ...effect, ...place, in_child: true, item_fingerprint: null } : effect,
  );
}

/** A row as JSON gives it. */
type Aggregated<Row> = {
  [Column in keyof Row]: Date extends Row[Column] ? Exclude<Row[Column], Date> | string : Row[Column];
};

interface RunParts {
  stages: StageRow[];
  /** A root's include its children's. */
  gates: GateRow[];
  /** Until its loop has ended, a stage has those of its latest round. */
  outputs: ArtifactRow[];
}

type AggregatedParts = { [Part in keyof RunParts]: Aggregated<RunParts[Part][number]>[] };

/** A column for a query of `runsView`, so that a run and its parts come from one snapshot. Read it with `toRunParts`. */
export const RUN_PARTS = sql<AggregatedParts>`json_build_object(
  'stages', array(select to_json(stage) from run_stages as stage where run_id = runs.id order by position),
  'gates', array(
    select to_json(gate) from gates as gate
    where gate.root_run_id = runs.root_run_id and runs.id in (gate.run_id, gate.root_run_id) order by gate.created_at
  ),
  'outputs', array(
    select to_json(output) from artifacts as output
    where id in (
      select id from artifacts where run_id = runs.id and role = 'output'
      union all
      select id from run_stages as stage join artifacts using (run_id)
      where run_id = runs.id and produced = '{}' and role = 'inner' and artifacts.stage_id = facts ->> 'at'
    )
    order by item, output.created_at
  )
)`;

/** Items work side by side, and reach their gates in any order. A stage's open gates trade places to follow its items. */
function openInItemOrder(gates: AggregatedParts["gates"]): AggregatedParts["gates"] {
  const stageOf = ({ run_id, stage_id }: (typeof gates)[number]): string => `${run_id} ${stage_id}`;
  const open = new Map<string, typeof gates>();
  for (const gate of gates
    .filter(({ status }) => status === "pending")
    .sort((a, b) => a.item - b.item)
    .reverse()) {
    const ofStage = open.get(stageOf(gate)) ?? [];
    ofStage.push(gate);
    open.set(stageOf(gate), ofStage);
  }
  return gates.map((gate) => (gate.status === "pending" && open.get(stageOf(gate))?.pop()) || gate);
}

export function toRunParts({ stages, gates, outputs }: AggregatedParts): RunParts {
  return {
    stages: stages.map((row) => ({
      ...row,
      started_at: toDate(row.started_at),
      claimed_at: toDate(row.claimed_at),
      wake_at: toDate(row.wake_at),
    })),
    gates: openInItemOrder(gates).map((row) => ({
      ...row,
      created_at: new Date(row.created_at),
      expires_at: toDate(row.expires_at),
      closed_at: toDate(row.closed_at),
      route_at: toDate(row.route_at),
      remind_at: toDate(row.remind_at),
    })),
    outputs: outputs.map((row) => ({ ...row, created_at: new Date(row.created_at) })),
  };
}

function toDate(moment: string | null): Date | null {
  return moment === null ? null : new Date(moment);
}

/** The newest first, without the pieces of streamed text. */
export function lastEvents(
  db: Db,
  runId: string,
  limit: number,
): Promise<Pick<Selectable<Database["run_events"]>, "body">[]> {
  return db
    .selectFrom("run_events")
    .select("body")
    .where("run_id", "=", runId)
    .where("delta_of", "is", null)
    .orderBy("seq", "desc")
    .limit(limit)
    .execute();
}

/** A stage's own row, or that of its part in an iteration. */
export function findStageAt(db: Db, run_id: string, stage_id: Path): Promise<StageRow | undefined> {
  return db
    .selectFrom(isStageId(stage_id) ? "run_stages" : "run_frame_stages")
    .selectAll()
    .where((eb) => eb.and({ run_id, stage_id }))
    .executeTakeFirst();
}
