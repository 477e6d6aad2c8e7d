import { sql } from "kysely";
import { markRestored } from "../../kernel/index.ts";
import { LOST, type LostKey, type Secrets } from "../../platform/config/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { restoredJobs } from "../../platform/jobs/index.ts";
import { appsView } from "../apps/index.ts";
import { findHook } from "../triggers/index.ts";
import { SEND_WEBHOOKS } from "./deliveries.ts";

/** The webhooks of a restored run wait for its owner, so a run that has some still to send counts as one. */
export async function holdUnsentWebhooks(db: Db, secrets: Secrets): Promise<void> {
  await markRestored(db, sql`select payload ->> 'run_id' from ${restoredJobs(SEND_WEBHOOKS)}`);
  // A receiver outside knows a repeat by its id. One in this workspace was restored too, and has forgotten it.
  const pending = await db
    .selectFrom("webhook_deliveries")
    .innerJoin("webhooks", "webhooks.id", "webhook_id")
    .select(["run_id", "sealed_url"])
    .where("status", "=", "pending")
    .execute();
  for (const { run_id, sealed_url } of pending) {
    const token = URL.parse(secrets.decrypt(sealed_url))?.pathname.split("/").at(-1);
    if (token && (await findHook(db, token))) await markRestored(db, sql.val(run_id));
  }
}

export async function lostWebhookKeys(db: Db): Promise<LostKey[]> {
  const webhooks = await db
    .selectFrom("webhooks")
    .innerJoin(appsView, "apps.id", "app_id")
    .select(["app_id", "apps.name", "webhooks.owner_id"])
    .where("sealed_url", "=", LOST)
    .where("archived_at", "is", null)
    .execute();
  return webhooks.map(({ app_id, name, owner_id }) => ({
    kind: "webhook",
    name: `The address of a webhook of “${name}”`,
    path: `/apps/${app_id}/settings`,
    user_id: owner_id,
  }));
}
