import { sql } from "kysely";
import { isRecord, type Json } from "../../../shared/json.ts";
import { type Db, untilFree, whenFree } from "../../platform/db/index.ts";
import { Suspension } from "../stages/interruptions.ts";
import type { Attempt } from "../stages/stage-run.ts";
import { isRehearsal } from "../tool.ts";
import type { Doubt } from "./earlier-writes.ts";
import { neverTheSame, seekApproval } from "./effect-gates.ts";
import { effectOf, endEffect, findEffect, storedResult, storeMemo, writeEffect } from "./effect-rows.ts";
import type { Call, CallEnd } from "./effects.ts";

const UNDONE = "This is what a real run would have done. Nothing was changed.";

interface Write {
  memo: (() => Json) | undefined;
  doubt: Doubt | undefined;
}

/**
 * A write whose effect is a transaction in our own database. It commits together with its record, so it has happened if
 * and only if that is there, in a restored backup too. Nobody is ever asked about its outcome.
 */
export async function callInDatabase(attempt: Attempt, asked: Call, { memo, doubt }: Write): Promise<CallEnd> {
  const { lease, run, approvesWrites } = attempt.stageRun;
  if (doubt?.kind === "never_the_same") throw neverTheSame(attempt, asked, doubt.approved);
  const call = { ...asked, key: doubt?.kind === "moved" ? doubt.key : asked.key, inputs: await attempt.unit.inputs() };
  const noted = memo?.();
  if (noted !== undefined) lease.changes.alongside.push((trx) => storeMemo(trx, attempt, call, noted));
  if (approvesWrites && !isRehearsal(run) && (await findEffect(attempt, call.key))?.status !== "succeeded") {
    const word = await seekApproval(attempt, call);
    await lease.commit();
    if (word.kind === "known") return word.end;
    if (word.kind === "ask") throw new Suspension([word.gateId]);
  }
  return whenFree(
    () => lease.transact(attempt.effectSignal, (trx) => apply(trx, attempt, call)),
    // Nothing has been written yet, so whatever ends the attempt ends the wait.
    (busy) => attempt.time.excluding(() => lease.read((db) => untilFree(db, busy, attempt.signal))),
  );
}

async function apply(trx: Db, attempt: Attempt, call: Call): Promise<CallEnd> {
  const { run } = attempt.stageRun;
  const earlier = await effectOf(trx, run.id, call.key);
  const stored = earlier && storedResult(earlier);
  if (stored) return { result: stored, outcome: "repeat" };

  const { tool, service: _, ...made } = call;
  await sql`savepoint tool_call`.execute(trx);
  const outcome = await tool.call({ ...made, signal: attempt.effectSignal, transaction: trx });
  // A rehearsal makes the write and takes it back, so that it meets every refusal that a real run would.
  const status = outcome.status !== "ok" ? "failed" : isRehearsal(run) ? "dry_run" : "succeeded";
  if (status !== "succeeded") await sql`rollback to savepoint tool_call`.execute(trx);
  await writeEffect(trx, attempt, call, status, "");
  await endEffect(trx, attempt, call, status, outcome.value);
  if (outcome.status !== "ok") return { result: { ok: false, message: outcome.message }, outcome: "error" };
  if (status === "succeeded") return { result: { ok: true, value: outcome.value, standIn: false }, outcome: "ok" };
  const value = { ...(isRecord(outcome.value) && outcome.value), dry_run: true, note: UNDONE };
  return { result: { ok: true, value, standIn: false }, outcome: "dry_run" };
}
