import { type Expression, sql } from "kysely";
import { stringifyJson } from "../../shared/json.ts";
import type { RunEventBody } from "../../shared/run/events.ts";
import type { Db } from "../platform/db/index.ts";
import { addJobs } from "../platform/jobs/index.ts";
import { lockRun } from "./close-gates.ts";
import { appendEvents } from "./gates.ts";
import { toGate } from "./rows.ts";
import type { GateRow } from "./tables.ts";

// The kernel keeps whom a review is for and when it is next due. What those mean is for a feature to say.

export interface Reassignment extends Pick<GateRow, "reviewer_ids" | "routing" | "stand_in" | "route_at"> {
  gate: GateRow;
  /** A line for the stage's trace. */
  note?: string;
}

/** Those of a run's gates that are still open, which nobody else can close or reassign until `trx` ends. */
export async function holdGates(trx: Db, runId: string, ids: string[]): Promise<GateRow[]> {
  await lockRun(trx, runId);
  return trx
    .selectFrom("gates")
    .selectAll()
    .where(sql<boolean>`id = any(${ids})`)
    .where((eb) => eb.and({ run_id: runId, status: "pending" }))
    .orderBy("created_at")
    .execute();
}

/** For gates that `holdGates` gave. */
export async function reassignGates(trx: Db, runId: string, changes: Reassignment[]): Promise<void> {
  const rows = changes.map(({ gate, reviewer_ids, routing, stand_in, route_at }) => ({
    ...{ id: gate.id, reviewer_ids, routing, stand_in },
    route_at: route_at?.toISOString() ?? null,
  }));
  await sql`
    update gates set (reviewer_ids, routing, stand_in, route_at) = (next.reviewer_ids, next.routing, next.stand_in, next.route_at)
    from json_populate_recordset(null::gates, ${stringifyJson(rows)}::json) as next where next.id = gates.id
  `.execute(trx);
  const notes = changes.flatMap(({ gate, note }): RunEventBody[] => {
    const { stage_id, iteration, item } = toGate(gate);
    return note ? [{ type: "trace", stage_id, iteration, item, kind: "notice", level: "info", text: note }] : [];
  });
  await appendEvents(trx, runId, notes);
}

/** Marks gates as having a notice, or as having none any more. */
export async function setAnnounced(trx: Db, ids: string[], is_announced: boolean): Promise<void> {
  await trx.updateTable("gates").set({ is_announced }).where(sql<boolean>`id = any(${ids})`).execute();
}

/**
 * Puts off the next reminder of the open gates that `which` picks, and returns them. It waits for no gate that is being
 * closed, whose closer locks several in another order.
 */
export function takeReminders(trx: Db, which: Expression<boolean>): Promise<GateRow[]> {
  const open = trx.selectFrom("gates").select("id").where(which).where("status", "=", "pending");
  return trx
    .updateTable("gates")
    .set({
      remind_at: sql`now() + (routing ->> 'remind_every_ms')::float8 * interval '1 millisecond'`,
      is_announced: true,
    })
    .where("id", "in", open.where("remind_at", "is not", null).forNoKeyUpdate().skipLocked())
    .returningAll()
    .execute();
}

export const RECHECK_STAND_INS = "recheck_stand_ins";
const RECHECK_ATTEMPTS = 25;

/** For a transaction that changes who could stand in for a reviewer. It is a job, so that it locks no run. */
export function recheckStandIns(trx: Db): Promise<void> {
  const ifAny = sql`select '{}'::json as payload from gates where status = 'pending' and stand_in is not null limit 1`;
  return addJobs(trx, RECHECK_STAND_INS, ifAny, RECHECK_ATTEMPTS);
}
