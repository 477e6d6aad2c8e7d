import { type SelectQueryBuilder, sql } from "kysely";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { defaultOf, type Field, fieldName } from "../../../shared/app/field.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { outputsOf } from "../../../shared/app/port-types.ts";
import { answersFor } from "../../../shared/schedules/saved-answers.ts";
import type { Automation } from "../../../shared/team/automation.ts";
import { FEED_EVENT_KEYS } from "../../../shared/triggers/feed.ts";
import { MAIL_EVENT_KEYS } from "../../../shared/triggers/mail.ts";
import { type EventSummary, TRIGGER_NAMES, type TriggerReply } from "../../../shared/triggers/trigger.ts";
import { LOST, type LostKey, today } from "../../platform/config/index.ts";
import { type Database, type Db, storableText } from "../../platform/db/index.ts";
import { type Actor, type Context, type Page, Refusal, type Services, toPage } from "../../platform/rpc/index.ts";
import { findRunner } from "../accounts/index.ts";
import { clearAlert, dropAlert, raiseAlert } from "../alerts/index.ts";
import {
  type AutomationFilter,
  appsView,
  auditedApp,
  belongingOf,
  findApp,
  isOpenTo,
  loadDefinition,
  ownerIdsOpenTo,
  ownerOf,
  requireControl,
  rightsOver,
} from "../apps/index.ts";
import { audited } from "../audit/index.ts";
import { admitRun } from "../connects/index.ts";
import { notify } from "../notices/index.ts";
import { unattendedSource } from "../runs/index.ts";
import { whyUnreadable } from "./as-app.ts";
import { CREDENTIALS_LOST, hasLostCredentials, withCredentials } from "./credentials.ts";
import type { EventRow, TriggerRow } from "./tables.ts";

export const HOOK_PATH = "/api/hooks/";

export function noSuchTrigger(): Refusal {
  return new Refusal("not_found", "There is no such trigger, or it is not yours.");
}

export function selectTriggers(db: Db): SelectQueryBuilder<Database, "triggers", TriggerRow> {
  return db.selectFrom("triggers").selectAll("triggers").$castTo<TriggerRow>();
}

export function findTrigger(db: Db, id: string): Promise<TriggerRow | undefined> {
  return selectTriggers(db).where("id", "=", storableText(id)).executeTakeFirst();
}

export async function requireTrigger(db: Db, actor: Actor, id: string): Promise<TriggerRow> {
  const trigger = await findTrigger(db, id);
  if (!trigger || !(await isOpenTo(db, actor, trigger.owner_id))) throw noSuchTrigger();
  return trigger;
}

/** For changing it or starting its runs. */
export async function controlTrigger(db: Db, actor: Actor, id: string): Promise<TriggerRow> {
  const trigger = await requireTrigger(db, actor, id);
  await requireControl(db, actor, trigger);
  return trigger;
}

export async function triggerAutomations(
  { db }: Pick<Services, "db">,
  filter: AutomationFilter,
): Promise<Automation[]> {
  const rows = await selectTriggers(db)
    .where((eb) => eb.and(filter))
    .orderBy("seq")
    .execute();
  return rows.map(toAutomation);
}

export function toAutomation(trigger: TriggerRow): Automation {
  const { id, app_id, owner_id, enabled } = trigger;
  return {
    kind: "trigger",
    id,
    app_id,
    owner_id,
    name: nameOf(trigger),
    enabled,
    path: `/apps/${app_id}/triggers/${id}`,
  };
}

type Reader = Context & { actor: Actor };

export async function readTrigger(ctx: Reader, id: string): Promise<TriggerReply> {
  return toReply(ctx, await requireTrigger(ctx.db, ctx.actor, id));
}

export async function listTriggers(
  ctx: Reader,
  { app_id, limit, cursor }: { app_id?: string; limit: number; cursor?: string | null },
): Promise<Page<TriggerReply>> {
  const rows = await selectTriggers(ctx.db)
    .where((eb) => eb.and({ app_id: app_id && storableText(app_id) }))
    .where("owner_id", "in", ownerIdsOpenTo(ctx.db, ctx.actor))
    .where("seq", ">", Number(cursor) || 0)
    .orderBy("seq")
    .limit(limit + 1)
    .execute();
  const { items, next_cursor } = toPage(rows, limit, ({ seq }) => String(seq));
  const replies = [];
  for (const row of items) replies.push(await toReply(ctx, row));
  return { items: replies, next_cursor };
}

export async function deleteTrigger(db: Db, actor: Actor, trigger: TriggerRow): Promise<void> {
  const { id, app_id, kind } = trigger;
  await audited(
    db,
    {
      actor,
      action: trigger.is_plain ? "sharing.incoming_removed" : "sharing.trigger_removed",
      app: auditedApp(app_id),
      detail: { kind, trigger: nameOf(trigger), id },
    },
    async (trx) => {
      await trx.deleteFrom("triggers").where("id", "=", id).execute();
      await dropNews(trx, trigger);
    },
  );
}

/** Whoever has it can run the App, so an editor who may not is not shown the App's own. */
export async function addressOf({ db, actor, secrets, http }: Reader, trigger: TriggerRow): Promise<string | null> {
  const { sealed_token, app_id, owner_id } = trigger;
  const app = sealed_token && owner_id === app_id && (await findApp(db, actor, app_id));
  if (app && !rightsOver(app, actor).run) return null;
  const token = sealed_token && secrets.decrypt(sealed_token);
  return token ? `${http.origin}${HOOK_PATH}${token}` : null;
}

type SummaryRow = Pick<
  EventRow,
  "id" | "seq" | "outcome" | "reason" | "title" | "run_id" | "is_replay" | "received_at"
> & {
  has_event: boolean;
};

/** Newest first. With a `reader`, only those that are open to them. */
export function selectEvents(
  db: Db,
  triggerId: string,
  reader?: Actor,
): SelectQueryBuilder<Database, "trigger_events", SummaryRow> {
  return db
    .selectFrom("trigger_events")
    .select(["id", "seq", "outcome", "reason", "title", "run_id", "is_replay", "received_at"])
    .select(sql<boolean>`event is not null`.as("has_event"))
    .where("trigger_id", "=", triggerId)
    .where((eb) => (reader ? eb("owner_id", "in", ownerIdsOpenTo(db, reader)) : eb.lit(true)))
    .orderBy("seq", "desc");
}

export async function hasKept(db: Db, triggerId: string): Promise<boolean> {
  return Boolean(await selectEvents(db, triggerId).where("outcome", "=", sql.lit("kept")).limit(1).executeTakeFirst());
}

export function toSummary({ seq: _, run_id, received_at, ...row }: SummaryRow): EventSummary {
  return { ...row, execution_id: run_id, received_at: received_at.toISOString() };
}

async function toReply(ctx: Reader, trigger: TriggerRow): Promise<TriggerReply> {
  const { db, actor, now } = ctx;
  const { id, app_id, name, enabled, mapping, error, failures, sealed_secret } = trigger;
  const owner = await ownerOf(db, actor, trigger);
  const source = await unattendedSource(ctx, owner, app_id, null, trigger.kind).catch((refusal: unknown) => {
    if (refusal instanceof Refusal) return refusal;
    throw refusal;
  });
  const runs = source instanceof Refusal ? undefined : source;
  // Its names are those of the version that a change to it is checked against.
  const named = runs && (await loadDefinition(db, app_id, runs.running));
  const admission =
    runs &&
    (await admitRun(db, ctx.skills.describe(owner.id), {
      ...{ app_id, app_version: runs.version, runner_id: owner.id, trigger: trigger.kind },
      definition: runs.definition,
      willRun: () => true,
    }));
  const unreadable =
    owner.id === app_id &&
    trigger.kind !== "webhook" &&
    (await whyUnreadable(ctx, owner, withCredentials(ctx.secrets, trigger)));
  const last = await selectEvents(db, id, actor).limit(1).executeTakeFirst();
  const open = sql`trigger_events where owner_id in ${ownerIdsOpenTo(db, actor)}`;
  const { rows } = await sql<{ kept: number; sample_id: string | null }>`
    select
      (select count(*) from trigger_events where trigger_id = ${id} and outcome = 'kept') as kept,
      coalesce(
        (select id from ${open} and id = ${trigger.sample_id}),
        (select id from ${open} and trigger_id = ${id} and event is not null order by seq desc limit 1)
      ) as sample_id
  `.execute(db);
  const idOf = new Map(named?.input_schema.map((field) => [field.uid, field.id]));
  const facts = {
    ...{ id, app_id, name, enabled, mapping, error, failures },
    belongs_to: belongingOf(trigger),
    revision: trigger.revision,
    when: trigger.condition,
    input: mapping && Object.fromEntries(mapping.map((answer) => [idOf.get(answer.uid) ?? answer.id, answer.value])),
    url: await addressOf(ctx, trigger),
    has_secret: Boolean(sealed_secret),
    version: runs?.version ?? null,
    problem:
      source instanceof Refusal
        ? source.message
        : (secretProblem(trigger) ?? misfitOf(trigger, source.definition) ?? trigger.paused_for),
    lacks: unreadable || (admission?.error?.message ?? null),
    looked_at: trigger.looked_at?.toISOString() ?? null,
    next_look_at: trigger.next_look_at?.toISOString() ?? null,
    kept: rows[0]?.kept ?? 0,
    is_listening: (trigger.listening_until ?? now()) > now(),
    sample_id: rows[0]?.sample_id ?? null,
    last_event: last ? toSummary(last) : null,
    created_at: trigger.created_at.toISOString(),
  };
  if (trigger.kind !== "webhook" || !trigger.config.reply)
    return { ...withCredentials(ctx.secrets, trigger), ...facts };
  const { config } = trigger;
  const reply = {
    ...trigger.config.reply,
    from: (named && replyIn(trigger, named)?.join(".")) ?? trigger.config.reply.from,
  };
  return { ...facts, kind: "webhook", config: { ...config, reply } };
}

/** The ids, in this version, of the stage and the artifact that it replies with. */
export function replyIn(trigger: TriggerRow, definition: AppDefinition): [stage: string, artifact: string] | undefined {
  const [stageUid = "", artifactUid] = trigger.reply_uids ?? [];
  const [stageId = "", artifactId] = (trigger.kind === "webhook" && trigger.config.reply?.from.split(".")) || [];
  const { byUid, byId } = graphOf(definition);
  const stage = byUid.get(stageUid) ?? byId.get(stageId);
  const outputs = stage ? outputsOf(definition, stage) : [];
  const artifact = outputs.find(({ uid }) => uid === artifactUid) ?? outputs.find(({ id }) => id === artifactId);
  return stage && artifact && [stage.id, artifact.id];
}

export function secretProblem(trigger: TriggerRow): string | undefined {
  if (hasLostCredentials(trigger)) return CREDENTIALS_LOST;
  if (trigger.kind !== "webhook" || !trigger.config.verify || trigger.sealed_secret) return undefined;
  return trigger.sealed_secret === LOST
    ? "Its secret was not restored from the backup, so every call is refused. Enter it again."
    : "It has no secret yet, so every call is refused.";
}

const EVENT_KEYS: Partial<Record<TriggerRow["kind"], string[]>> = { feed: FEED_EVENT_KEYS, mail: MAIL_EVENT_KEYS };

/** What no event could make up for. */
export function misfitOf(trigger: TriggerRow, definition: AppDefinition): string | undefined {
  const fields = definition.input_schema;
  if (trigger.kind === "webhook" && trigger.config.reply && !replyIn(trigger, definition))
    return `It replies with ${trigger.config.reply.from}, which the App does not have.`;
  const mapped = trigger.mapping ? Object.keys(answersFor(fields, trigger.mapping)) : EVENT_KEYS[trigger.kind];
  if (!mapped || trigger.is_plain) return undefined;
  const lacking = fields.find((field) => needsAnswer(field) && !mapped.includes(field.id));
  return lacking && `${fieldName(lacking)} is required, and is not mapped.`;
}

export function needsAnswer(field: Field): boolean {
  return Boolean(field.required) && !field.show_if && defaultOf(field, today()) === undefined;
}

export function nameOf({ name, kind }: TriggerRow): string {
  return name || TRIGGER_NAMES[kind];
}

const TOPICS = ["failing", "kept", "held"] as const;
type Topic = (typeof TOPICS)[number];

export async function tellOwner(db: Db, trigger: TriggerRow, topic: Topic, what: string, body: string): Promise<void> {
  const { id, app_id, owner_id } = trigger;
  const app = (await findOwnersApp(db, trigger))?.name;
  await raiseAlert(db, {
    ...{ owner_id, app_id, automation_id: id },
    topic: `trigger:${id}:${topic}`,
    kind: "nothing_ran",
    title: `The trigger “${nameOf(trigger)}”${app ? ` of ${app}` : ""} ${what}`,
    body,
    path: `/apps/${app_id}/triggers/${id}`,
  });
}

/** Tells a person, once for each version, that their trigger goes on with an older one. An App's editors hear of its grant. */
export async function noteHolding(
  db: Db,
  trigger: TriggerRow,
  source: { version: number; running: number },
): Promise<void> {
  const { version, running } = source;
  const held_from = version === running || belongingOf(trigger) === "app" ? null : running;
  if (held_from === trigger.held_from) return;
  await db.transaction().execute(async (trx) => {
    const { numUpdatedRows } = await trx
      .updateTable("triggers")
      .set({ held_from })
      .where((eb) =>
        eb.and({ id: trigger.id, owner_id: trigger.owner_id }).and("held_from", "is distinct from", held_from),
      )
      .executeTakeFirst();
    if (numUpdatedRows === 0n) return;
    const { id, app_id, owner_id } = trigger;
    const topic = `trigger:${id}:held`;
    if (held_from === null) return dropAlert(trx, topic, app_id);
    const body = `It runs with connects, and v${running} has changes that have not been allowed yet. Open it to see them.`;
    const title = `The trigger “${nameOf(trigger)}” stays on v${version}`;
    await notify(trx, {
      user_id: owner_id,
      app_id,
      topic,
      kind: "grant",
      title,
      body,
      path: `/apps/${app_id}/triggers/${id}`,
    });
  });
}

/** Someone who can no longer see an App does not learn its new name. */
async function findOwnersApp(db: Db, { owner_id, app_id }: TriggerRow): Promise<{ name: string } | undefined> {
  const owner = await findRunner(db, owner_id);
  return owner && findApp(db, owner, app_id);
}

export async function retractNews(db: Db, { id, app_id }: TriggerRow, topic: Topic): Promise<void> {
  await clearAlert(db, `trigger:${id}:${topic}`, app_id);
}

/** For a trigger that is deleted or changes hands, which mends nothing. */
export async function dropNews(db: Db, { id, app_id }: TriggerRow): Promise<void> {
  for (const topic of TOPICS) await dropAlert(db, `trigger:${id}:${topic}`, app_id);
}

export async function lostTriggerKeys(db: Db): Promise<LostKey[]> {
  const triggers = await selectTriggers(db)
    .innerJoin(appsView, "apps.id", "app_id")
    .select("apps.name as app_name")
    .where("sealed_secret", "=", LOST)
    .where("archived_at", "is", null)
    .execute();
  return triggers.map(({ id, app_id, app_name, owner_id }) => ({
    kind: "webhook",
    name: `The secret of a trigger of “${app_name}”`,
    path: `/apps/${app_id}/triggers/${id}`,
    user_id: owner_id,
  }));
}
