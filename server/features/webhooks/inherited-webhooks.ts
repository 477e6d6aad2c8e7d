import type { Dependent } from "../../../shared/team/dependent.ts";
import { runsView } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { auditHandOver, fateOfAutomation, type Removal } from "../apps/index.ts";
import { moveWebhook, webhookAutomations } from "./webhooks.ts";

/** A webhook sends all its owner's runs of an App, to an address that the heir did not choose. */
async function whyPaused({ db, heir }: Removal, app_id: string): Promise<string | undefined> {
  const run = await db
    .selectFrom(runsView)
    .select("id")
    .where((eb) => eb.and({ app_id, runner_id: heir.id, is_test: false, dry_run: false }))
    .where((eb) => eb.and({ parent_run_id: null, inherited_from: null }))
    .limit(1)
    .executeTakeFirst();
  return run && `${heir.name} runs this App too, and has to allow those runs to be sent.`;
}

/** A schedule's own webhook goes with that schedule. */
export async function webhooksOfMember(removal: Removal): Promise<Dependent[]> {
  const { member, heir } = removal;
  const dependents: Dependent[] = [];
  for (const { name, app_id, enabled, path } of await webhookAutomations(removal, { owner_id: member.id })) {
    const reason = await whyPaused(removal, app_id);
    const note = reason ? undefined : `It sends every run that ${heir.name} has of this App.`;
    dependents.push({ kind: "webhook", name, app_id, path, ...fateOfAutomation(enabled, reason, note) });
  }
  return dependents;
}

export async function handOverWebhooks(trx: Db, removal: Removal): Promise<void> {
  for (const webhook of await webhookAutomations(removal, { owner_id: removal.member.id })) {
    const { id, app_id, enabled } = webhook;
    const pause = enabled && (await whyPaused(removal, app_id)) !== undefined;
    await moveWebhook(trx, id, removal.heir.id);
    if (pause) await pauseForNewRuns(trx, id);
    await auditHandOver(removal, "sharing.webhook_handed_over", webhook, { pause });
  }
}

/** What is on its way goes on, as one sent by hand does, since the heir could not send the member's runs again. */
async function pauseForNewRuns(trx: Db, id: string): Promise<void> {
  await trx.updateTable("webhooks").set({ enabled: false }).where("id", "=", id).execute();
  const run = trx.selectFrom(runsView).select("runs.id").where("is_restored", "=", false);
  await trx
    .updateTable("webhook_deliveries")
    .set({ by_hand: true })
    .where((eb) => eb.and({ webhook_id: id, status: "pending" }))
    .where("run_id", "in", run)
    .execute();
}
