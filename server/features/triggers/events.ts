import { sql } from "kysely";
import type { Json } from "../../../shared/json.ts";
import type { EventSummary, Outcome, TriggerEvent } from "../../../shared/triggers/trigger.ts";
import { markRestored, runsView } from "../../kernel/index.ts";
import { type Db, newId, storableText, sweep } from "../../platform/db/index.ts";
import { parseInTurns } from "../../platform/json/index.ts";
import { type Actor, type Page, Refusal, type Services, toPage } from "../../platform/rpc/index.ts";
import { appsView, isOpenTo } from "../apps/index.ts";
import { copyUploads } from "../files/index.ts";
import { followHeir } from "../runs/index.ts";
import { insertEvents, storableReason } from "./intake.ts";
import type { EventRow, TriggerRow } from "./tables.ts";
import { findTrigger, hasKept, retractNews, selectEvents, toSummary } from "./triggers.ts";
import { judge, lacksAccess, type Target, targetOf, triedWith, type Verdict } from "./verdict.ts";

type OpenedEvent = Omit<EventRow, "event"> & { event: Json; text: string };

const noSuchEvent = (): Refusal => new Refusal("not_found", "There is no such event. The log goes back 30 days.");

export async function listEvents(
  db: Db,
  reader: Actor,
  { id }: TriggerRow,
  { outcome, limit, cursor }: { outcome?: Outcome; limit: number; cursor?: string | null },
): Promise<Page<EventSummary>> {
  const rows = await selectEvents(db, id, reader)
    .where((eb) => eb.and({ outcome }))
    .where("seq", "<", Number(cursor) || Number.MAX_SAFE_INTEGER)
    .limit(limit + 1)
    .execute();
  const page = toPage(rows, limit, ({ seq }) => String(seq));
  return { ...page, items: page.items.map(toSummary) };
}

export async function readEvent(db: Db, reader: Actor, { id }: TriggerRow, eventId: string): Promise<TriggerEvent> {
  const { event, ...row } = await selectEvents(db, id, reader)
    .select("event")
    .where("id", "=", storableText(eventId))
    .executeTakeFirstOrThrow(noSuchEvent);
  return { ...toSummary(row), event: event === null ? null : await parseInTurns(event) };
}

export async function openEvent(db: Db, triggerId: string, eventId: string, reader?: Actor): Promise<OpenedEvent> {
  const row = await db
    .selectFrom("trigger_events")
    .selectAll()
    .where((eb) => eb.and({ trigger_id: triggerId, id: storableText(eventId) }))
    .executeTakeFirstOrThrow(noSuchEvent);
  if (reader && !(await isOpenTo(db, reader, row.owner_id))) throw noSuchEvent();
  if (row.event === null) throw new Refusal("conflict", "The content of this arrival was not stored.");
  return { ...row, text: row.event, event: await parseInTurns(row.event) };
}

/** An event that came under a former owner, as the trigger's owner of today needs it to start its run. */
async function adopted(db: Db, { owner_id }: TriggerRow, event: OpenedEvent): Promise<OpenedEvent> {
  if (event.owner_id === owner_id) return event;
  return { ...event, owner_id, upload_ids: event.upload_ids.map(await copyUploads(db, owner_id, event.upload_ids)) };
}

interface Replay {
  event_id: string;
  again?: boolean;
  ignore_filter?: boolean;
}

/** Starts a stored event by today's filter and mapping. Returns the id of the arrival that has the run. */
export async function replayEvent(
  services: Services & { actor: Actor },
  trigger: TriggerRow,
  { event_id, again = false, ignore_filter }: Replay,
  signal: AbortSignal,
): Promise<string> {
  const { db, kernel, now } = services;
  const opened = await adopted(db, trigger, await openEvent(db, trigger.id, event_id, services.actor));
  const started = new Refusal("conflict", "This event has started a run already. To start a second, replay it again.", [
    { path: "again", message: "Set this to start a second run." },
  ]);
  if (opened.outcome === "started" && !again) throw started;
  const target = await targetOf(services, trigger);
  const startedBy = trigger.owner_id === services.actor.id ? null : services.actor.id;
  const verdict = await judge(services, target, opened, { signal, ignoresFilter: ignore_filter, startedBy });
  if (verdict.outcome === "kept") throw verdict.refusal;
  if (verdict.outcome === "filtered")
    throw new Refusal("conflict", verdict.reason, [
      { path: "ignore_filter", message: "Set this to start it regardless." },
    ]);
  if (opened.outcome !== "started" && (await settle(services, target, opened, verdict))) return opened.id;
  if (!again) throw started;

  const { seq: _, text, ...row } = opened;
  const replay = { ...row, id: newId("event"), event: text, key: null, is_replay: true, received_at: now() };
  await db.transaction().execute(async (trx) => {
    await kernel.launch(trx, verdict.run);
    await insertEvents(trx, [
      { ...replay, outcome: "started", reason: null, run_id: verdict.run.id, tried: null, retry_at: null },
    ]);
  });
  return replay.id;
}

/** Gives an event that has no run its new outcome. False when it, or another arrival of it, has got a run meanwhile. */
function settle({ db, kernel, now }: Services, target: Target, event: OpenedEvent, verdict: Verdict): Promise<boolean> {
  const { id, trigger_id, owner_id, upload_ids, key, received_at } = event;
  return db.transaction().execute(async (trx) => {
    const row = trx.updateTable("trigger_events").where("id", "=", id);
    const held = await row
      .set({ owner_id, upload_ids, tried: null, retry_at: null })
      .where("outcome", "=", event.outcome)
      .executeTakeFirst();
    if (held.numUpdatedRows === 0n) return false;
    if (verdict.outcome !== "started") {
      // Its cause may pass by itself, as a link that is down does. Each pause is as long as all before it.
      const retry_at = new Date(2 * now().getTime() - received_at.getTime() + 60_000);
      const retry = verdict.outcome === "kept" && { tried: triedWith(target), retry_at };
      await row.set({ outcome: verdict.outcome, reason: storableReason(verdict.reason), ...retry }).execute();
      return true;
    }
    const run_id = verdict.run.id;
    const claimed =
      key === null ||
      (await trx
        .insertInto("trigger_keys")
        .values({ trigger_id, key, run_id, seen_at: now() })
        .onConflict((conflict) =>
          conflict.columns(["trigger_id", "key"]).doUpdateSet({ run_id }).where("trigger_keys.run_id", "is", null),
        )
        .returning("key")
        .executeTakeFirst());
    if (!claimed) {
      if (event.outcome === "kept") await row.set({ outcome: "repeated", reason: "It has arrived before." }).execute();
      return false;
    }
    await kernel.launch(trx, verdict.run);
    const { restored_at } = target.trigger;
    if (restored_at && received_at <= restored_at) await markRestored(trx, sql.val(run_id));
    await row.set({ outcome: "started", reason: null, run_id }).execute();
    await followHeir({ db: trx, kernel }, verdict.run.runner_id);
    return true;
  });
}

const RUNNING_VERSION = sql<number>`coalesce(live_version, current_version)`;
const RETRIED_AT_ONCE = 200;
const ACCESS_RETRY_MS = 30_000;
const LONGEST_RETRY_MS = 3_600_000;

/**
 * Tries kept events again, oldest first, where the trigger or its App has changed since, or their time has come.
 * For one trigger, it tries them regardless.
 */
export async function retryKept(services: Services, signal: AbortSignal, triggerId?: string): Promise<void> {
  const { db, now } = services;
  const due = await db
    .selectFrom("trigger_events")
    .innerJoin("triggers", "triggers.id", "trigger_id")
    .innerJoin(appsView, "apps.id", "app_id")
    .select(["trigger_events.id", "trigger_id"])
    .where("outcome", "=", sql.lit("kept"))
    .where((eb) => eb.and({ enabled: true, archived_at: null, trigger_id: triggerId }))
    .$if(!triggerId, (all) =>
      all.where(
        sql<boolean>`(tried is distinct from concat(revision, ' ', ${RUNNING_VERSION}) or retry_at <= ${now()})`,
      ),
    )
    .orderBy("trigger_events.seq")
    .limit(RETRIED_AT_ONCE)
    .execute();
  const waiting = new Set<string>();
  await sweep(due, async ({ id, trigger_id }) => {
    const trigger = signal.aborted || waiting.has(trigger_id) ? undefined : await findTrigger(db, trigger_id);
    if (!trigger?.enabled) return;
    try {
      const target = await targetOf(services, trigger);
      const event = await adopted(db, trigger, await openEvent(db, trigger_id, id));
      if (event.outcome !== "kept") return;
      const verdict = await judge(services, target, event, { signal });
      await settle(services, target, event, verdict);
      if (lacksAccess(verdict)) {
        // One answer does for all its events, and so can be asked for often.
        waiting.add(trigger_id);
        await postpone(db, trigger, undefined, new Date(now().getTime() + ACCESS_RETRY_MS));
      }
    } catch (error) {
      if (signal.aborted) return;
      await postpone(db, trigger, id, new Date(now().getTime() + LONGEST_RETRY_MS));
      if (!(error instanceof Refusal)) throw error;
    }
    await retractIfNoneKept(db, trigger);
  });
}

/** With no id, all that are kept. */
async function postpone(db: Db, trigger: TriggerRow, id: string | undefined, retry_at: Date): Promise<void> {
  const version = db.selectFrom(appsView).select(RUNNING_VERSION.as("version")).where("apps.id", "=", trigger.app_id);
  await db
    .updateTable("trigger_events")
    .set({ tried: sql`concat(${trigger.revision}::integer, ' ', ${version})`, retry_at })
    .where((eb) => eb.and({ trigger_id: trigger.id, id, outcome: "kept" }))
    .execute();
}

export async function retractIfNoneKept(db: Db, trigger: TriggerRow): Promise<void> {
  if (!(await hasKept(db, trigger.id))) await retractNews(db, trigger, "kept");
}

/** With no id, all that are kept. They stay in the log, and can be replayed from there. */
export async function discardKept(db: Db, trigger: TriggerRow, id: string | undefined): Promise<number> {
  const { numUpdatedRows } = await db
    .updateTable("trigger_events")
    .set({ outcome: "filtered", reason: sql`'It was discarded. ' || reason`, tried: null, retry_at: null })
    .where((eb) => eb.and({ trigger_id: trigger.id, outcome: "kept", id: id && storableText(id) }))
    .executeTakeFirst();
  await retractIfNoneKept(db, trigger);
  return Number(numUpdatedRows);
}

const NEWEST_SPARED = 100_000;

/**
 * The log goes back to `logsSince`. A key outlasts it, and is never forgotten while its run is there. Nor is a poll's, which
 * may skip its old pages for years and then have to read them again.
 */
export async function pruneEvents(db: Db, logsSince: Date): Promise<void> {
  await sql`
    delete from trigger_events using (
      select id, sample_id, (
        select seq from trigger_events where trigger_id = triggers.id order by seq desc offset ${NEWEST_SPARED} limit 1
      ) as last_surplus
      from triggers
    ) as owner
    where trigger_id = owner.id and outcome <> 'kept' and trigger_events.id is distinct from sample_id
      and (received_at < ${logsSince} or seq <= last_surplus)
  `.execute(db);
  await sql`
    delete from trigger_keys using (
      select id, (
        select seen_at from trigger_keys where trigger_id = triggers.id order by seen_at desc offset ${NEWEST_SPARED} limit 1
      ) as surplus_until
      from triggers where kind <> 'poll'
    ) as owner
    where trigger_id = owner.id and seen_at < least(surplus_until, now() - interval '90 days') and surplus_until is not null
      and not exists (select from ${runsView} where runs.id = run_id)
  `.execute(db);
}
