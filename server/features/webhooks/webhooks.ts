import { randomBytes } from "node:crypto";
import { type AuditDetail, changesBetween } from "../../../shared/team/audit.ts";
import type { Automation } from "../../../shared/team/automation.ts";
import {
  type BodyTemplate,
  bodyIssues,
  translateBody,
  variablesOfBody,
  webhookEventSchema,
} from "../../../shared/webhooks.ts";
import { runsView } from "../../kernel/index.ts";
import { LOST } from "../../platform/config/index.ts";
import { type Db, inTransaction, newId, storableJson } from "../../platform/db/index.ts";
import { guardedConnector } from "../../platform/outbound/index.ts";
import { type Actor, invalidAt, Refusal, type Services } from "../../platform/rpc/index.ts";
import { holdMember } from "../accounts/index.ts";
import {
  type AutomationFilter,
  auditedApp,
  auditedOwner,
  belongingOf,
  changedMeanwhile,
  chooseOwner,
  findApp,
  loadDefinition,
  overLimit,
  ownerIdsOpenTo,
  ownerOf,
  requireApp,
  requireControl,
  runningVersion,
} from "../apps/index.ts";
import { audited, recordAudit } from "../audit/index.ts";
import { noticeTaking, retractNotices } from "../notices/index.ts";
import { hookAt } from "../triggers/index.ts";
import { requireVariables, type VariableUse, variableSource } from "../variables/index.ts";
import { countUndelivered, listDeliveries } from "./deliveries.ts";
import type { WebhookRow } from "./tables.ts";
import type { WebhookEdit, WebhookReply } from "./webhook-schemas.ts";

const MOST_FOR_AN_APP = 20;

const newSecret = (): string => `whsec_${randomBytes(32).toString("base64")}`;

/** A webhook sends its owner's runs, so only those to whom that owner is open see it. */
export function requireWebhook(db: Db, actor: Actor, id: string): Promise<WebhookRow> {
  return db
    .selectFrom("webhooks")
    .selectAll()
    .where("id", "=", id)
    .where("owner_id", "in", ownerIdsOpenTo(db, actor))
    .executeTakeFirstOrThrow(() => new Refusal("not_found", "There is no such webhook, or it is not yours."));
}

/** For changing it or sending with it. */
export async function controlWebhook(db: Db, actor: Actor, id: string): Promise<WebhookRow> {
  const webhook = await requireWebhook(db, actor, id);
  await requireControl(db, actor, webhook);
  return webhook;
}

export async function readWebhook({ db, secrets }: Services, actor: Actor, id: string): Promise<WebhookReply> {
  const row = await requireWebhook(db, actor, id);
  const { app_id, body, body_version } = row;
  const app = await findApp(db, actor, app_id);
  const version = app ? runningVersion(app) : body_version;
  return {
    ...row,
    belongs_to: belongingOf(row),
    url: secrets.decrypt(row.sealed_url),
    body:
      body &&
      translateBody(body, await loadDefinition(db, app_id, body_version), await loadDefinition(db, app_id, version)),
    undelivered: await countUndelivered(db, id),
    last_delivery: (await listDeliveries(db, id, { limit: 1, reader: actor })).items[0] ?? null,
  };
}

export async function listWebhooks(services: Services, actor: Actor, appId: string): Promise<WebhookReply[]> {
  await requireApp(services.db, actor, appId, "read");
  const rows = await services.db
    .selectFrom("webhooks")
    .select("id")
    .where("app_id", "=", appId)
    .where("owner_id", "in", ownerIdsOpenTo(services.db, actor))
    .orderBy("created_at")
    .execute();
  const replies = [];
  for (const { id } of rows) replies.push(await readWebhook(services, actor, id));
  return replies;
}

/** A schedule's own webhook is part of that schedule. */
export async function webhookAutomations(
  { db, secrets }: Pick<Services, "db" | "secrets">,
  filter: AutomationFilter,
): Promise<Automation[]> {
  const rows = await db
    .selectFrom("webhooks")
    .selectAll()
    .where((eb) => eb.and({ ...filter, schedule_id: null }))
    .orderBy("created_at")
    .execute();
  return rows.map((row) => toAutomation(secrets, row));
}

export function toAutomation(secrets: Services["secrets"], row: WebhookRow): Automation {
  const { id, app_id, owner_id, sealed_url, enabled } = row;
  const name = `Webhook to ${URL.parse(secrets.decrypt(sealed_url))?.host ?? "a lost address"}`;
  return { kind: "webhook", id, app_id, owner_id, name, enabled, path: `/apps/${app_id}/settings` };
}

/** With it go its deliveries, and the links that they gave out. */
export async function deleteWebhook({ db, secrets }: Services, actor: Actor, id: string): Promise<{ id: string }> {
  const { app_id, sealed_url } = await controlWebhook(db, actor, id);
  const detail = { host: URL.parse(secrets.decrypt(sealed_url))?.host };
  await audited(db, { actor, action: "sharing.webhook_removed", app: auditedApp(app_id), detail }, (trx) =>
    trx.deleteFrom("webhooks").where("id", "=", id).execute(),
  );
  return { id };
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

export async function createWebhook(
  services: Services,
  actor: Actor,
  place: { app_id: string; schedule_id: string | null },
  { url, events = webhookEventSchema.options, body = null, enabled, belongs_to }: WebhookEdit & { url: string },
): Promise<{ id: string; secret: string }> {
  const { db, secrets } = services;
  const { app_id, schedule_id } = place;
  const owner = await chooseOwner(db, actor, app_id, belongs_to);
  const template = await checkBody(db, actor, app_id, body);
  const sealed_url = await checkUrl(services, url, schedule_id ? "webhook_url" : "url");
  const [id, secret] = [newId("hook"), newSecret()];
  await inTransaction(db, async (trx) => {
    await holdMember(trx, actor.id);
    if (!schedule_id) await requireRoom(trx, app_id, owner.id);
    const sealed_secret = secrets.encrypt(secret);
    const made = await trx
      .insertInto("webhooks")
      .values({ id, ...place, owner_id: owner.id, sealed_url, sealed_secret, events, enabled, ...template })
      .returningAll()
      .executeTakeFirstOrThrow();
    await recordAudit(trx, {
      actor,
      action: "sharing.webhook_saved",
      app: auditedApp(app_id),
      detail: { host: new URL(url).host },
      changes: changesBetween(undefined, auditedSettings(services, made, owner)),
    });
  });
  return { id, secret };
}

async function requireRoom(trx: Db, app_id: string, owner_id: string): Promise<void> {
  const others = await trx
    .selectFrom("webhooks")
    .select("id")
    .where((eb) => eb.and({ app_id, owner_id, schedule_id: null }))
    .execute();
  if (others.length >= MOST_FOR_AN_APP) throw overLimit({ owner_id }, MOST_FOR_AN_APP, "webhooks");
}

/** Of its address only the host, since the rest may be a secret. */
function auditedSettings({ secrets }: Services, webhook: WebhookRow, owner: Actor): AuditDetail {
  const { sealed_url, events, enabled } = webhook;
  return { host: URL.parse(secrets.decrypt(sealed_url))?.host, belongs_to: auditedOwner(owner), events, enabled };
}

/**
 * Changes what `edit` names. A new address also ends a pause that the old one asked for. If the signing secret was
 * lost with the old address, a new one is made and returned.
 */
export async function updateWebhook(
  services: Services,
  actor: Actor,
  id: string,
  edit: WebhookEdit,
): Promise<string | undefined> {
  const { db, secrets } = services;
  const old = await controlWebhook(db, actor, id);
  const { app_id, schedule_id } = old;
  const { url, events, body } = edit;
  const owner = await chooseOwner(db, actor, app_id, edit.belongs_to ?? belongingOf(old));
  const isHandedOver = owner.id !== old.owner_id;
  if (isHandedOver && schedule_id)
    throw invalidAt("belongs_to", "This webhook is part of a schedule. Hand the schedule over, and it goes along.");
  const template = body === undefined ? undefined : await checkBody(db, actor, app_id, body);
  const isMoved = url !== undefined && url !== secrets.decrypt(old.sealed_url);
  const sealed_url = isMoved ? await checkUrl(services, url, schedule_id ? "webhook_url" : "url") : undefined;
  const enabled = edit.enabled ?? (isMoved && (await wasToldGone(db, id)) ? true : undefined);
  return inTransaction(db, async (trx) => {
    if (isHandedOver) await holdMember(trx, actor.id);
    const held = await trx.selectFrom("webhooks").selectAll().where("id", "=", id).forNoKeyUpdate().executeTakeFirst();
    if (held?.owner_id !== old.owner_id || held.revision !== (edit.expected_revision ?? held.revision))
      throw changedMeanwhile("webhook");
    if (isHandedOver) {
      await requireRoom(trx, app_id, owner.id);
      await moveWebhook(trx, id, owner.id);
      await noticeTaking(trx, actor, toAutomation(secrets, held));
    }
    const saved = await trx
      .updateTable("webhooks")
      .set({ sealed_url, events, enabled, ...template, revision: held.revision + 1 })
      .where("id", "=", id)
      .returningAll()
      .executeTakeFirstOrThrow();
    const hasNewBody = storableJson(held.body) !== storableJson(saved.body);
    if (isMoved || hasNewBody) await giveUpOthersRuns(trx, actor, id);
    const settings = auditedSettings(services, saved, owner);
    const changes = changesBetween(auditedSettings(services, held, await ownerOf(trx, actor, held)), settings);
    if (isMoved || hasNewBody || Object.keys(changes).length > 0) {
      const change = isMoved ? "sharing.webhook_saved" : "sharing.webhook_changed";
      const action = isHandedOver ? "sharing.webhook_handed_over" : change;
      const detail = { host: settings.host, ...(hasNewBody && { body: "changed" }) };
      await recordAudit(trx, { actor, action, app: auditedApp(app_id), detail, changes });
    }
    return isMoved && held.sealed_secret === LOST ? replaceSecret({ ...services, db: trx }, actor, id) : undefined;
  });
}

/** A former owner's runs are still delivered as that owner had set it up, and never as someone else would. */
async function giveUpOthersRuns(trx: Db, actor: Actor, webhook_id: string): Promise<void> {
  await trx
    .updateTable("webhooks")
    .set({ former_owner_id: null })
    .where("id", "=", webhook_id)
    .where("former_owner_id", "not in", ownerIdsOpenTo(trx, actor))
    .execute();
  const others = trx.selectFrom(runsView).select("runs.id").where("runner_id", "not in", ownerIdsOpenTo(trx, actor));
  await trx
    .updateTable("webhook_deliveries")
    .set({ status: "failed", next_attempt_at: null })
    .where((eb) =>
      eb.and({ webhook_id, status: "pending" }).and(eb.exists(others.where("runs.id", "=", eb.ref("run_id")))),
    )
    .execute();
}

/**
 * Gives a webhook, with its address and its secret, to a member or to an App's open account, whose runs it sends from
 * then on. Checks no rights, and records nothing in the audit log.
 */
export async function moveWebhook(trx: Db, id: string, owner_id: string): Promise<void> {
  const moved = await trx
    .updateTable("webhooks")
    .set((eb) => ({
      owner_id,
      former_owner_id: eb.ref("owner_id"),
      handed_over_at: new Date(),
      revision: eb("revision", "+", 1),
    }))
    .where("id", "=", id)
    .returning("app_id")
    .executeTakeFirst();
  if (moved) await retractNotices(trx, `webhook:${id}`, moved.app_id);
}

export async function moveScheduleWebhook(trx: Db, scheduleId: string, ownerId: string): Promise<void> {
  const webhook = await trx
    .selectFrom("webhooks")
    .select("id")
    .where("schedule_id", "=", scheduleId)
    .executeTakeFirst();
  if (webhook) await moveWebhook(trx, webhook.id, ownerId);
}

export async function replaceSecret({ db, secrets }: Services, actor: Actor, id: string): Promise<string> {
  await controlWebhook(db, actor, id);
  const secret = newSecret();
  await db
    .updateTable("webhooks")
    .set({ sealed_secret: secrets.encrypt(secret) })
    .where("id", "=", id)
    .execute();
  return secret;
}

/** Null removes the schedule's webhook, and undefined leaves it. Returns the secret of a new one. */
export async function setScheduleWebhook(
  services: Services,
  actor: Actor,
  { id, app_id, owner_id }: { id: string; app_id: string; owner_id: string },
  url: string | null | undefined,
): Promise<string | undefined> {
  if (url === undefined) return undefined;
  const old = await services.db
    .selectFrom("webhooks")
    .select(["id", "sealed_url"])
    .where("schedule_id", "=", id)
    .executeTakeFirst();
  if (!old)
    return url
      ? (
          await createWebhook(
            services,
            actor,
            { app_id, schedule_id: id },
            { url, belongs_to: belongingOf({ owner_id }) },
          )
        ).secret
      : undefined;
  if (url) return updateWebhook(services, actor, old.id, { url });
  // A lost address reads as null, so sending that back asks for no change.
  if (old.sealed_url !== LOST) await deleteWebhook(services, actor, old.id);
  return undefined;
}

async function wasToldGone(db: Db, id: string): Promise<boolean> {
  const [last] = (await listDeliveries(db, id, { limit: 1 })).items;
  return last?.attempts.at(-1)?.status === 410;
}

/** Refuses an address that the guard is already certain to. A name is only judged when it is looked up. */
async function checkUrl(services: Services, url: string, path: string): Promise<string> {
  const isOurs = (await hookAt(services, new URL(url))) !== undefined;
  try {
    if (!isOurs) guardedConnector(new URL(url), services.settings.allowHosts);
  } catch (error) {
    throw invalidAt(path, `${error instanceof Error ? error.message : error}.`);
  }
  return services.secrets.encrypt(url);
}

async function checkBody(
  db: Db,
  actor: Actor,
  appId: string,
  body: BodyTemplate | null,
): Promise<{ body: string | null; body_version: number }> {
  const body_version = runningVersion(await requireApp(db, actor, appId, "run"));
  await requireVariables(variableSource(db), variablesOfBody(body ?? {}), "body");
  const issues = body ? bodyIssues(body, await loadDefinition(db, appId, body_version)) : [];
  if (issues[0]) throw new Refusal("invalid", issues[0].message, issues);
  return { body: body && storableJson(body), body_version };
}

export async function variablesInWebhooks(db: Db): Promise<VariableUse[]> {
  const rows = await db.selectFrom("webhooks").select(["app_id", "body"]).execute();
  return rows.map(({ app_id, body }) => ({ app_id, part: "webhook", names: variablesOfBody(body ?? {}).names }));
}
