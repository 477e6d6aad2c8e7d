import { SEND_WEBHOOKS } from "../engine/follow-up.ts";
import type { WorkerTask } from "../engine/worker.ts";
import { emailGate, emailNotice, type Outpost } from "../mail/notice-emails.ts";
import { EMAIL_TASKS } from "../notices/queue-email.ts";
import { emailResultsUnlessHeld } from "../schedules/held-emails.ts";
import { deliverWebhook } from "../webhooks/deliver-webhook.ts";
import { DELIVER_WEBHOOK, sendWebhooks } from "../webhooks/deliveries.ts";

/** The jobs that carry news out of the workspace. */
export function deliveryTasks(outpost: Outpost): Record<string, WorkerTask> {
  return {
    [SEND_WEBHOOKS]: (payload) => sendWebhooks(outpost, payload),
    [DELIVER_WEBHOOK]: (payload, { signal }) => deliverWebhook(outpost, payload, signal),
    [EMAIL_TASKS.notice]: (payload, { signal }) => emailNotice(outpost, payload, signal),
    [EMAIL_TASKS.gate]: (payload, { signal }) => emailGate(outpost, payload, signal),
    [EMAIL_TASKS.results]: (payload, { signal }) => emailResultsUnlessHeld(outpost, payload, signal),
  };
}
