import { sql } from "kysely";
import { z } from "zod";
import { webhookEventSchema } from "../../../shared/webhooks.ts";
import { endedRealRun, findRun, type RunRow, runsView } from "../../kernel/index.ts";
import { type Db, newId } from "../../platform/db/index.ts";
import { addJob } from "../../platform/jobs/index.ts";
import { type Actor, type Page, Refusal, type Services, toPage } from "../../platform/rpc/index.ts";
import { ownerIdsOpenTo } from "../apps/index.ts";
import type { WebhookRow } from "./tables.ts";
import type { DeliveryReply } from "./webhook-schemas.ts";

export const SEND_WEBHOOKS = "send_webhooks";

export const DELIVER_WEBHOOK = "deliver_webhook";

declare module "../../platform/rpc/feature.ts" {
  interface Feature {
    /** The schedule that started a run. A webhook may be for one schedule alone, and its body names it. */
    scheduleOfRun?(db: Db, run: RunRow): Promise<{ id: string } | undefined>;
  }
}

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
  await addJob(db, SEND_WEBHOOKS, { run_id: run.id });
}

export async function scheduleIdOf(
  { db, features }: Pick<Services, "db" | "features">,
  run: RunRow,
): Promise<string | null> {
  const schedules = await Promise.all(features.map((feature) => feature.scheduleOfRun?.(db, run)));
  return schedules.find(Boolean)?.id ?? null;
}

/** The task that a run's end queues. Doing it twice adds nothing. */
export async function sendWebhooks(services: Services, payload: unknown): Promise<void> {
  const { run_id } = z.object({ run_id: z.string() }).parse(payload);
  const run = await findRun(services.db, run_id);
  if (!run) return;
  const scheduleId = await scheduleIdOf(services, run);
  const webhooks = await services.db
    .selectFrom("webhooks")
    .select(["id", "events"])
    .where((eb) => eb.and({ app_id: run.app_id, owner_id: run.runner_id, enabled: true }))
    .where((eb) => eb("schedule_id", "is", null).or("schedule_id", "=", scheduleId))
    .execute();
  for (const { id, events } of webhooks) {
    if (events.includes(webhookEventSchema.parse(run.status))) await queueDelivery(services, id, run_id, false);
  }
}

/** Sends one of the owner's ended runs as a new delivery: the one named, or else their latest. */
export async function sendByHand(
  services: Services,
  { id, app_id, owner_id }: WebhookRow,
  runId: string | undefined,
): Promise<{ id: string }> {
  const run = await endedRealRun(services.db, { id: runId, app_id, runner_id: owner_id });
  if (run) return queueDelivery(services, id, run.id, true);
  throw runId === undefined
    ? new Refusal("conflict", "You have no ended run of this App to send. Run it once first.")
    : new Refusal("not_found", "You have no such ended run of this App.");
}

/** Newest first. With a `reader`, only those of runs that are open to them. */
export async function listDeliveries(
  db: Db,
  webhookId: string,
  { limit, cursor, reader }: { limit: number; cursor?: string | null; reader?: Actor },
): Promise<Page<DeliveryReply>> {
  const rows = await db
    .selectFrom("webhook_deliveries")
    .innerJoin(runsView, "runs.id", "run_id")
    .selectAll("webhook_deliveries")
    .select(["run_id as execution_id", "runs.status as event"])
    .where("webhook_id", "=", webhookId)
    .where((eb) => (reader ? eb("runs.runner_id", "in", ownerIdsOpenTo(db, reader)) : eb.lit(true)))
    .where("seq", "<", Number.parseInt(cursor ?? "", 10) || Number.MAX_SAFE_INTEGER)
    .orderBy("seq", "desc")
    .limit(limit + 1)
    .execute();
  return toPage(rows, limit, ({ seq }) => String(seq));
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
