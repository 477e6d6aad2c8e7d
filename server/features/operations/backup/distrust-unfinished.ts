import { sql } from "kysely";
import { timesAfter } from "../../../../shared/schedules/timing.ts";
import type { Secrets } from "../../../platform/config/index.ts";
import type { Db } from "../../../platform/db/index.ts";
import { EMAIL_TASKS, queueEmail } from "../../mail/queue-email.ts";
import { SEND_WEBHOOKS } from "../../webhooks/ended-runs.ts";
import { findIncoming } from "../../webhooks/incoming.ts";
import { JOBS } from "./backup-format.ts";

/** The workspace that was backed up went on working, so what was still to be done may have been done there. */
export async function distrustUnfinished(db: Db, secrets: Secrets): Promise<void> {
  await db.updateTable("runs").set({ is_restored: true }).where("ended_at", "is", null).execute();
  await db
    .updateTable("chat_proposals")
    .set({ is_sent: true })
    .where((eb) => eb.and({ kind: "call", status: "approved" }))
    .execute();
  await skipCatchUps(db, new Date());
  await holdNews(db, secrets);
}

/** The emails and webhooks of a restored run wait for its owner, so a run that has some still to send counts as one. */
async function holdNews(db: Db, secrets: Secrets): Promise<void> {
  await sql`
    update runs set is_restored = true where id in (
      select payload ->> 'run_id' from ${sql.id(JOBS.table)} where task in (${SEND_WEBHOOKS}, ${EMAIL_TASKS.results})
    )
  `.execute(db);
  // The Inbox has what the other emails would say. Results that their owner had released are held again.
  await sql`
    select graphile_worker.complete_jobs(array(
      select id from graphile_worker.jobs where task_identifier = any(${Object.values(EMAIL_TASKS)})
    ))
  `.execute(db);
  const results = sql`
    select (payload::jsonb - 'by_hand')::json as payload from ${sql.id(JOBS.table)} where task = ${EMAIL_TASKS.results}`;
  await queueEmail(db, EMAIL_TASKS.results, results);

  // A receiver outside knows a repeat by its id. One in this workspace was restored too, and has forgotten it.
  const pending = await db
    .selectFrom("webhook_deliveries")
    .innerJoin("webhooks", "webhooks.id", "webhook_id")
    .select(["run_id", "sealed_url"])
    .where("status", "=", "pending")
    .execute();
  for (const { run_id, sealed_url } of pending) {
    const token = URL.parse(secrets.decrypt(sealed_url))?.pathname.split("/").at(-1);
    if (token && (await findIncoming(db, token)))
      await db.updateTable("runs").set({ is_restored: true }).where("id", "=", run_id).execute();
  }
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
