import { sql } from "kysely";
import { timesAfter } from "../../../shared/schedules/timing.ts";
import { markRestored } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { dropRestoredJobs, restoredJobs } from "../../platform/jobs/index.ts";
import { EMAIL_TASKS, queueEmail } from "../mail/index.ts";

/** The original may have run what was due since the backup, and sent the results that were still to be sent. */
export async function distrustSchedules(db: Db): Promise<void> {
  await skipCatchUps(db, new Date());
  const emails = restoredJobs(EMAIL_TASKS.results);
  await markRestored(db, sql`select payload ->> 'run_id' from ${emails}`);
  // Results that their owner had released are held again.
  await dropRestoredJobs(db, EMAIL_TASKS.results);
  await queueEmail(db, EMAIL_TASKS.results, sql`select (payload::jsonb - 'by_hand')::json as payload from ${emails}`);
}

async function skipCatchUps(db: Db, now: Date): Promise<void> {
  const overdue = await db
    .selectFrom("schedules")
    .selectAll()
    .where("next_run_at", "<=", now)
    .$narrowType<{ next_run_at: Date }>()
    .execute();
  for (const schedule of overdue) {
    const { id, next_run_at: due_at } = schedule;
    const [next_run_at = null] = timesAfter(schedule, now, 1, due_at);
    const message = "The workspace was restored from an earlier backup. Runs from this time until then are not known.";
    await db.updateTable("schedules").set({ next_run_at }).where("id", "=", id).execute();
    await db.insertInto("schedule_ticks").values({ schedule_id: id, due_at, outcome: "missed", message }).execute();
  }
}
