import type { AppDefinition } from "../../shared/app/definition.ts";
import type { FormInput } from "../../shared/app/field.ts";
import { FORM } from "../../shared/app/stage.ts";
import { stringifyJson } from "../../shared/json.ts";
import type { RunError } from "../../shared/run/run-error.ts";
import type { RunFile } from "../../shared/run/run-title.ts";
import { NO_USAGE } from "../../shared/run/usage.ts";
import { type Db, inBatches, inTransaction } from "../platform/db/index.ts";
import { endRun } from "./end-run.ts";
import { inheritWrites } from "./inherited-writes.ts";
import { enqueueRun } from "./queue.ts";
import { type Deposit, shelve } from "./run-artifacts.ts";
import { changeRun, type RunChange, updateStage } from "./run-change.ts";
import type { EffectRow, Resource, RunRow, StageRow, UnitRow } from "./tables.ts";
import { traceEvent } from "./trace-buffer.ts";
import { toArtifact } from "./views.ts";

/** What a stage begins with, in a run that does not start from nothing. */
export interface StageSeed {
  /** It does not run: it is left out, or its artifacts are these. */
  settled?: { status: "reused" | "skipped"; outputs: Deposit[] } & Partial<
    Pick<StageRow, "response" | "pinned" | "items">
  >;
  /** What its artifacts, or its finished items, were made with. */
  uses?: Resource[];
  /** It takes its turn, but these stand in for its artifacts. */
  pins?: Deposit[];
  /** Absent for new keys. */
  keyRoot?: string;
  units?: (Pick<UnitRow, "item" | "status" | "fingerprint"> &
    Partial<Pick<UnitRow, "label" | "error">> & { keyRoot?: string })[];
  itemOutputs?: (Deposit & { item: number })[];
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
        "is_public" | "fed_by" | "max_items" | "time_limit_ms" | "prior_run_id" | "idempotency_key" | "request_hash"
      >
    > {
  definition: AppDefinition;
  input: FormInput;
  /** The names of the files that it was given. */
  files: RunFile[];
  /** The content of the file fields. */
  inputFiles: Deposit[];
  /** By stage id. */
  seeds: ReadonlyMap<string, StageSeed>;
  parent?: { run: RunRow; stageId: string; item: number; key: string };
  /** Why it may not start. It is stored as failed. */
  error?: RunError;
}

/** Stores and enqueues a run. Joins `db` when that is a transaction. False when its idempotency key has been taken. */
export function createRun(db: Db, run: NewRun): Promise<boolean> {
  return inTransaction(db, (trx) => storeRun(trx, run));
}

async function storeRun(
  trx: Db,
  { definition, input, files, inputFiles, seeds, parent, error, ...run }: NewRun,
): Promise<boolean> {
  const usage = JSON.stringify(NO_USAGE);
  const created = await trx
    .insertInto("runs")
    .values({
      ...run,
      input: stringifyJson(input),
      files: stringifyJson(files),
      usage,
      is_restored: parent?.run.is_restored,
      parent_run_id: parent?.run.id,
      parent_stage_id: parent?.stageId,
      parent_item: parent?.item,
      parent_key: parent?.key,
      root_run_id: parent?.run.root_run_id ?? run.id,
      app_lineage: [...(parent?.run.app_lineage ?? []), run.app_id],
    })
    .onConflict((conflict) => conflict.doNothing())
    .returning("id")
    .executeTakeFirst();
  if (!created) return false;

  const run_id = run.id;
  if (run.app_version === null) {
    await trx
      .insertInto("run_snapshots")
      .values({ run_id, definition: stringifyJson(definition) })
      .execute();
  }
  const stages = definition.stages.map(({ id, uid }, position) => {
    const { keyRoot = run_id, pins, uses = [] } = seeds.get(id) ?? {};
    const seeded = { key_root: keyRoot, pinned: pins !== undefined, uses: JSON.stringify(uses) };
    return { run_id, stage_id: id, stage_uid: uid, position, usage, ...seeded };
  });
  await inBatches(stages, (rows) => trx.insertInto("run_stages").values(rows).execute());
  await shelve(trx, { run_id, stage_id: FORM, role: "input" }, inputFiles);
  await changeRun(trx, run_id, async (change) => {
    change.events.push({ type: "status", status: "pending" });
    for (const [stageId, seed] of seeds) await plant(change, stageId, seed);
    await (error ? endRun(change, [], "failed", error) : enqueueRun(change));
  });
  return true;
}

async function plant(change: RunChange, stage_id: string, seed: StageSeed): Promise<void> {
  const { db } = change;
  const place = { run_id: change.run.id, stage_id };
  await shelve(db, { ...place, role: "pin" }, seed.pins ?? []);
  await shelve(db, { ...place, role: "item" }, seed.itemOutputs ?? []);

  const units = (seed.units ?? []).map(({ keyRoot = place.run_id, error, ...unit }) => ({
    ...unit,
    ...place,
    error: error && JSON.stringify(error),
    key_root: keyRoot,
    attempt: 1,
    spent_ms: 0,
  }));
  await inBatches(units, (rows) => db.insertInto("run_units").values(rows).execute());

  await inheritWrites(db, place, seed.effects ?? []);

  if (!seed.settled) return;
  for (const { item, label = null, error } of seed.units ?? []) {
    if (error) change.events.push(traceEvent(stage_id, item, { kind: "item_ended", label, error }));
  }
  const { outputs, items, ...facts } = seed.settled;
  const artifacts = await shelve(db, { ...place, role: "output" }, outputs);
  for (const artifact of artifacts) change.events.push({ type: "artifact", ...toArtifact(artifact) });
  const produced = outputs.map(({ def_id }) => def_id);
  await updateStage(change, stage_id, { ...facts, items: items && JSON.stringify(items), produced });
}
