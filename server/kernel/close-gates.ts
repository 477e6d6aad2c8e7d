import { sql } from "kysely";
import { splitPath } from "../../shared/run/path.ts";
import type { Gate } from "../../shared/run/run.ts";
import { type Db, inTransaction, storableText, sweep } from "../platform/db/index.ts";
import { stoppedAt } from "./effects/effect-gates.ts";
import { endRun, type RunHooks } from "./end-run.ts";
import { appendEvents, gateEvent } from "./gates.ts";
import { insertArtifacts, type NewArtifact } from "./run-artifacts.ts";
import { signal } from "./signals.ts";
import { toRunError } from "./stages/interruptions.ts";
import type { GateRow } from "./tables.ts";

// A gate is opened by its run's owner, and closed by anyone. The lease's row is locked before a gate's.

export interface GateDecision {
  status: Exclude<Gate["status"], "pending">;
  response?: string;
  decidedBy?: string;
}

export interface GateAnswer {
  id: string;
  /** What the reviewer edited or wrote. */
  edits?: NewArtifact[];
}

/** The first decision wins: a later one changes nothing. Returns the gates that this one closed. */
export function closeGates(
  db: Db,
  hooks: RunHooks,
  runId: string,
  answers: GateAnswer[],
  { status, response, decidedBy }: GateDecision,
): Promise<GateRow[]> {
  return inTransaction(db, async (trx) => {
    await lockRun(trx, runId);
    const ids = answers.map(({ id }) => id);
    const gates = await trx
      .updateTable("gates")
      .set({
        status,
        response: response === undefined ? null : storableText(response),
        decided_by: decidedBy ?? null,
        closed_at: new Date(),
      })
      .where(sql<boolean>`id = any(${ids})`)
      .where((eb) => eb.and({ run_id: runId, status: "pending" }))
      .returningAll()
      .execute();
    const [first] = gates;
    if (!first) return [];
    const edits = new Map(answers.map(({ id, edits = [] }) => [id, edits]));
    for (const { id, run_id, stage_id, item } of gates)
      await insertArtifacts(trx, { run_id, stage_id, item, role: "edit", gate_id: id }, edits.get(id) ?? []);
    await appendEvents(trx, runId, gates.map(gateEvent));
    if (first.kind === "unknown_outcome" && status === "rejected") {
      // At once, since the stage's other items and the run's other stages may be sending.
      const failing = splitPath(first.stage_id).id;
      const error = toRunError(stoppedAt(first.call?.tool ?? "a tool"), failing);
      await endRun(trx, hooks, runId, { status: "failed", error, failing });
    } else {
      await signal(
        trx,
        runId,
        gates.map(({ id }) => id),
      );
    }
    return gates;
  });
}

export async function expireGates(db: Db, hooks: RunHooks): Promise<void> {
  const gates = await db
    .selectFrom("gates")
    .select(["id", "run_id"])
    .where("status", "=", "pending")
    .where("expires_at", "<=", sql<Date>`now()`)
    // Rows that keep failing would otherwise fill every batch.
    .orderBy(sql`random()`)
    .limit(200)
    .execute();
  await sweep(gates, ({ id, run_id }) => closeGates(db, hooks, run_id, [{ id }], { status: "expired" }));
}

export async function lockRun(trx: Db, runId: string): Promise<void> {
  await trx.selectFrom("leases").select("id").where("id", "=", runId).forNoKeyUpdate().execute();
}
