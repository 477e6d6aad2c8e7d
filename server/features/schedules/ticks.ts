import type { z } from "zod";
import { runsView } from "../../kernel/queries.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Page, toPage } from "../../platform/rpc/index.ts";
import { IS_WAITING } from "../runs/run-summaries.ts";
import type { tickSchema } from "./schedule-schemas.ts";

/** A schedule's history, newest first. Checks no rights. */
export async function listTicks(
  db: Db,
  scheduleId: string,
  { limit, cursor }: { limit: number; cursor?: string | null },
): Promise<Page<z.input<typeof tickSchema>>> {
  const rows = await db
    .selectFrom("schedule_ticks as ticks")
    .leftJoin(runsView, "runs.id", "ticks.run_id")
    .select(["ticks.seq", "ticks.due_at", "outcome", "message", "run_id as execution_id"])
    .select(["runs.status", "runs.left_out", "runs.error", "runs.app_version", IS_WAITING.as("waiting")])
    .select("runs.title as run_title")
    .where("schedule_id", "=", scheduleId)
    .where("ticks.seq", "<", Number.parseInt(cursor ?? "", 10) || Number.MAX_SAFE_INTEGER)
    .orderBy("ticks.seq", "desc")
    .limit(limit + 1)
    .execute();
  const ticks = rows.map(({ error, left_out, ...tick }) => ({
    ...tick,
    left_out: left_out ?? 0,
    message: error?.message ?? tick.message,
  }));
  return toPage(ticks, limit, ({ seq }) => String(seq));
}
