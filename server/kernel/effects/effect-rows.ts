import { sql } from "kysely";
import { type Json, stringifyJson } from "../../../shared/json.ts";
import { hasEnded } from "../../../shared/run/run.ts";
import type { Db } from "../../platform/db/index.ts";
import { stringifyInTurns } from "../../platform/json/index.ts";
import { effectsOf } from "../queries/runs.ts";
import { findRun } from "../queries/views.ts";
import type { ToolResult } from "../stages/context.ts";
import type { Attempt } from "../stages/stage-run.ts";
import type { EffectRow } from "../tables.ts";
import type { Call } from "./effects.ts";

/** The answer to a write that needs no sending. */
export function storedResult({ status, result }: EffectRow): ToolResult | undefined {
  if (status !== "succeeded" && status !== "confirmed") return undefined;
  return { ok: true, value: result, standIn: status === "confirmed", repeated: true };
}

export function findEffect({ stageRun }: Attempt, key: string): Promise<EffectRow | undefined> {
  return stageRun.readInTurn((db) => effectOf(db, stageRun.run.id, key));
}

export function effectOf(db: Db, run_id: string, key: string): Promise<EffectRow | undefined> {
  return db
    .selectFrom("run_effects")
    .selectAll()
    .where((eb) => eb.and({ run_id, key }))
    .executeTakeFirst();
}

export async function storeMemo(
  db: Db,
  { stageRun: { run, path }, unit, number }: Attempt,
  { key }: Call,
  memo: Json,
): Promise<void> {
  await sql`
    insert into run_write_memos (run_id, stage_id, item, position, key, attempt, memo)
    select ${run.id}, ${path}, ${unit.item}, coalesce(max(position), 0) + 1, ${key}, ${number}, ${stringifyJson(memo)}
    from run_write_memos where run_id = ${run.id} and stage_id = ${path} and item = ${unit.item}
  `.execute(db);
}

export async function writeEffect(
  db: Db,
  { stageRun, unit, number }: Attempt,
  call: Call,
  status: EffectRow["status"],
  send_id: string,
  child_run_id: string | null = null,
): Promise<void> {
  await db
    .insertInto("run_effects")
    .values({
      run_id: stageRun.run.id,
      key: call.key,
      stage_id: stageRun.path,
      item: unit.item,
      tool: call.tool.name,
      arguments: stringifyJson(call.arguments),
      status,
      send_id,
      attempt: number,
      inputs: call.inputs,
      item_fingerprint: unit.itemFingerprint,
      child_app_id: call.tool.app?.appId,
      child_run_id,
    })
    .onConflict((conflict) =>
      // A write that had failed is made anew. One that may have happened keeps its place.
      conflict.columns(["run_id", "key"]).doUpdateSet((eb) => ({
        status,
        send_id,
        child_run_id,
        inherited: false,
        result: null,
        inputs: eb.ref("excluded.inputs"),
        item_fingerprint: eb.ref("excluded.item_fingerprint"),
        arguments: eb.ref("excluded.arguments"),
        attempt: sql`case run_effects.status when 'failed' then excluded.attempt else run_effects.attempt end`,
        created_at: sql`case run_effects.status when 'failed' then excluded.created_at else run_effects.created_at end`,
      })),
    )
    .execute();
}

export async function endEffect(
  db: Db,
  { stageRun: { run } }: Attempt,
  { key }: { key: string },
  status: EffectRow["status"],
  result: Json = null,
): Promise<void> {
  await db
    .updateTable("run_effects")
    .set({ status, result: await stringifyInTurns(result) })
    .where("run_id", "=", run.id)
    .where("key", "=", key)
    .execute();
}

/** Whether a run, or one below it, may have changed anything outside. */
export async function hasWritten(db: Db, runId: string): Promise<boolean> {
  return (await effectsOf(db, runId)).some(({ status }) => status !== "failed" && status !== "dry_run");
}

/** Whether a call that got no answer was cut short before its child wrote anything. A new attempt need not know of it. */
export async function cameToNothing(db: Db, { status, child_run_id }: EffectRow): Promise<boolean> {
  const child = status === "sent" && child_run_id ? await findRun(db, child_run_id) : undefined;
  return child !== undefined && hasEnded(child.status) && !(await hasWritten(db, child.id));
}
