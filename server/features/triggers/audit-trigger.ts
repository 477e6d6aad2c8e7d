import { type AuditAction, type AuditDetail, changesBetween } from "../../../shared/team/audit.ts";
import { storableJson } from "../../platform/db/index.ts";
import type { Actor, Services } from "../../platform/rpc/index.ts";
import { auditedApp, auditedOwner, ownerOf } from "../apps/index.ts";
import { recordAudit } from "../audit/index.ts";
import { withCredentials } from "./credentials.ts";
import type { TriggerRow } from "./tables.ts";
import { nameOf, noSuchTrigger, selectTriggers } from "./triggers.ts";

type Saver = Pick<Services, "db" | "secrets"> & { actor: Actor };

/** Records what a save has made of a trigger, in that save's transaction. */
export async function auditTrigger(saver: Saver, id: string, old: TriggerRow | undefined): Promise<void> {
  const { db, actor } = saver;
  const saved = await selectTriggers(db).where("id", "=", id).executeTakeFirstOrThrow(noSuchTrigger);
  const changes = changesBetween(old && (await shownSettings(saver, old)), await shownSettings(saver, saved));
  const hidden = Object.keys(changesBetween(hiddenSettings(saver, old ?? saved), hiddenSettings(saver, saved)));
  if (hidden.length === 0 && Object.keys(changes).length === 0) return;
  const change = changes.belongs_to ? "sharing.trigger_handed_over" : "sharing.trigger_changed";
  await recordAudit(db, {
    actor,
    action: old ? change : savingAction(saved),
    app: auditedApp(saved.app_id),
    detail: { kind: saved.kind, trigger: nameOf(saved), id, ...(hidden.length > 0 && { also_changed: hidden }) },
    changes,
  });
}

/** A plain webhook keeps the actions that it had before there were triggers, which readers of the log may go by. */
export function savingAction({ is_plain }: TriggerRow): AuditAction {
  return is_plain ? "sharing.incoming_saved" : "sharing.trigger_saved";
}

async function shownSettings({ db, actor }: Saver, trigger: TriggerRow): Promise<AuditDetail> {
  const belongs_to = auditedOwner(await ownerOf(db, actor, trigger));
  const common = { name: trigger.name || null, belongs_to, enabled: trigger.enabled };
  if (trigger.kind === "webhook") return { ...common, signature: trigger.config.verify?.scheme ?? null };
  return { ...common, source: sourceName(trigger), every_minutes: trigger.config.every_minutes };
}

function sourceName(trigger: Exclude<TriggerRow, { kind: "webhook" }>): string | undefined {
  switch (trigger.kind) {
    case "feed":
      return URL.parse(trigger.config.url)?.host;
    case "mail":
      return trigger.config.connect;
    case "poll":
      return trigger.config.tool;
  }
}

/** These may hold data or a key, so the log says only that they changed. */
function hiddenSettings({ secrets }: Saver, trigger: TriggerRow): AuditDetail {
  return {
    settings: storableJson(withCredentials(secrets, trigger).config),
    secret: trigger.kind === "webhook" ? trigger.sealed_secret : null,
    filter: trigger.condition,
    mapping: storableJson(trigger.mapping),
  };
}
