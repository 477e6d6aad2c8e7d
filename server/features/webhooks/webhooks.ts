import { randomBytes } from "node:crypto";
import { z } from "zod";
import type { Automation } from "../../../shared/team/automation.ts";
import { type BodyTemplate, bodyIssues, translateBody, webhookEventSchema } from "../../../shared/webhooks.ts";
import { LOST } from "../../platform/config/index.ts";
import { type Db, inTransaction, newId, storableJson } from "../../platform/db/index.ts";
import { guardedConnector } from "../../platform/outbound/index.ts";
import {
  type Actor,
  byApp,
  byId,
  invalidAt,
  memberRoute,
  pageInput,
  pageOf,
  Refusal,
  router,
  type Services,
} from "../../platform/rpc/index.ts";
import { holdMember } from "../accounts/index.ts";
import { type AutomationFilter, auditedApp, findApp, loadDefinition, requireApp } from "../apps/index.ts";
import { audited, recordAudit } from "../audit/index.ts";
import { hookAt } from "../triggers/index.ts";
import { listDeliveries, sendByHand } from "./deliveries.ts";
import type { WebhookRow } from "./tables.ts";
import {
  deliverySchema,
  type WebhookEdit,
  type WebhookReply,
  webhookEditSchema,
  webhookSchema,
  webhookUrlSchema,
} from "./webhook-schemas.ts";

const MOST_FOR_AN_APP = 20;

const newSecret = (): string => `whsec_${randomBytes(32).toString("base64")}`;

/** A webhook sends its owner's runs, so nobody else sees it. */
function requireWebhook(db: Db, actor: Actor, id: string): Promise<WebhookRow> {
  return db
    .selectFrom("webhooks")
    .selectAll()
    .where((eb) => eb.and({ id, owner_id: actor.id }))
    .executeTakeFirstOrThrow(() => new Refusal("not_found", "There is no such webhook, or it is not yours."));
}

async function readWebhook({ db, secrets }: Services, actor: Actor, id: string): Promise<WebhookReply> {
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

async function listWebhooks(services: Services, actor: Actor, appId: string): Promise<WebhookReply[]> {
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
  return rows.map(({ id, app_id, owner_id, sealed_url, enabled }) => {
    const name = `Webhook to ${URL.parse(secrets.decrypt(sealed_url))?.host ?? "a lost address"}`;
    return { kind: "webhook", id, app_id, owner_id, name, enabled, path: `/apps/${app_id}/settings` };
  });
}

/** With it go its deliveries, and the links that they gave out. */
async function deleteWebhook(db: Db, actor: Actor, id: string): Promise<{ id: string }> {
  const { app_id } = await requireWebhook(db, actor, id);
  await audited(db, { actor, action: "sharing.webhook_removed", app: auditedApp(app_id) }, (trx) =>
    trx.deleteFrom("webhooks").where("id", "=", id).execute(),
  );
  return { id };
}

export async function dropWebhooks(db: Db, ownerId: string): Promise<void> {
  await db.deleteFrom("webhooks").where("owner_id", "=", ownerId).execute();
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

async function createWebhook(
  services: Services,
  actor: Actor,
  place: { app_id: string; schedule_id: string | null },
  { url, events = webhookEventSchema.options, body = null, enabled }: WebhookEdit & { url: string },
): Promise<{ id: string; secret: string }> {
  const { db, secrets } = services;
  const { app_id, schedule_id } = place;
  const template = await checkBody(db, actor, app_id, body);
  const sealed_url = await checkUrl(services, url, schedule_id ? "webhook_url" : "url");
  const [id, secret] = [newId("hook"), newSecret()];
  await inTransaction(db, async (trx) => {
    await holdMember(trx, actor.id);
    const others = await trx
      .selectFrom("webhooks")
      .select("id")
      .where((eb) => eb.and({ app_id, owner_id: actor.id, schedule_id: null }))
      .execute();
    if (!schedule_id && others.length >= MOST_FOR_AN_APP) {
      throw new Refusal("invalid", `You have ${MOST_FOR_AN_APP} webhooks on this App, which is the limit.`);
    }
    const sealed_secret = secrets.encrypt(secret);
    await trx
      .insertInto("webhooks")
      .values({ id, ...place, owner_id: actor.id, sealed_url, sealed_secret, events, enabled, ...template })
      .execute();
    await recordAudit(trx, {
      actor,
      action: "sharing.webhook_saved",
      app: auditedApp(app_id),
      detail: { host: new URL(url).host },
    });
  });
  return { id, secret };
}

/**
 * Changes what `edit` names. A new address also ends a pause that the old one asked for. If the signing secret was
 * lost with the old address, a new one is made and returned.
 */
async function updateWebhook(
  services: Services,
  actor: Actor,
  id: string,
  edit: WebhookEdit,
): Promise<string | undefined> {
  const { db, secrets } = services;
  const { app_id, schedule_id, sealed_url: old, sealed_secret } = await requireWebhook(db, actor, id);
  const { url, events, body } = edit;
  const template = body === undefined ? undefined : await checkBody(db, actor, app_id, body);
  const isMoved = url !== undefined && url !== secrets.decrypt(old);
  const sealed_url = isMoved ? await checkUrl(services, url, schedule_id ? "webhook_url" : "url") : old;
  const enabled = edit.enabled ?? (isMoved && (await wasToldGone(db, id)) ? true : undefined);
  return inTransaction(db, async (trx) => {
    await trx
      .updateTable("webhooks")
      .set({ sealed_url, events, enabled, ...template })
      .where("id", "=", id)
      .execute();
    if (!isMoved) return undefined;
    await recordAudit(trx, {
      actor,
      action: "sharing.webhook_saved",
      app: auditedApp(app_id),
      detail: { host: new URL(url).host },
    });
    return sealed_secret === LOST ? replaceSecret({ ...services, db: trx }, actor, id) : undefined;
  });
}

async function replaceSecret({ db, secrets }: Services, actor: Actor, id: string): Promise<string> {
  await requireWebhook(db, actor, id);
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
  { id, app_id }: { id: string; app_id: string },
  url: string | null | undefined,
): Promise<string | undefined> {
  if (url === undefined) return undefined;
  const old = await services.db
    .selectFrom("webhooks")
    .select(["id", "sealed_url"])
    .where("schedule_id", "=", id)
    .executeTakeFirst();
  if (!old)
    return url ? (await createWebhook(services, actor, { app_id, schedule_id: id }, { url })).secret : undefined;
  if (url) return updateWebhook(services, actor, old.id, { url });
  // A lost address reads as null, so sending that back asks for no change.
  if (old.sealed_url !== LOST) await deleteWebhook(services.db, actor, old.id);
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
  const { current_version } = await requireApp(db, actor, appId, "run");
  const issues = body ? bodyIssues(body, await loadDefinition(db, appId, current_version)) : [];
  if (issues[0]) throw new Refusal("invalid", issues[0].message, issues);
  return { body: body && storableJson(body), body_version: current_version };
}

const OF_APP = "/api/apps/:app_id/webhooks";
const ONE = "/api/webhooks/:id";

export const webhooksRouter = router({
  list: memberRoute("GET", OF_APP, "List your outgoing webhooks on an App")
    .input(byApp)
    .output(z.array(webhookSchema))
    .query(({ ctx, input }) => listWebhooks(ctx, ctx.actor, input.app_id)),

  create: memberRoute("POST", OF_APP, "Add a webhook for when your runs end", { status: 201 })
    .input(webhookEditSchema.extend({ ...byApp.shape, url: webhookUrlSchema }))
    .output(webhookSchema)
    .mutation(async ({ ctx, input }) => {
      const { id, secret } = await createWebhook(ctx, ctx.actor, { app_id: input.app_id, schedule_id: null }, input);
      return { ...(await readWebhook(ctx, ctx.actor, id)), secret };
    }),

  update: memberRoute("PUT", ONE, "Change, pause or resume a webhook")
    .input(webhookEditSchema.extend(byId.shape))
    .output(webhookSchema)
    .mutation(async ({ ctx, input }) => {
      const secret = await updateWebhook(ctx, ctx.actor, input.id, input);
      return { ...(await readWebhook(ctx, ctx.actor, input.id)), secret };
    }),

  delete: memberRoute("DELETE", ONE, "Delete a webhook")
    .input(byId)
    .output(byId)
    .mutation(({ ctx, input }) => deleteWebhook(ctx.db, ctx.actor, input.id)),

  replaceSecret: memberRoute("POST", `${ONE}/secret`, "Replace a webhook's signing secret")
    .input(byId)
    .output(z.object({ secret: z.string() }))
    .mutation(async ({ ctx, input }) => ({ secret: await replaceSecret(ctx, ctx.actor, input.id) })),

  deliveries: memberRoute("GET", `${ONE}/deliveries`, "List a webhook's deliveries", { paged: true })
    .input(byId.extend(pageInput))
    .output(pageOf(deliverySchema))
    .query(async ({ ctx: { db, actor }, input }) =>
      listDeliveries(db, (await requireWebhook(db, actor, input.id)).id, input),
    ),

  send: memberRoute("POST", `${ONE}/deliveries`, "Send a run, by default your latest", { status: 201 })
    .input(byId.extend({ execution_id: z.string().optional() }))
    .output(byId)
    .mutation(async ({ ctx, input }) =>
      sendByHand(ctx, await requireWebhook(ctx.db, ctx.actor, input.id), input.execution_id),
    ),
});
