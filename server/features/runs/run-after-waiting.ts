import { z } from "zod";
import type { Run } from "../../../shared/run/run.ts";
import { RUN_CHANNELS } from "../../kernel/run-change.ts";
import type { Db } from "../../platform/db/index.ts";
import type { Actor, Context } from "../../platform/rpc/index.ts";
import { readRun } from "./read-run.ts";
import { waitUntil } from "./wait-until.ts";

export const waitShape = {
  wait: z.number().min(0).max(3600).optional().describe("Seconds to wait for the run to end or reach a gate"),
};

export async function runAfterWaiting(
  ctx: Context & { actor: Actor },
  id: string,
  seconds: number | undefined,
): Promise<Run> {
  await waitForRun(ctx, id, seconds);
  return readRun(ctx.db, ctx.actor, id);
}

/** Returns when the run has ended or has stopped for a person, or after `seconds`. */
export function waitForRun(ctx: Context, id: string, seconds: number | undefined): Promise<void> {
  return waitUntil(ctx, { channel: RUN_CHANNELS.paused, id, seconds }, () => hasPaused(ctx.db, id));
}

async function hasPaused(db: Db, runId: string): Promise<boolean> {
  const paused = await db
    .selectFrom("runs")
    .select("id")
    .where("id", "=", runId)
    .where((eb) =>
      eb.or([
        eb("ended_at", "is not", null),
        eb.exists(
          eb
            .selectFrom("gates")
            .innerJoin("run_stages", (join) =>
              join.onRef("run_stages.run_id", "=", "gates.run_id").onRef("run_stages.stage_id", "=", "gates.stage_id"),
            )
            .where((gate) => gate.or([gate("gates.run_id", "=", runId), gate("gates.root_run_id", "=", runId)]))
            .where("gates.status", "=", "pending")
            .where("run_stages.status", "=", "waiting")
            .select("gates.id"),
        ),
      ]),
    )
    .executeTakeFirst();
  return paused !== undefined;
}
