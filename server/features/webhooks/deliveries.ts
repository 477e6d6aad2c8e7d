import { type RawBuilder, type SelectQueryBuilder, sql } from "kysely";
import { z } from "zod";
import { webhookEventSchema } from "../../../shared/webhooks.ts";
import { endedRealRun, findRun, type RunRow, runsView } from "../../kernel/index.ts";
import { type Database, type Db, inTransaction, newId } from "../../platform/db/index.ts";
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

function sends({ app_id, runner_id, created_at }: RunRow): RawBuilder<boolean> {
  return sql`app_id = ${app_id} and enabled
    and (owner_id = ${runner_id} or (former_owner_id = ${runner_id} and ${created_at} <= handed_over_at))`;
}

/** The one statement that every real run's end costs. */
export async function queueWebhooks(db: Db, run: RunRow): Promise<void> {
  if (run.is_test || run.dry_run || run.parent_run_id) return;
  const webhooks = await db
    .selectFrom("webhooks")
    .select("id")
    .where(sends(run))
    .where(sql<boolean>`${run.status} = any(events)`)
    .execute();
  // By id, since they may have another owner by the time of the job.
  if (webhooks.length > 0) await addJob(db, SEND_WEBHOOKS, { run_id: run.id, ids: webhooks.map(({ id }) => id) });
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
  const { run_id, ids } = z.object({ run_id: z.string(), ids: z.array(z.string()).default([]) }).parse(payload);
  const run = await findRun(services.db, run_id);
  if (!run) return;
  const scheduleId = await scheduleIdOf(services, run);
  const webhooks = await services.db
    .selectFrom("webhooks")
    .select(["id", "events"])
    .where(sql<boolean>`(${sends(run)} or (enabled and id = any(${ids})))`)
    .where((eb) => eb("schedule_id", "is", null).or("schedule_id", "=", scheduleId))
    .execute();
  for (const { id, events } of webhooks) {
    if (events.includes(webhookEventSchema.parse(run.status))) await queueDelivery(services, id, run_id, false);
  }
}

/** Sends one of the owner's ended runs: the one named, or else their latest. */
export async function sendByHand(
  services: Services,
  { id, app_id, owner_id }: WebhookRow,
  runId: string | undefined,
): Promise<{ id: string }> {
  const run = await endedRealRun(services.db, { id: runId, app_id, runner_id: owner_id });
  if (run) return sendAgain(services, id, run.id);
  throw runId === undefined
    ? new Refusal("conflict", "There is no ended run for this webhook to send. Run the App once first.")
    : new Refusal("not_found", "There is no such ended run among those that this webhook sends.");
}

const MOST_SENT_AT_ONCE = 1000;

/** For after an outage. The oldest go first. */
export async function sendUndelivered(services: Services, webhookId: string): Promise<{ sent: number }> {
  const rows = await undelivered(services.db, webhookId)
    .select("run_id")
    .orderBy("seq")
    .limit(MOST_SENT_AT_ONCE)
    .execute();
  for (const { run_id } of rows) await sendAgain(services, webhookId, run_id);
  return { sent: rows.length };
}

/** A delivery that is still being tried gets one more attempt now, so the receiver does not get the run under two ids. */
function sendAgain({ db, now }: Services, webhook_id: string, run_id: string): Promise<{ id: string }> {
  return db.transaction().execute(async (trx) => {
    await trx.selectFrom("webhooks").select("id").where("id", "=", webhook_id).forNoKeyUpdate().execute();
    const pending = await trx
      .selectFrom("webhook_deliveries")
      .select(["id", "attempts"])
      .where((eb) => eb.and({ webhook_id, run_id, status: "pending" }))
      .executeTakeFirst();
    if (!pending) return queueDelivery({ db: trx, now }, webhook_id, run_id, true);
    const { id, attempts } = pending;
    if (attempts.length > 0) await addJob(trx, DELIVER_WEBHOOK, { id, attempt: null }, 0, id);
    return { id };
  });
}

function deliveriesOf(db: Db, webhookId: string): SelectQueryBuilder<Database, "webhook_deliveries" | "runs", object> {
  return db
    .selectFrom("webhook_deliveries")
    .innerJoin(runsView, "runs.id", "run_id")
    .where("webhook_id", "=", webhookId);
}

const IS_LATEST = sql<boolean>`not exists (
  select from webhook_deliveries as later
  where (later.webhook_id, later.run_id) = (webhook_deliveries.webhook_id, webhook_deliveries.run_id)
    and later.seq > webhook_deliveries.seq
)`;

/** Only of its present owner's runs, which leaves out a person's from before they handed it over. */
function unsettled(db: Db, webhookId: string): ReturnType<typeof deliveriesOf> {
  return deliveriesOf(db, webhookId)
    .where("runs.runner_id", "=", db.selectFrom("webhooks").select("owner_id").where("id", "=", webhookId))
    .where("webhook_deliveries.status", "<>", sql.lit("delivered"))
    .where(sql<boolean>`json_array_length(attempts) > 0`)
    .where(IS_LATEST);
}

/** A restored run's is not among them, since only a person can tell whether the original sent it. */
function undelivered(db: Db, webhookId: string): ReturnType<typeof deliveriesOf> {
  return unsettled(db, webhookId).where((eb) => eb("runs.is_restored", "=", false).or("by_hand", "=", true));
}

export async function countUndelivered(db: Db, webhookId: string): Promise<number> {
  return (await undelivered(db, webhookId).select(sql<number>`count(*)`.as("count")).executeTakeFirstOrThrow()).count;
}

export async function hasGivenUp(db: Db, webhookId: string): Promise<boolean> {
  const failed = unsettled(db, webhookId).where("webhook_deliveries.status", "=", "failed");
  return Boolean(await failed.select("seq").limit(1).executeTakeFirst());
}

/** Newest first. With a `reader`, only those of runs that are open to them. */
export async function listDeliveries(
  db: Db,
  webhookId: string,
  { limit, cursor, reader }: { limit: number; cursor?: string | null; reader?: Actor },
): Promise<Page<DeliveryReply>> {
  const rows = await deliveriesOf(db, webhookId)
    .selectAll("webhook_deliveries")
    .select(["run_id as execution_id", "runs.title as run_title", "runs.status as event", IS_LATEST.as("is_latest")])
    .where((eb) => (reader ? eb("runs.runner_id", "in", ownerIdsOpenTo(db, reader)) : eb.lit(true)))
    .where("seq", "<", Number.parseInt(cursor ?? "", 10) || Number.MAX_SAFE_INTEGER)
    .orderBy("seq", "desc")
    .limit(limit + 1)
    .execute();
  return toPage(rows, limit, ({ seq }) => String(seq));
}

function queueDelivery(
  { db, now }: Pick<Services, "db" | "now">,
  webhook_id: string,
  run_id: string,
  by_hand: boolean,
): Promise<{ id: string }> {
  const id = newId("msg");
  return inTransaction(db, async (trx) => {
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
