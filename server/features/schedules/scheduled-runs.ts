import { sql } from "kysely";
import { findRun, type RunRow, runsView } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import type { ScheduleRow } from "./tables.ts";

function mayBeScheduled({ trigger, prior_run_id, parent_run_id, is_test, dry_run }: RunRow): boolean {
  return trigger === "schedule" || (prior_run_id !== null && !parent_run_id && !is_test && !dry_run);
}

/** The schedule that started a run, or whose turn it has made good. Nothing once the schedule has been deleted. */
export async function scheduleOfRun(db: Db, run: RunRow): Promise<ScheduleRow | undefined> {
  if (!mayBeScheduled(run)) return undefined;
  return db
    .selectFrom("schedule_ticks")
    .innerJoin("schedules", "schedules.id", "schedule_id")
    .selectAll("schedules")
    .where("run_id", "=", run.id)
    .executeTakeFirst();
}

/**
 * Whether a run that has just ended is a schedule's. A re-run of one is too, and joins its history, until one run of
 * that turn has completed with nothing left out.
 */
export async function settleTurn(trx: Db, run: RunRow): Promise<boolean> {
  if (run.trigger === "schedule" && !run.prior_run_id) return true;
  if (!mayBeScheduled(run)) return false;
  const turn = await trx
    .selectFrom("schedule_ticks")
    .innerJoin("schedules", "schedules.id", "schedule_id")
    .select(["schedule_id", "due_at"])
    .where((eb) => eb.and({ run_id: run.prior_run_id, "schedules.owner_id": run.runner_id }))
    .executeTakeFirst();
  if (!turn) return false;
  const ticks = trx.selectFrom("schedule_ticks").where((eb) => eb.and(turn));
  // Of two re-runs that complete at once, one sees the other.
  await ticks.select("seq").orderBy("seq").limit(1).forNoKeyUpdate().execute();
  const whole = await ticks
    .innerJoin(runsView, "runs.id", "run_id")
    .select("run_id")
    .where((eb) => eb.and({ "runs.status": "completed", left_out: 0 }))
    // Results with other answers that nobody has sent must not keep the right ones from going out.
    .where(
      sql<boolean>`(runs.is_restored or not exists (select from result_emails where result_emails.run_id = runs.id and result_emails.status = 'held'))`,
    )
    .executeTakeFirst();
  if (whole) return false;
  await trx
    .insertInto("schedule_ticks")
    .values({ ...turn, owner_id: run.runner_id, run_id: run.id, outcome: "retried" })
    .execute();
  return true;
}

/** The run that the schedule itself started, of which this is a re-run or a re-run's re-run. */
export async function firstOfTurn(db: Db, run: RunRow): Promise<RunRow> {
  const prior = run.prior_run_id && (await findRun(db, run.prior_run_id));
  return prior ? firstOfTurn(db, prior) : run;
}
