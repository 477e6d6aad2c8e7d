import { type RawBuilder, sql } from "kysely";
import type { Db } from "../../platform/db/index.ts";

export const EMAIL_TASKS = { notice: "email_notice", gate: "email_gate", results: "email_results" } as const;

/** With the queue's own back-off, the last one comes about ten hours after the first. */
const ATTEMPTS = 11;

/**
 * Queues a job for each row of `payloads`, whose columns are `payload` and perhaps `delay`. Without a mail server it
 * queues none.
 */
export async function queueEmail(db: Db, task: string, payloads: RawBuilder<unknown>): Promise<void> {
  await sql`
    select graphile_worker.add_job(
      ${task}, payload, max_attempts => ${ATTEMPTS},
      run_at => now() + coalesce((to_json(email) ->> 'delay')::interval, '0')
    )
    from (${payloads}) as email
    where exists (select from mail_servers)
  `.execute(db);
}
