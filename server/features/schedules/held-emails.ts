import { sql } from "kysely";
import { z } from "zod";
import { describeTiming } from "../../../shared/schedules/preset.ts";
import { findRun } from "../../kernel/queries.ts";
import type { Db } from "../../platform/db/index.ts";
import { Refusal, type WorkerServices } from "../../platform/rpc/index.ts";
import { findMailServer } from "../mail/mail-server.ts";
import { EMAIL_TASKS, queueEmail } from "../mail/queue-email.ts";
import { notify, retractNotices } from "../notices/notices.ts";
import { emailResults } from "./email-results.ts";
import { scheduleOfRun } from "./ended-runs.ts";
import type { ScheduleRow } from "./tables.ts";

const payloadSchema = z.object({ run_id: z.string(), to: z.string(), by_hand: z.boolean().default(false) });

/** The notice is the only record that a run's emails are held. */
const topicOf = (runId: string): string => `held-emails:${runId}`;

/** The original of a restored workspace may have emailed the same results, so their owner is asked first. */
export async function emailResultsUnlessHeld(
  services: WorkerServices,
  payload: unknown,
  signal: AbortSignal,
): Promise<void> {
  const { run_id, to, by_hand } = payloadSchema.parse(payload);
  const run = await findRun(services.db, run_id);
  const schedule = run && (await scheduleOfRun(services.db, run));
  if (!run || !schedule) return;
  if (!run.is_restored || by_hand) return emailResults(services, schedule, run, to, signal);
  await notify(services.db, {
    user_id: schedule.owner_id,
    app_id: schedule.app_id,
    topic: topicOf(run_id),
    kind: "failure",
    title: `The results of “${schedule.name || describeTiming(schedule)}” were not emailed`,
    body: `The workspace was restored from a backup, and the original may have sent them already. If ${to} has not had them, open this to send them.`,
    path: `/schedules?schedule=${schedule.id}&email=${run_id}`,
  });
}

/** Sends a run's held results to the schedule's recipients, once. */
export function sendHeldEmails(db: Db, { id, app_id }: ScheduleRow, runId: string): Promise<void> {
  return db.transaction().execute(async (trx) => {
    const tick = await trx
      .selectFrom("schedule_ticks")
      .select("seq")
      .where((eb) => eb.and({ schedule_id: id, run_id: runId }))
      .executeTakeFirst();
    if (!tick || !(await retractNotices(trx, topicOf(runId), app_id)))
      throw new Refusal("conflict", "No results of that run are waiting to be emailed. They may have been sent.");
    if (!(await findMailServer(trx))) throw new Refusal("conflict", "An admin must first set a mail server.");
    const recipients = sql`
      select json_build_object('run_id', ${runId}::text, 'to', unnest(email_to), 'by_hand', true) as payload
      from schedules where id = ${id}`;
    await queueEmail(trx, EMAIL_TASKS.results, recipients);
  });
}
