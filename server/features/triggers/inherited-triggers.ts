import type { Dependent } from "../../../shared/team/dependent.ts";
import type { Db } from "../../platform/db/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";
import { auditHandOver, fateOfAutomation, type Removal } from "../apps/index.ts";
import { setStandingRead } from "../connects/index.ts";
import { whyHeirMustLook } from "../runs/index.ts";
import { withCredentials } from "./credentials.ts";
import { moveTrigger } from "./move-trigger.ts";
import { sourceOf } from "./sources/index.ts";
import type { TriggerRow } from "./tables.ts";
import { nameOf, selectTriggers } from "./triggers.ts";

async function whyPaused(removal: Removal, trigger: TriggerRow): Promise<string | undefined> {
  const { app_id, kind } = trigger;
  return (
    (await whyNotRead(removal, trigger)) ?? whyHeirMustLook(removal, { app_id, pinned_version: null, trigger: kind })
  );
}

/** A source that is read as its owner is another source for another owner. */
async function whyNotRead(removal: Removal, trigger: TriggerRow): Promise<string | undefined> {
  const { heir, secrets } = removal;
  if (trigger.kind === "webhook" || trigger.kind === "feed") return undefined;
  if (trigger.kind === "mail")
    return `It would read the mailbox of ${heir.name}, who has to allow that. With the same mailbox, it catches up.`;
  try {
    const reads = await sourceOf(withCredentials(secrets, trigger)).reads(removal, heir);
    return reads && `It would call ${trigger.config.tool} as ${heir.name}, who has to allow that.`;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return `${heir.name} has no tool called ${trigger.config.tool}.`;
  }
}

export async function triggersOfMember(removal: Removal): Promise<Dependent[]> {
  const dependents: Dependent[] = [];
  const { db, member } = removal;
  for (const trigger of await selectTriggers(db).where("owner_id", "=", member.id).orderBy("seq").execute()) {
    const { id, app_id, enabled } = trigger;
    const reason = await whyPaused(removal, trigger);
    const fate = fateOfAutomation(enabled, reason, noteOn(trigger, reason, member.name));
    dependents.push({
      kind: "trigger",
      name: nameOf(trigger),
      app_id,
      ...fate,
      path: `/apps/${app_id}/triggers/${id}`,
    });
  }
  return dependents;
}

function noteOn(
  { kind, enabled, is_plain }: TriggerRow,
  reason: string | undefined,
  leaver: string,
): string | undefined {
  if (kind !== "webhook") return undefined;
  const meanwhile = is_plain ? "Callers are told to try again later. " : "What arrives meanwhile is kept. ";
  return `${enabled && reason ? meanwhile : ""}It keeps its address, which ${leaver} may know.`;
}

export async function handOverTriggers(trx: Db, removal: Removal): Promise<void> {
  const { member, heir } = removal;
  const triggers = selectTriggers(trx).where("owner_id", "=", member.id).orderBy("seq");
  for (const trigger of await triggers.forNoKeyUpdate().execute()) {
    const { id, app_id, enabled } = trigger;
    const reason = enabled ? await whyPaused(removal, trigger) : undefined;
    await moveTrigger(trx, id, heir.id, { pause: reason !== undefined });
    // It reads nothing of the heir's until they turn it on, so their own runs of the App need no consent for it.
    await setStandingRead(trx, { trigger_id: id, app_id, user_id: heir.id }, undefined);
    await auditHandOver(removal, "sharing.trigger_handed_over", trigger, { pause: reason !== undefined });
    if (!reason) continue;
    const paused_for = `Paused when ${member.name} was removed. ${reason}`;
    await trx.updateTable("triggers").set({ paused_for }).where("id", "=", id).execute();
  }
}
