import { sql } from "kysely";
import type { RunRow } from "../../kernel/tables.ts";
import type { Db } from "../../platform/db/index.ts";
import { EMAIL_TASKS, queueEmail } from "../mail/queue-email.ts";
import type { ScheduleRow } from "./tables.ts";
/** Nothing once the schedule has been deleted. */
export async function scheduleOfRun(db: Db, { id, trigger }: RunRow): Promise<ScheduleRow | undefined> {
  if (trigger !== "schedule") return undefined;
  return db
    .selectFrom("schedule_ticks")
    .innerJoin("schedules", "schedules.id", "schedule_id")
    .selectAll("schedules")
    .where("run_id", "=", id)
    .executeTakeFirst();
}

export async function queueResultEmails(db: Db, run: RunRow): Promise<void> {
  if (run.status !== "completed" || run.trigger !== "schedule") return;
  const recipients = sql`
    select json_build_object('run_id', run_id, 'to', unnest(email_to)) as payload
    from schedule_ticks join schedules on schedules.id = schedule_id where run_id = ${run.id}`;
  await queueEmail(db, EMAIL_TASKS.results, recipients);
}
