import type { Feature } from "../../platform/rpc/index.ts";
import { holdUnsentWebhooks, lostWebhookKeys } from "./after-restore.ts";
import { brokenBodies } from "./broken-bodies.ts";
import { deliverWebhook } from "./deliver-webhook.ts";
import { DELIVER_WEBHOOK, queueWebhooks, SEND_WEBHOOKS, sendWebhooks } from "./deliveries.ts";
import { handOverWebhooks, webhooksOfMember } from "./inherited-webhooks.ts";
import { webhookOverview } from "./overview.ts";
import { variablesInWebhooks, webhookAutomations } from "./webhooks.ts";
import { webhooksRouter } from "./webhooks-router.ts";

export { webhookUrlSchema } from "./webhook-schemas.ts";
export { moveScheduleWebhook, scheduleWebhookUrl, setScheduleWebhook } from "./webhooks.ts";

export const webhooksFeature = {
  topic: "Webhooks",
  routers: { webhooks: webhooksRouter },
  linkGrantors: (db) => db.selectFrom("webhooks").select(["id", "app_id"]),
  jobs: (services) => ({
    [SEND_WEBHOOKS]: (payload) => sendWebhooks(services, payload),
    [DELIVER_WEBHOOK]: (payload, { signal }) => deliverWebhook(services, payload, signal),
  }),
  onRunEnded: queueWebhooks,
  runsInUse: (db) => db.selectFrom("webhook_deliveries").select("run_id").where("status", "=", "pending"),
  async prune(db, logsSince): Promise<void> {
    await db.deleteFrom("webhook_deliveries").where("created_at", "<", logsSince).execute();
  },
  variableUses: variablesInWebhooks,
  automations: webhookAutomations,
  versionWarnings: brokenBodies,
  onRestored: holdUnsentWebhooks,
  lostKeys: lostWebhookKeys,
  dependents: webhooksOfMember,
  onMemberRemoved: handOverWebhooks,
  overview: webhookOverview,
} satisfies Feature;
