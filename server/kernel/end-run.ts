import { isDeepStrictEqual } from "node:util";
import { type RawBuilder, sql } from "kysely";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { graphOf } from "../../shared/app/graph.ts";
import { childAppOf } from "../../shared/kinds/registry.ts";
import type { RunEventBody } from "../../shared/run/events.ts";
import { isFrameId, isStageId, type Path, splitPath } from "../../shared/run/path.ts";
import { isSettled } from "../../shared/run/plan.ts";
import { hasEnded, type RunStatus, type StageStatus } from "../../shared/run/run.ts";
import type { RunError } from "../../shared/run/run-error.ts";
import { addUsage, NO_USAGE, type Usage, usageBeyond } from "../../shared/run/usage.ts";
import { type Db, inTransaction } from "../platform/db/index.ts";
import { publishAll } from "../platform/pubsub/index.ts";
import type { Feature } from "../platform/rpc/index.ts";
import { Changes, storeChanges } from "./changes.ts";
import { cancelGates } from "./gates.ts";
import { revokeLease } from "./lease.ts";
import { noteCounted } from "./queries/runs.ts";
import { leftOutBy, liesUnder, runDuration, toStageLog, workedMs } from "./rows.ts";
import { loadRun, RunRecord } from "./run-record.ts";
import { loadSignals, signal } from "./signals.ts";
import { leftOutByChildren } from "./stages/failed-items.ts";
import type { GateRow, RunRow, StageRow } from "./tables.ts";

declare module "../platform/rpc/feature.ts" {
  interface Feature {
    /** In the transaction that ends the run. For a run that a person or a token started, all together cost one statement. */
    onRunEnded?(db: Db, run: RunRow): Promise<void>;
    /** In the transaction that opens the gate. */
    onGateOpened?(db: Db, run: RunRow, gate: GateRow): Promise<void>;
  }
}

/** What the kernel needs from above to end a run. */
export interface RunHooks {
  features: readonly Feature[];
  definitionOf(db: Db, run: RunRow): Promise<AppDefinition>;
}

export interface RunEnd {
  status: RunStatus;
  error?: RunError | null;
  /** A stage that fails with `error` in the same act. */
  failing?: string;
}

/**
 * Takes a run's lease from any holder, and ends the run with all that it has under way: stages, gates and child runs.
 * One that has ended only receives its late costs. Joins `db` when that is a transaction. A parent is always locked
 * before its children.
 */
export function endRun(db: Db, hooks: RunHooks, id: string, end: RunEnd): Promise<void> {
  return inTransaction(db, async (trx) => {
    const epoch = await revokeLease(trx, id);
    const rows = await loadRun(trx, id);
    if (epoch === undefined || !rows) return;
    const changes = new Changes();
    const record = new RunRecord({ changes }, rows);
    const { run } = record;
    const [hadEnded, usage] = [hasEnded(run.status), run.usage];
    for (const subject of record.receive(await loadSignals(trx, id)))
      record.apply({ type: "signal", subject, isKept: false });
    if (!hadEnded) await interrupt(trx, hooks, record, end);
    await countChildRuns(trx, record);

    if (hadEnded) {
      if (changes.events.length > 0) record.emit(await takeDone(trx, id));
      if (run.parent_run_id && !isDeepStrictEqual(usage, run.usage)) await signal(trx, run.parent_run_id, [id]);
    } else {
      const passed = passedStages(record, end.status);
      recordEnd(record, hooks, end, await leftOutByChildStages(trx, run, passed, hooks));
    }
    await storeChanges(trx, [{ id, epoch, revision: 1, changes }]);
    for (const work of changes.alongside) await work(trx);
    await publishAll(trx, [...changes.news.values()]);
  });
}

/** All of an end, for a run that has nothing under way. `leftOutBelow` counts the items that its child runs left out. */
export function recordEnd(record: RunRecord, { features }: RunHooks, end: RunEnd, leftOutBelow: number): void {
  const { run, changes } = record;
  const { status, error = null } = end;
  const left_out = passedStages(record, status).reduce((sum, row) => sum + leftOutBy(row), leftOutBelow);
  for (const path of record.waits.keys()) record.apply({ type: "wait", path });
  for (const subject of record.signals) record.apply({ type: "signal", subject, isKept: false });
  record.updateRun({ status, error, left_out, ended_at: new Date() });
  record.emit({ type: "done", status, error, duration_ms: runDuration(run), left_out });
  changes.alongside.push(async (trx) => {
    for (const feature of features) await feature.onRunEnded?.(trx, run);
    if (run.parent_run_id) await signal(trx, run.parent_run_id, [run.id]);
  });
}

/** Cancels the gates, the child runs and the stages of iterations under a path, or all. Returns the events that say so. */
export async function withdraw(trx: Db, hooks: RunHooks, runId: string, under?: Path): Promise<RunEventBody[]> {
  const isUnder = (column: string): RawBuilder<boolean> => (under === undefined ? sql`true` : liesUnder(column, under));
  const gates = await cancelGates(trx, runId, under);
  const children = await trx
    .selectFrom("runs")
    .select("id")
    .where((eb) => eb.and({ parent_run_id: runId, ended_at: null }))
    .where(isUnder("parent_stage_id"))
    .execute();
  for (const child of children) await endRun(trx, hooks, child.id, { status: "cancelled" });
  const stages = await trx
    .updateTable("run_frame_stages")
    .set({ status: "cancelled" })
    .where("run_id", "=", runId)
    .where(isUnder("stage_id"))
    .where("status", "in", UNDER_WAY)
    .where("started_at", "is not", null)
    .returningAll()
    .execute();
  const logs = stages.filter(({ stage_id }) => !isFrameId(splitPath(stage_id).id)).map(toStageLog);
  return [...gates, ...logs.map((log): RunEventBody => ({ type: "stage_log", ...log }))];
}

const UNDER_WAY: StageStatus[] = ["pending", "running", "waiting"];

async function interrupt(
  trx: Db,
  hooks: RunHooks,
  record: RunRecord,
  { error = null, failing }: RunEnd,
): Promise<void> {
  for (const row of record.stages.values()) {
    const isUnderWay = row.started_at && UNDER_WAY.includes(row.status);
    const duration_ms = workedMs(row);
    if (row.stage_id === failing) record.updateStage(row.stage_id, { status: "failed", error, duration_ms });
    else if (isUnderWay) record.updateStage(row.stage_id, { status: "cancelled", duration_ms });
  }
  for (const event of await withdraw(trx, hooks, record.run.id)) record.emit(event);
}

/** The stages whose gaps count. A loop that failed as a whole, in a run that completed, left out all that it did not finish. */
function passedStages({ stages }: RunRecord, end: RunStatus): StageRow[] {
  return [...stages.values()].filter(
    ({ stage_id, status, pinned }) =>
      isStageId(stage_id) && !pinned && (status === "failed" ? end === "completed" : isSettled({ status })),
  );
}

async function leftOutByChildStages(trx: Db, run: RunRow, passed: StageRow[], hooks: RunHooks): Promise<number> {
  // A stage that started an App only in an earlier run must not be charged with its children of then.
  const byUid = run.prior_run_id && graphOf(await hooks.definitionOf(trx, run)).byUid;
  const parents = passed.filter(({ stage_uid }) => !byUid || childAppOf(byUid.get(stage_uid)));
  return leftOutByChildren(
    trx,
    run.id,
    parents.map(({ stage_id }) => stage_id),
  );
}

/** A stage adds a child's cost when it takes the child's result. One that has ended may not have got that far. */
async function countChildRuns(trx: Db, record: RunRecord): Promise<void> {
  const children = await trx
    .selectFrom("runs")
    .select(["id", "parent_stage_id", "parent_key", "usage", "counted_usage"])
    .where("parent_run_id", "=", record.run.id)
    .orderBy("created_at")
    .execute();
  const totalOf = (parts: { usage: Usage }[]): Usage => parts.map(({ usage }) => usage).reduce(addUsage, NO_USAGE);
  for (const row of record.stages.values()) {
    const own = children.filter(({ parent_stage_id }) => splitPath(parent_stage_id ?? "").id === row.stage_id);
    const behind = own.filter(({ usage, counted_usage }) => !isDeepStrictEqual(usage, counted_usage ?? NO_USAGE));
    for (const child of behind) await noteCounted(trx, child);
    // An `app` stage spends nothing itself. An agent does, and so takes in only what is missing.
    const usage = own.some(({ parent_key }) => parent_key !== null)
      ? totalOf(own)
      : behind.map((child) => usageBeyond(child.usage, child.counted_usage ?? NO_USAGE)).reduce(addUsage, row.usage);
    if (isDeepStrictEqual(usage, row.usage)) continue;
    record.updateStage(row.stage_id, { usage });
    record.updateRun({ usage: totalOf([...record.stages.values()]) });
  }
}

/**
 * A stream stops at `done`, so that is moved behind a late cost's events. Its old number is left unused, since an open
 * page has seen it and would pass over whatever took its place.
 */
async function takeDone(trx: Db, runId: string): Promise<RunEventBody> {
  const done = await trx
    .deleteFrom("run_events")
    .where("run_id", "=", runId)
    .where("seq", "=", trx.selectFrom("leases").select("last_seq").where("id", "=", runId))
    .returning("body")
    .executeTakeFirstOrThrow();
  return done.body;
}
