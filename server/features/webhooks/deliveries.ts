import { z } from "zod";
import { webhookEventSchema } from "../../../shared/webhooks/delivery.ts";
import { type Db, newId } from "../../platform/db/index.ts";
import { addJob } from "../../platform/jobs/add-job.ts";
import { type Page, Refusal, type Services, toPage } from "../../platform/rpc/index.ts";
import type { WebhookRow } from "./tables.ts";
import type { DeliveryReply } from "./webhook-schemas.ts";

export const DELIVER_WEBHOOK = "deliver_webhook";

/** The task that a run's end queues. Doing it twice adds nothing. */
export async function sendWebhooks(services: Services, payload: unknown): Promise<void> {
  const { run_id } = z.object({ run_id: z.string() }).parse(payload);
  const webhooks = await services.db
    .selectFrom("runs")
    .innerJoin("webhooks", (join) =>
      join.onRef("webhooks.app_id", "=", "runs.app_id").onRef("owner_id", "=", "runner_id"),
    )
    .leftJoin("schedule_ticks as tick", "tick.run_id", "runs.id")
    .select(["webhooks.id", "events", "runs.status"])
    .where("runs.id", "=", run_id)
    .where("enabled", "=", true)
    .where((eb) => eb("webhooks.schedule_id", "is", null).or("webhooks.schedule_id", "=", eb.ref("tick.schedule_id")))
    .execute();
  for (const { id, events, status } of webhooks) {
    if (events.includes(webhookEventSchema.parse(status))) await queueDelivery(services, id, run_id, false);
  }
}

/** Sends one of the owner's ended runs as a new delivery: the one named, or else their latest. */
export async function sendByHand(
  services: Services,
  { id, app_id, owner_id }: WebhookRow,
  runId: string | undefined,
): Promise<{ id: string }> {
  const run = await services.db
    .selectFrom("runs")
    .select("id")
    .where((eb) => eb.and({ id: runId, app_id, runner_id: owner_id, is_test: false, dry_run: false }))
    .where("ended_at", "is not", null)
    .orderBy("created_at", "desc")
    .limit(1)
    .executeTakeFirst();
  if (run) return queueDelivery(services, id, run.id, true);
  throw runId === undefined
    ? new Refusal("conflict", "You have no ended run of this App to send. Run it once first.")
    : new Refusal("not_found", "You have no such ended run of this App.");
}

function queueDelivery(
  { db, now }: Services,
  webhook_id: string,
  run_id: string,
  by_hand: boolean,
): Promise<{ id: string }> {
  const id = newId("msg");
  return db.transaction().execute(async (trx) => {
    const added = await trx
      .insertInto("webhook_deliveries")
      .values({ id, webhook_id, run_id, by_hand, created_at: now(), next_attempt_at: now() })
      .onConflict((conflict) => conflict.doNothing())
      .returning("id")
      .executeTakeFirst();
    if (added) await addJob(trx, DELIVER_WEBHOOK, { id, attempt: 0 });
    return { id };
  });
}

/** Newest first. Checks no rights. */
export async function listDeliveries(
  db: Db,
  webhookId: string,
  { limit, cursor }: { limit: number; cursor?: string | null },
): Promise<Page<DeliveryReply>> {
  const rows = await db
    .selectFrom("webhook_deliveries")
    .innerJoin("runs", "runs.id", "run_id")
    .selectAll("webhook_deliveries")
    .select(["run_id as execution_id", "runs.status as event"])
    .where("webhook_id", "=", webhookId)
    .where("seq", "<", Number.parseInt(cursor ?? "", 10) || Number.MAX_SAFE_INTEGER)
    .orderBy("seq", "desc")
    .limit(limit + 1)
    .execute();
  return toPage(rows, limit, ({ seq }) => String(seq));
}
