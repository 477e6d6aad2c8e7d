import { sql } from "kysely";
import { type Json, stringifyJson } from "../../../shared/json.ts";
import type { LookReport } from "../../../shared/triggers/trigger.ts";
import { type Db, inBatches, isConnectionLoss, storableJson } from "../../platform/db/index.ts";
import type { Sweep } from "../../platform/jobs/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { RateLimited, Refusal, type Services } from "../../platform/rpc/index.ts";
import { findRunner } from "../accounts/index.ts";
import { appsView } from "../apps/index.ts";
import { CREDENTIALS_LOST, hasLostCredentials, withCredentials } from "./credentials.ts";
import { keyOf, storableReason } from "./intake.ts";
import { type BoundSource, type PolledSetup, sourceOf } from "./sources/index.ts";
import type { Item } from "./sources/source.ts";
import type { TriggerRow } from "./tables.ts";
import { findTrigger, retractNews, selectTriggers, tellOwner } from "./triggers.ts";
import { targetOf } from "./verdict.ts";

export type PolledTrigger = Extract<TriggerRow, PolledSetup>;

const MINUTE_MS = 60_000;
/** In one worker. */
const LOOKS_AT_ONCE = 32;
/** A look whose worker died is made again after this. One that lives moves the time on. */
const CLAIM_MS = 30_000;
const LONGEST_LOOK_MS = 15 * MINUTE_MS;
const FAILURES_BEFORE_NOTICE = 3;
const BACK_OFF_MINUTES = { from: 15, to: 360 };
const LONGEST_RETRY_AFTER_MS = 24 * 60 * MINUTE_MS;

/** The trigger was paused, deleted, handed over or pointed elsewhere during the look. */
class Outdated extends Error {}

/**
 * A sweep that starts the looks that are due. Looks take no lock: any number may overlap, since a unique key settles who
 * starts an item, and a cursor is stored only after its items. Claiming one merely spares the source a second request.
 */
export function dueLooks(services: Services): Sweep {
  const { db, log, now } = services;
  const going = new Map<string, Promise<unknown>>();
  let renewedAt = 0;
  async function run(stopping: AbortSignal): Promise<void> {
    const claimed_until = new Date(now().getTime() + CLAIM_MS);
    if (going.size > 0 && performance.now() - renewedAt > CLAIM_MS / 3) {
      renewedAt = performance.now();
      await db
        .updateTable("triggers")
        .set({ next_look_at: claimed_until })
        .where(sql<boolean>`id = any(${[...going.keys()]})`)
        .where("next_look_at", "<", claimed_until)
        .execute();
    }
    const due = db
      .selectFrom("triggers")
      .select("id")
      .where("next_look_at", "<=", now())
      .where(sql<boolean>`id <> all(${[...going.keys()]})`)
      .where("app_id", "in", db.selectFrom(appsView).select("apps.id").where("archived_at", "is", null))
      .orderBy("next_look_at")
      .limit(LOOKS_AT_ONCE - going.size)
      .forNoKeyUpdate()
      .skipLocked();
    const claimed = await db
      .updateTable("triggers")
      .set({ next_look_at: claimed_until })
      .where(sql<boolean>`id = any(array(${due}))`)
      .returning("id")
      .execute();
    for (const { id } of claimed) {
      const looking = findTrigger(db, id)
        .then((trigger) => (trigger && trigger.kind !== "webhook" ? look(services, trigger, stopping) : undefined))
        .catch((error: unknown) => {
          if (!stopping.aborted && !isConnectionLoss(error)) log.error({ err: error, trigger: id }, "A look failed");
        })
        .finally(() => going.delete(id));
      going.set(id, looking);
    }
  }
  return { everyMs: 1000, run, drain: () => Promise.all(going.values()) };
}

/** Looks at a trigger's source, and returns once the runs of what is new exist. */
export async function look(services: Services, given: PolledTrigger, stopping: AbortSignal): Promise<LookReport> {
  let trigger = given;
  const report: LookReport = { started: 0, filtered: 0, kept: 0, marked_seen: 0, execution_ids: [], error: null };
  const signal = AbortSignal.any([stopping, AbortSignal.timeout(LONGEST_LOOK_MS)]);
  try {
    trigger = await followAccount(services, trigger, signal);
    const isFirst = trigger.looked_at === null && !trigger.config.backfill;
    const marked = isFirst ? await takeBaseline(services, trigger, signal) : undefined;
    if (marked !== undefined) return { ...report, marked_seen: marked };
    // Another first look ended sooner, and what this one saw beyond that is new.
    await takeNew(services, isFirst ? await current(services.db, trigger) : trigger, report, signal);
    return report;
  } catch (error) {
    if (error instanceof Outdated) return { ...report, error: "The trigger was changed during the look." };
    if (stopping.aborted || (isConnectionLoss(error) && !(await isDatabaseThere(services.db)))) throw error;
    const message = explain(services, trigger, error, signal);
    await noteFailure(services, trigger, message, error instanceof RateLimited ? error.waitMs : 0);
    return { ...report, error: message };
  }
}

/** A source's broken connection has the same codes as the database's. */
function isDatabaseThere(db: Db): Promise<boolean> {
  return sql`select`.execute(db).then(
    () => true,
    () => false,
  );
}

function explain({ log }: Services, { id }: TriggerRow, error: unknown, signal: AbortSignal): string {
  if (error instanceof Refusal) return storableReason(error.message);
  if (signal.aborted) return `The look took over ${LONGEST_LOOK_MS / MINUTE_MS} minutes. The next goes on from there.`;
  log.error({ err: error, trigger: id }, "A look failed");
  return "Something went wrong on the server. Its log has the cause.";
}

function openSource({ secrets }: Services, trigger: PolledTrigger): BoundSource {
  if (hasLostCredentials(trigger)) throw new Refusal("invalid", CREDENTIALS_LOST);
  return sourceOf(withCredentials(secrets, trigger));
}

async function current(db: Db, { id, source, owner_id }: PolledTrigger): Promise<PolledTrigger> {
  const trigger = await findTrigger(db, id);
  if (trigger?.owner_id !== owner_id) throw new Outdated();
  if (!trigger.enabled || trigger.kind === "webhook" || trigger.source !== source) throw new Outdated();
  return trigger;
}

async function accountOf(services: Services, trigger: PolledTrigger): Promise<string | undefined> {
  const owner = await findRunner(services.db, trigger.owner_id);
  return owner && openSource(services, trigger).account(services, owner);
}

/** To another account the same settings may be another list, all of which would pass for new. That gets a first look. */
async function followAccount(services: Services, trigger: PolledTrigger, signal: AbortSignal): Promise<PolledTrigger> {
  const { id, revision, source } = trigger;
  const read_as = (await accountOf(services, trigger)) ?? null;
  if (read_as === null || read_as === trigger.read_as) return { ...trigger, read_as };
  const isOther = trigger.read_as && trigger.looked_at && !(await isSameList(services, trigger, signal));
  const afresh = {
    ...{ source: fingerprint([source, read_as]), cursor: null, looked_at: null, looks: sql<number>`looks + 1` },
    config: storableJson({ ...trigger.config, backfill: false }),
  };
  await services.db
    .updateTable("triggers")
    .set({ read_as, ...(isOther && afresh) })
    .where((eb) => eb.and({ id, revision, source, read_as: trigger.read_as }))
    .execute();
  if (!isOther) return { ...trigger, read_as };
  return current(services.db, { ...trigger, source: afresh.source });
}

/** It is, where some items were seen before and the rest lie all on one side of them, as one repository's issues do. */
async function isSameList(services: Services, trigger: PolledTrigger, signal: AbortSignal): Promise<boolean> {
  const { keys } = await listPresent(services, trigger, signal);
  const unseen = await unseenOf(services, trigger, keys);
  const turns = keys.map((key) => unseen.has(key)).filter((isNew, index, all) => index > 0 && isNew !== all[index - 1]);
  return unseen.size < keys.length && turns.length <= 1;
}

/** The keys of what a first look finds, and the cursor after them. */
async function listPresent(
  services: Services,
  trigger: PolledTrigger,
  signal: AbortSignal,
): Promise<{ keys: string[]; cursor: Json }> {
  const { owner } = await targetOf(services, trigger);
  const keys = new Set<string>();
  let cursor: Json = null;
  await openSource(services, trigger).look({
    ...{ services, owner, appId: trigger.app_id, signal, purpose: "baseline", cursor },
    unseen: async (asked) => new Set(asked),
    async take(items, next): Promise<void> {
      for (const { key } of items) keys.add(key);
      if (next !== undefined) cursor = next;
    },
  });
  return { keys: [...keys], cursor };
}

/** All of it in one transaction, or a crash would leave old items to pass for new. Undefined if it came second. */
async function takeBaseline(
  services: Services,
  trigger: PolledTrigger,
  signal: AbortSignal,
): Promise<number | undefined> {
  const { id, source, owner_id } = trigger;
  const { keys, cursor } = await listPresent(services, trigger, signal);
  return services.db.transaction().execute(async (trx) => {
    const { numUpdatedRows } = await trx
      .updateTable("triggers")
      .set({ cursor: stringifyJson(cursor), looks: sql`looks + 1` })
      .where((eb) => eb.and({ id, source, owner_id, looked_at: null }))
      .executeTakeFirst();
    if (numUpdatedRows === 0n) return undefined;
    await sql`
      insert into trigger_keys (trigger_id, key, seen_at)
      select ${id}, unnest(${keys.map((key) => keyOf(source, key)).sort()}::text[]), ${services.now()} on conflict do nothing
    `.execute(trx);
    await noteSuccess(trx, trigger, services.now());
    return keys.length;
  });
}

async function takeNew(
  services: Services,
  trigger: PolledTrigger,
  report: LookReport,
  signal: AbortSignal,
): Promise<void> {
  const { db, intake, now } = services;
  const { id, source, owner_id, read_as, looked_at, restored_at } = trigger;
  const { owner } = await targetOf(services, trigger);
  const isInDoubt = restored_at !== null && (looked_at ?? trigger.created_at) <= restored_at;
  const unseen = (keys: string[]): Promise<Set<string>> => unseenOf(services, trigger, keys);
  let { looks } = trigger;

  async function start(item: Item): Promise<void> {
    signal.throwIfAborted();
    const content = await item.load();
    if (!content) return;
    const target = await targetOf(services, await current(db, trigger));
    const arrival = { ...content, key: keyOf(source, item.key), isInDoubt };
    const { outcome, run_id, refusal } = await intake.admit(services, target, arrival, signal);
    if (refusal) throw refusal;
    if (outcome === "started" || outcome === "filtered" || outcome === "kept") report[outcome]++;
    if (outcome === "started" && run_id) report.execution_ids.push(run_id);
  }

  await openSource(services, trigger).look({
    ...{ services, owner, appId: trigger.app_id, signal, purpose: "new", cursor: trigger.cursor, unseen },
    async take(items, cursor): Promise<void> {
      const fresh = await unseen(items.map(({ key }) => key));
      // Its connect may have been replaced while the list was read.
      if (read_as && fresh.size > 0 && ((await accountOf(services, trigger)) ?? read_as) !== read_as)
        throw new Outdated();
      for (const item of items) if (fresh.delete(item.key)) await start(item);
      if (cursor === undefined) return;
      const { numUpdatedRows } = await db
        .updateTable("triggers")
        .set({ cursor: stringifyJson(cursor), looks: looks + 1 })
        .where((eb) => eb.and({ id, source, owner_id, looks }))
        .executeTakeFirst();
      looks = numUpdatedRows > 0n ? looks + 1 : -1;
    },
  });
  await db.transaction().execute((trx) => noteSuccess(trx, trigger, now()));
}

/** A key that is still listed stays fresh, and so is never forgotten. */
async function unseenOf({ db, now }: Services, { id, source }: PolledTrigger, keys: string[]): Promise<Set<string>> {
  const unseen = await inBatches(keys, async (batch) => {
    const byHash = new Map(batch.map((key) => [keyOf(source, key), key]));
    const { rows } = await sql<{ key: string }>`
      with seen as (select key, seen_at from trigger_keys where trigger_id = ${id} and key = any(${[...byHash.keys()]})),
      refreshed as (
        update trigger_keys set seen_at = ${now()} where trigger_id = ${id} and key = any(array(
          select key from trigger_keys where trigger_id = ${id}
            and key = any(array(select key from seen where seen_at < ${now()}::timestamptz - interval '7 days'))
          for no key update skip locked
        ))
      )
      select key from seen
    `.execute(db);
    for (const { key } of rows) byHash.delete(key);
    return [...byHash.values()];
  });
  return new Set(unseen);
}

async function noteSuccess(trx: Db, trigger: PolledTrigger, now: Date): Promise<void> {
  await trx
    .updateTable("triggers")
    .set({
      ...{ looked_at: now, failures: 0, error: null },
      next_look_at: sql`case when enabled then ${now}::timestamptz + (config ->> 'every_minutes')::integer * interval '1 minute' end`,
    })
    .where((eb) => eb.and({ id: trigger.id, source: trigger.source, owner_id: trigger.owner_id }))
    .execute();
  if (trigger.failures > 0) await retractNews(trx, trigger, "failing");
}

function noteFailure(
  { db, now }: Services,
  { id, source, owner_id }: PolledTrigger,
  error: string,
  waitMs: number,
): Promise<void> {
  return db.transaction().execute(async (trx) => {
    const trigger = await selectTriggers(trx)
      .where((eb) => eb.and({ id, source, owner_id }))
      .forNoKeyUpdate()
      .executeTakeFirst();
    if (!trigger || trigger.kind === "webhook") return;
    const failures = trigger.failures + 1;
    const every = trigger.config.every_minutes;
    const minutes = Math.min(
      Math.min(every, BACK_OFF_MINUTES.from) * 2 ** failures,
      Math.max(every, BACK_OFF_MINUTES.to),
    );
    const pauseMs = Math.max(minutes * MINUTE_MS, Math.min(waitMs, LONGEST_RETRY_AFTER_MS));
    const next_look_at = trigger.enabled ? new Date(now().getTime() + pauseMs) : null;
    await trx.updateTable("triggers").set({ failures, error, next_look_at }).where("id", "=", id).execute();
    if (failures !== FAILURES_BEFORE_NOTICE) return;
    const body = `${error} It goes on trying, less often, and catches up when it can.`;
    await tellOwner(trx, trigger, "failing", "keeps failing", body);
  });
}

/** Stores the newest item as the sample, and starts nothing. Returns why it could not look. */
export async function catchSample(
  services: Services,
  trigger: PolledTrigger,
  signal: AbortSignal,
): Promise<string | null> {
  const target = await targetOf(services, trigger);
  let isCaught = false;
  try {
    await openSource(services, trigger).look({
      ...{ services, owner: target.owner, appId: trigger.app_id, signal, purpose: "sample", cursor: null },
      unseen: async (keys) => new Set(keys),
      async take(items): Promise<void> {
        const item = isCaught ? undefined : items.at(-1);
        const content = await item?.load();
        if (!item || !content) return;
        isCaught = true;
        const aside = { outcome: "caught", reason: "It was fetched as a sample." } as const;
        const arrival = { ...content, ignored: undefined, key: keyOf(trigger.source, item.key), aside };
        await services.intake.admit(services, target, arrival, signal);
      },
    });
    return null;
  } catch (error) {
    signal.throwIfAborted();
    return explain(services, trigger, error, signal);
  }
}
