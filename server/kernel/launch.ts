import { randomBytes } from "node:crypto";
import { sql } from "kysely";
import type { AppDefinition } from "../../shared/app/definition.ts";
import type { FormInput } from "../../shared/app/field.ts";
import { type Frame, framesOf } from "../../shared/app/frames.ts";
import { graphOf } from "../../shared/app/graph.ts";
import { FORM } from "../../shared/app/stage.ts";
import { stringifyJson } from "../../shared/json.ts";
import { waitOf } from "../../shared/kinds/registry.ts";
import { isFrameId, isStageId, type Path, pathOf, splitPath } from "../../shared/run/path.ts";
import type { RunError } from "../../shared/run/run-error.ts";
import type { RunFile } from "../../shared/run/run-title.ts";
import { NO_USAGE } from "../../shared/run/usage.ts";
import { type Db, inTransaction, storableJson } from "../platform/db/index.ts";
import { addJob } from "../platform/jobs/index.ts";
import { publishAll } from "../platform/pubsub/index.ts";
import { type Alongside, Changes, partsOf } from "./changes.ts";
import { inheritWrites } from "./effects/inherited-writes.ts";
import { endRun, type RunHooks } from "./end-run.ts";
import { WAKE } from "./lease.ts";
import { newKeyRoot, newStageRow, outputRole, toStageLog } from "./rows.ts";
import type { NewArtifact } from "./run-artifacts.ts";
import { RunRecord } from "./run-record.ts";
import type { EffectRow, Resource, RunRow, StageRow, UnitRow } from "./tables.ts";

/** What a stage begins with, in a run that does not start from nothing. */
export interface StageSeed {
  /** It does not run: it is left out, or its artifacts are these. */
  settled?: { status: "reused" | "skipped" | "failed"; outputs: NewArtifact[] } & Partial<
    Pick<StageRow, "response" | "pinned" | "items" | "facts" | "error">
  >;
  /** What its artifacts, or its finished items, were made with. */
  uses?: Resource[];
  /** How many items the Apps that its finished items called have left out. */
  leftOut?: number;
  /** It takes its turn, but these stand in for its artifacts. */
  pins?: NewArtifact[];
  /** Absent for new keys. */
  keyRoot?: string;
  units?: (Pick<UnitRow, "item" | "status" | "fingerprint"> &
    Partial<Pick<UnitRow, "label" | "error">> & { keyRoot?: string })[];
  itemOutputs?: (NewArtifact & { item: number })[];
  effects?: EffectRow[];
}

export interface NewRun
  extends Pick<
      RunRow,
      "id" | "app_id" | "app_version" | "runner_id" | "trigger" | "is_test" | "dry_run" | "connects" | "title"
    >,
    Partial<
      Pick<
        RunRow,
        | "automation_id"
        | "started_by"
        | "is_public"
        | "approve_writes"
        | "fed_by"
        | "shared_grants"
        | "max_items"
        | "time_limit_ms"
        | "prior_run_id"
        | "idempotency_key"
        | "request_hash"
        | "vars"
      >
    > {
  definition: AppDefinition;
  input: FormInput;
  /** The names of the files that it was given. */
  files: RunFile[];
  /** The content of the file fields. */
  inputFiles: NewArtifact[];
  /** By path. A frame whose stages are all settled is so too. */
  seeds: ReadonlyMap<Path, StageSeed>;
  parent?: { run: RunRow; stagePath: Path; item: number; key: string | null };
  /** Commits with the run. If it throws, no run is stored. */
  alongside?: Alongside;
  /** Why it may not start. It is stored as failed. */
  error?: RunError;
}

/** The program of a run's lease. */
export const ADVANCE_RUN = "advance_run";

export interface Launched {
  record: RunRecord;
  definition: AppDefinition;
}

/** A public link's visitors have a queue of their own, so that they hold up none of the owner's work. */
export function queueOf({ is_public, runner_id, app_id, parent }: NewRun): string {
  return is_public ? `link ${parent?.run.app_lineage[0] ?? app_id}` : runner_id;
}

/** Stores a run for any worker to take. False when its idempotency key has been taken. */
export async function queueRun(trx: Db, hooks: RunHooks, run: NewRun): Promise<boolean> {
  const [launched] = await storeRuns(trx, [run], null);
  if (!launched) return false;
  await publishAll(trx, [...launched.record.changes.news.values()]);
  if (run.error) await endRun(trx, hooks, run.id, { status: "failed", error: run.error });
  else await addJob(trx, WAKE, { id: run.id });
  return true;
}

/**
 * In one statement, for most runs. With a `workerId` they are leased to that worker, and otherwise they are due. One whose
 * idempotency key has been taken is left out.
 */
export async function storeRuns(db: Db, runs: NewRun[], workerId: string | null): Promise<Launched[]> {
  const all = runs.map((run) => ({ record: newRecord(run, workerId), definition: run.definition }));
  const entries = all.map(({ record: { run, changes } }) => ({ id: run.id, changes }));
  const plain = all.map(({ record }) => {
    const { input: _, created_at: __, ...columns } = record.run;
    return columns;
  });
  if (!plain[0]) return [];
  const columns = sql.raw(Object.keys(plain[0]).join());
  // The inputs go by themselves, since Postgres cannot look inside JSON that holds the escape of NUL.
  const held = sql`
    held as (
      insert into runs (input, ${columns})
      select (${runs.map(({ input }) => stringifyJson(input))}::text[])[ordinality]::json, ${columns}
      from json_populate_recordset(null::runs, ${storableJson(plain)}) with ordinality
      on conflict do nothing returning id, 0 as seq, created_at, clock_timestamp() as at
    ),
    lease as (
      insert into leases (id, run_id, program, queue, worker_id, due_at, last_seq)
      select id, id, ${ADVANCE_RUN}, queue, ${workerId}, case when ${workerId}::text is null then at end, added
      from held join unnest(
        ${runs.map(({ id }) => id)}::text[], ${runs.map(queueOf)}::text[],
        ${entries.map(({ changes }) => changes.events.length)}::integer[]
      ) as given (id, queue, added) using (id)
    )`;

  async function store(to: Db): Promise<Launched[]> {
    const { rows } = await sql<{ id: string; created_at: Date }>`
      with ${sql.join([held, ...partsOf(entries)])} select id, created_at from held
    `.execute(to);
    const times = new Map(rows.map(({ id, created_at }) => [id, created_at]));
    const stored = all.filter(({ record }) => times.has(record.run.id));
    for (const { run, changes } of stored.map(({ record }) => record)) {
      run.created_at = times.get(run.id) ?? run.created_at;
      for (const work of changes.alongside) await work(to);
    }
    return stored;
  }
  return entries.some(({ changes }) => changes.alongside.length > 0) ? inTransaction(db, store) : store(db);
}

function newRecord(given: NewRun, workerId: string | null): RunRecord {
  const { definition, seeds, inputFiles } = given;
  const run = toRunRow(given);
  const stages = [
    ...definition.stages.map(({ id, uid }, position) => toStageRow(run.id, id, uid, seeds.get(id), position)),
    ...framesOf(definition).all.flatMap((frame) => (frame.parent ? [] : toFrameRow(run.id, frame, seeds))),
  ];
  const inner = [...seeds].flatMap(([path, seed]) => {
    const { iteration, id } = splitPath(path);
    const stage = graphOf(definition).byId.get(id) ?? framesOf(definition).byId.get(id)?.owner;
    return iteration && stage ? toStageRow(run.id, path, stage.uid, seed) : [];
  });
  const changes = new Changes();
  const record = new RunRecord({ changes }, { run, stages: [...stages, ...inner], artifacts: [], waits: [] });
  for (const row of record.stages.values()) changes.stages.add(row);
  record.emit({ type: "status", status: "pending" });
  // Its row is inserted so, which spares an update of every index.
  if (workerId) record.updateRun({ status: "running" });
  changes.run = undefined;
  record.addArtifacts({ stage_id: FORM, role: "input" }, inputFiles);
  for (const [path, seed] of seeds) plant(record, path, seed);
  record.unload(inner.map(({ stage_id }) => stage_id));
  if (run.app_version === null) {
    const snapshot = { run_id: run.id, definition: stringifyJson(definition) };
    changes.alongside.push((trx) => trx.insertInto("run_snapshots").values(snapshot).execute());
  }
  if (given.alongside) changes.alongside.push(given.alongside);
  return record;
}

function toRunRow(given: NewRun): RunRow {
  const { id, app_id, app_version, runner_id, trigger, is_test, dry_run, connects, title, files, input, parent } =
    given;
  return {
    ...{ id, app_id, app_version, runner_id, trigger, is_test, dry_run, connects, title, files, input },
    automation_id: parent?.run.automation_id ?? given.automation_id ?? null,
    started_by: given.started_by ?? parent?.run.started_by ?? null,
    is_public: given.is_public ?? false,
    approve_writes: given.approve_writes ?? false,
    counted_usage: null,
    fed_by: given.fed_by ?? [],
    shared_grants: given.shared_grants ?? null,
    max_items: given.max_items ?? null,
    time_limit_ms: given.time_limit_ms ?? null,
    prior_run_id: given.prior_run_id ?? null,
    idempotency_key: given.idempotency_key ?? null,
    request_hash: given.request_hash ?? null,
    callback_secret: given.definition.stages.some((stage) => waitOf(stage)?.callback)
      ? randomBytes(32).toString("base64url")
      : null,
    vars: given.vars ?? null,
    inherited_from: parent?.run.inherited_from ?? null,
    is_restored: parent?.run.is_restored ?? false,
    parent_run_id: parent?.run.id ?? null,
    parent_stage_id: parent?.stagePath ?? null,
    parent_item: parent?.item ?? null,
    parent_key: parent?.key ?? null,
    root_run_id: parent?.run.root_run_id ?? id,
    app_lineage: [...(parent?.run.app_lineage ?? []), app_id],
    status: "pending",
    usage: NO_USAGE,
    error: null,
    left_out: 0,
    created_at: new Date(),
    ended_at: null,
  };
}

/** A seeded item may move to another place in its list, and the one that then takes its place must not share its keys. */
function seededKeyRoot(runId: string, path: Path): string {
  return newKeyRoot(runId, path) + (isStageId(path) ? "" : "/seeded");
}

function toStageRow(runId: string, path: Path, uid: string, seed: StageSeed = {}, position = 0): StageRow {
  const row = newStageRow(runId, path, uid, position);
  const facts = seed.leftOut ? { left_out: seed.leftOut } : row.facts;
  return {
    ...row,
    facts,
    key_root: seed.keyRoot ?? seededKeyRoot(runId, path),
    pinned: seed.pins !== undefined,
    uses: seed.uses ?? [],
  };
}

function toFrameRow(runId: string, { id, owner, stages }: Frame, seeds: NewRun["seeds"]): StageRow {
  const isSettled = [...stages].every((stage) => seeds.get(stage.id)?.settled);
  return { ...newStageRow(runId, id, owner.uid), status: isSettled ? "reused" : "pending" };
}

function plant(record: RunRecord, stage_id: Path, seed: StageSeed): void {
  const { changes } = record;
  const place = { run_id: record.run.id, stage_id };
  const isShown = !isFrameId(splitPath(stage_id).id);
  record.addArtifacts({ stage_id, role: "pin" }, seed.pins ?? []);
  record.addArtifacts({ stage_id, role: "item" }, seed.itemOutputs ?? []);
  for (const {
    keyRoot = seededKeyRoot(place.run_id, stage_id),
    item,
    status,
    fingerprint,
    label = null,
    error = null,
  } of seed.units ?? []) {
    const unit = { ...place, item, status, fingerprint, label, error, key_root: keyRoot, attempt: 1, spent_ms: 0 };
    changes.units.set(pathOf(stage_id, item), unit);
    if (seed.settled && error && isShown) record.trace(stage_id, item, { kind: "item_ended", label, error });
  }
  const { effects = [], settled } = seed;
  if (effects.length > 0) changes.alongside.push((trx) => inheritWrites(trx, place, effects));
  if (!settled) return;
  const { outputs, ...outcome } = settled;
  record.addArtifacts({ stage_id, role: outputRole(stage_id) }, outputs);
  // Not by way of the record, since the summing-up of a stage in a loop has a seed of its own.
  const row = Object.assign(record.stage(stage_id), outcome, { produced: outputs.map(({ def_id }) => def_id) });
  if (isShown) record.emit({ type: "stage_log", ...toStageLog(row) });
}
