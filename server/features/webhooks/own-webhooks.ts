import { translateBody } from "../../../shared/webhooks/body-template.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal, type Services } from "../../platform/rpc/index.ts";
import { findApp, requireApp, loadDefinition, auditedApp } from "../apps/index.ts";
import { audited } from "../audit/index.ts";
import { listDeliveries } from "./deliveries.ts";
import type { WebhookRow } from "./tables.ts";
import type { WebhookReply } from "./webhook-schemas.ts";

/** A webhook sends its owner's runs, so nobody else sees it. */
export function requireWebhook(db: Db, actor: Actor, id: string): Promise<WebhookRow> {
  return db
    .selectFrom("webhooks")
    .selectAll()
    .where((eb) => eb.and({ id, owner_id: actor.id }))
    .executeTakeFirstOrThrow(() => new Refusal("not_found", "There is no such webhook, or it is not yours."));
}

export async function readWebhook({ db, secrets }: Services, actor: Actor, id: string): Promise<WebhookReply> {
  const row = await requireWebhook(db, actor, id);
  const { app_id, body, body_version } = row;
  const version = (await findApp(db, actor, app_id))?.current_version ?? body_version;
  return {
    ...row,
    url: secrets.decrypt(row.sealed_url),
    body:
      body &&
      translateBody(body, await loadDefinition(db, app_id, body_version), await loadDefinition(db, app_id, version)),
    last_delivery: (await listDeliveries(db, id, { limit: 1 })).items[0] ?? null,
  };
}

export async function listWebhooks(services: Services, actor: Actor, appId: string): Promise<WebhookReply[]> {
  await requireApp(services.db, actor, appId, "read");
  const rows = await services.db
    .selectFrom("webhooks")
    .select("id")
    .where((eb) => eb.and({ app_id: appId, owner_id: actor.id }))
    .orderBy("created_at")
    .execute();
  const replies = [];
  for (const { id } of rows) replies.push(await readWebhook(services, actor, id));
  return replies;
}

/** With it go its deliveries, and the links that they gave out. */
export async function deleteWebhook(db: Db, actor: Actor, id: string): Promise<{ id: string }> {
  const { app_id } = await requireWebhook(db, actor, id);
  await audited(db, { actor, action: "sharing.webhook_removed", app: auditedApp(app_id) }, (trx) =>
    trx.deleteFrom("webhooks").where("id", "=", id).execute(),
  );
  return { id };
}

export async function dropWebhooks(db: Db, ownerId: string): Promise<void> {
  await db.deleteFrom("webhooks").where("owner_id", "=", ownerId).execute();
  await db.deleteFrom("incoming_webhooks").where("owner_id", "=", ownerId).execute();
}

export async function scheduleWebhookUrl(
  { db, secrets }: Pick<Services, "db" | "secrets">,
  scheduleId: string,
): Promise<string | null> {
  const webhook = await db
    .selectFrom("webhooks")
    .select("sealed_url")
    .where("schedule_id", "=", scheduleId)
    .executeTakeFirst();
  return webhook?.sealed_url ? secrets.decrypt(webhook.sealed_url) : null;
}
