import { sql } from "kysely";
import { markHasWebhooks } from "../../kernel/queries/runs.ts";
import type { RunRow } from "../../kernel/tables.ts";
import type { Db } from "../../platform/db/index.ts";
import { addJob } from "../../platform/jobs/add-job.ts";
export const SEND_WEBHOOKS = "send_webhooks";

/** The one statement that every real run's end costs. */
export async function queueWebhooks(db: Db, run: RunRow): Promise<void> {
  if (run.is_test || run.dry_run || run.parent_run_id) return;
  const webhook = await db
    .selectFrom("webhooks")
    .select("id")
    .where((eb) => eb.and({ app_id: run.app_id, owner_id: run.runner_id, enabled: true }))
    .where(sql<boolean>`${run.status} = any(events)`)
    .limit(1)
    .executeTakeFirst();
  if (!webhook) return;
  await markHasWebhooks(db, run.id);
  await addJob(db, SEND_WEBHOOKS, { run_id: run.id });
}
