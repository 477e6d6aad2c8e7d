import { hash } from "node:crypto";
import { sql } from "kysely";
import pg from "pg";
import { isRecord, type Json } from "../../../shared/json.ts";
import { type Outcome, TRIGGER_LIMITS } from "../../../shared/triggers/trigger.ts";
import { markRestored, type NewRun, type RunRow, runsView } from "../../kernel/index.ts";
import { type Db, isConnectionLoss, newId, storableText } from "../../platform/db/index.ts";
import { stringifyInTurns } from "../../platform/json/index.ts";
import { RateLimited, Refusal, type Services } from "../../platform/rpc/index.ts";
import { hasHeir } from "../accounts/index.ts";
import { createUpload, deleteUploads } from "../files/index.ts";
import { followHeir } from "../runs/index.ts";
import { Batches } from "./batches.ts";
import type { EventContent } from "./sources/source.ts";
import type { EventRow, TriggerRow } from "./tables.ts";
import { hasKept, noSuchTrigger, noteHolding, tellOwner } from "./triggers.ts";
import { judge, lacksAccess, type Target, triedWith } from "./verdict.ts";

export interface Arrival extends EventContent {
  /** From `keyOf`. An arrival without one is never a repeat. */
  key?: string;
  /** A repeat must have the same. */
  requestHash?: string;
  /** Of the browser that sent it, by which its text files are read. */
  languages?: string | null;
  /** The run of this server that sent it. */
  from?: Pick<RunRow, "app_id" | "fed_by" | "is_public">;
  /** It is only stored, and does not count as seen. */
  aside?: { outcome: "caught" | "refused"; reason: string };
  /** The workspace that this one was restored from may have started it already. */
  isInDoubt?: boolean;
}

export interface Receipt {
  event_id: string;
  outcome: Outcome;
  run_id: string | null;
  /** Of a kept event: what its sender may know of why. */
  misfit?: string;
  /** Of a repeat: it has the first one's Idempotency-Key and body. */
  isSameRequest?: boolean;
  /** What its sender is answered with. */
  refusal?: Refusal;
}

/** An arrival that is ready for its transaction. */
interface Entry {
  services: Services;
  trigger: TriggerRow;
  row: Omit<EventRow, "seq">;
  /** Its key is to be stored as seen. */
  claims: boolean;
  requestHash?: string;
  run?: NewRun;
  isInDoubt?: boolean;
  refusal?: Refusal;
  misfit?: string;
  isSameRequest?: boolean;
  /** It will do as a sample. */
  isTypical?: boolean;
}

type Seen = { key: string; run_id: string | null; request_hash: string | null };

const FOREIGN_KEY_VIOLATION = "23503";
const LONGEST = { title: 200, reason: 1000 };
const FULL_RETRY_MS = 600_000;
const FIRST_RETRY_MS = 30_000;

/** `scope` is that within which the sender's id holds. */
export function keyOf(scope: string, id: string): string {
  return hash("sha256", `${scope} ${id}`);
}

/** Takes events in. Whether one is new is settled by a unique key, in the transaction that stores it and its run. */
export class Intake {
  readonly #commits = new Batches<Entry, Receipt>(commitOrSplit);

  async admit(services: Services, target: Target, arrival: Arrival, signal: AbortSignal): Promise<Receipt> {
    const { db } = services;
    const { trigger, owner, source } = target;
    const { key, requestHash, files = [], from, isInDoubt } = arrival;
    const row = {
      ...newRow(services, trigger, arrival.title),
      key: key ?? null,
      fed_by: from ? [...from.fed_by, from.app_id] : [],
      is_public: from?.is_public ?? false,
    };
    const entry = { services, trigger, row, requestHash, isInDoubt, claims: false };
    const isCostly = files.length > 0 || source.definition.input_schema.some(({ type }) => type === "file");
    const [seen] = key && isCostly && !arrival.aside ? await findSeen(db, trigger.id, [key]) : [];
    if (seen) return this.#commit(asRepeat(entry, seen));

    if (!arrival.aside) await noteHolding(db, trigger, source);
    const made: string[] = [];
    let isNeeded = false;
    try {
      for (const file of files) {
        const upload = { name: file.name, mime: file.mime, bytes: file.bytes(), languages: arrival.languages };
        made.push((await createUpload(db, owner.id, upload)).id);
      }
      row.upload_ids = [...made];
      const event = withFiles(arrival);
      row.event = await stringifyInTurns(event);
      const decided = await decide(entry, target, arrival, event, signal);
      made.push(...(decided.fetched ?? []));
      // A commit whose answer was lost may have been stored.
      isNeeded = true;
      const receipt = await this.#commit(decided);
      isNeeded = receipt.outcome !== "repeated" && !receipt.refusal;
      return receipt;
    } finally {
      if (!isNeeded && made.length > 0) await deleteUploads(db, made);
    }
  }

  /** Logs a request that gave no event. */
  async refuse(services: Services, trigger: TriggerRow, reason: string): Promise<void> {
    await this.#commit({ services, trigger, row: { ...newRow(services, trigger, ""), reason }, claims: false });
  }

  #commit(entry: Entry): Promise<Receipt> {
    return this.#commits.add(entry.trigger.id, entry);
  }
}

function newRow({ now }: Services, trigger: TriggerRow, title: string): Entry["row"] {
  return {
    ...{ id: newId("event"), trigger_id: trigger.id, title, received_at: now(), outcome: "refused", reason: null },
    ...{ key: null, event: null, upload_ids: [], run_id: null, is_replay: false, fed_by: [], is_public: false },
    ...{ owner_id: trigger.owner_id, tried: null, retry_at: null },
  };
}

function withFiles({ event, files }: EventContent): Json {
  if (!files || !isRecord(event)) return event;
  return {
    ...event,
    files: files.map(({ name, mime, size, field }) => ({ name, mime, size, ...(field && { field }) })),
  };
}

async function decide(
  entry: Entry,
  target: Target,
  { aside, ignored, refused }: Arrival,
  event: Json,
  signal: AbortSignal,
): Promise<Entry & { fetched?: string[] }> {
  const { services, trigger, row } = entry;
  const claims = row.key !== null;
  // What little is known of it must not be replayed as if it were the whole.
  if (refused)
    return { ...entry, claims: claims && !aside, row: { ...row, event: null, outcome: "refused", reason: refused } };
  if (aside) return { ...entry, row: { ...row, ...aside }, isTypical: !ignored };
  if (ignored) return { ...entry, claims, row: { ...row, outcome: "filtered", reason: ignored } };

  const verdict = await judge(services, target, { ...row, event }, { signal, isArriving: true });
  const typical = { ...entry, claims, isTypical: true };
  if (verdict.outcome === "started") {
    const { run, fetched } = verdict;
    return { ...typical, run, fetched, row: { ...row, outcome: "started", run_id: run.id } };
  }
  const { outcome, reason } = verdict;
  if (outcome === "filtered") return { ...typical, row: { ...row, outcome, reason } };
  signal.throwIfAborted();
  // The caller of a plain webhook wrote the answers, and is told to mend them.
  const refusal = trigger.is_plain ? verdict.refusal : await whyNotKept(services.db, trigger);
  if (!refusal) {
    const retry_at = new Date(row.received_at.getTime() + FIRST_RETRY_MS);
    const misfit = lacksAccess(verdict) ? undefined : reason;
    return { ...typical, misfit, row: { ...row, outcome, reason, tried: triedWith(target), retry_at } };
  }
  const content = row.upload_ids.length > 0 || !trigger.is_plain ? { event: null, upload_ids: [] } : {};
  return { ...entry, refusal, row: { ...row, ...content, outcome: "refused", reason: refusal.message } };
}

async function whyNotKept(db: Db, { id }: TriggerRow): Promise<Refusal | undefined> {
  const most = TRIGGER_LIMITS.keptEvents;
  const last = await db
    .selectFrom("trigger_events")
    .select("id")
    .where("trigger_id", "=", id)
    .where("outcome", "=", sql.lit("kept"))
    .limit(1)
    .offset(most - 1)
    .executeTakeFirst();
  if (!last) return undefined;
  const count = most.toLocaleString("en");
  return new RateLimited(`${count} events cannot start, and no more are taken until that is mended.`, FULL_RETRY_MS);
}

function findSeen(db: Db, triggerId: string, keys: string[]): Promise<Seen[]> {
  return db
    .selectFrom("trigger_keys")
    .select(["key", "run_id", "request_hash"])
    .where("trigger_id", "=", triggerId)
    .where(sql<boolean>`key = any(${keys})`)
    .execute();
}

function asRepeat({ services, trigger, row, requestHash }: Entry, first: Seen): Entry {
  const bare = { ...row, event: null, upload_ids: [], tried: null, retry_at: null, key: null };
  if (requestHash && first.request_hash && requestHash !== first.request_hash) {
    const reason = "This Idempotency-Key started a run with a different body. Use a new key for a new run.";
    const refusal = new Refusal("conflict", reason);
    return { services, trigger, claims: false, refusal, row: { ...bare, outcome: "refused", reason, run_id: null } };
  }
  const reason = "It has arrived before.";
  const repeat = { ...bare, outcome: "repeated", reason, run_id: first.run_id } as const;
  return { services, trigger, claims: false, row: repeat, isSameRequest: requestHash === first.request_hash };
}

/** One event that cannot be stored must not take its neighbours with it. */
async function commitOrSplit(entries: [Entry, ...Entry[]]): Promise<PromiseSettledResult<Receipt>[]> {
  const { services, trigger } = entries[0];
  try {
    const { receipts, announce } = await services.db
      .transaction()
      .execute((trx) => commit(trx, services, trigger, entries));
    announce();
    return receipts.map((value) => ({ status: "fulfilled", value }));
  } catch (error) {
    if (isConnectionLoss(error)) throw error;
    if (entries.length > 1) {
      const results = [];
      for (const entry of entries) results.push(...(await commitOrSplit([entry])));
      return results;
    }
    const isGone = error instanceof pg.DatabaseError && error.code === FOREIGN_KEY_VIOLATION;
    return [{ status: "rejected", reason: isGone ? noSuchTrigger() : error }];
  }
}

async function commit(
  trx: Db,
  { kernel, now }: Services,
  trigger: TriggerRow,
  given: Entry[],
): Promise<{ receipts: Receipt[]; announce(): void }> {
  const entries = await settleRepeats(trx, trigger.id, given);
  const announce = await kernel.queue(
    trx,
    entries.flatMap(({ run }) => run ?? []),
  );
  const doubted = entries.flatMap(({ run, isInDoubt }) => (run && isInDoubt ? run.id : []));
  if (doubted.length > 0) await markRestored(trx, sql`select unnest(${doubted}::text[])`);

  const kept = entries.find(({ row }) => row.outcome === "kept");
  if (kept && !(await hasKept(trx, trigger.id))) {
    const body = `${kept.row.reason} Such events are kept, and start by themselves once that is mended.`;
    await tellOwner(trx, trigger, "kept", "has an event that cannot start", body);
  }
  // Two looks that meet over an item are no second arrival.
  const logged = entries.filter(({ row }) => row.outcome !== "repeated" || trigger.kind === "webhook");
  const removed = await insertEvents(
    trx,
    logged.map(({ row }) => row),
  );
  for (const id of removed) await followHeir({ db: trx, kernel }, id);
  const sample = entries.find((entry) => entry.isTypical && (entry.trigger.listening_until ?? now()) > now());
  if (sample) {
    await trx
      .updateTable("triggers")
      .set({ sample_id: sample.row.id, listening_until: null })
      .where("id", "=", trigger.id)
      .where("listening_until", "is not", null)
      .execute();
  }
  const receipts = entries.map(({ row: { id, outcome, run_id }, refusal, misfit, isSameRequest }) => ({
    event_id: id,
    outcome,
    run_id,
    refusal,
    misfit,
    isSameRequest,
  }));
  return { receipts, announce };
}

/** Stores the keys as seen. An entry whose key was there, or is stored by a transaction that commits first, is a repeat. */
async function settleRepeats(trx: Db, triggerId: string, entries: Entry[]): Promise<Entry[]> {
  const firsts = new Map<string, Entry>();
  for (const entry of entries.toReversed()) if (entry.claims && entry.row.key) firsts.set(entry.row.key, entry);
  const claims = [...firsts.values()];
  // In one order everywhere, so that two batches cannot wait for each other.
  const { rows: claimed } =
    claims.length === 0
      ? { rows: [] }
      : await sql<{ key: string }>`
        insert into trigger_keys (trigger_id, key, request_hash, run_id, seen_at)
        select ${triggerId}, * from unnest(
          ${[...firsts.keys()]}::text[], ${claims.map(({ requestHash }) => requestHash ?? null)}::text[],
          ${claims.map(({ row }) => row.run_id)}::text[], ${claims.map(({ row }) => row.received_at)}::timestamptz[]
        ) order by 2
        on conflict do nothing returning key
      `.execute(trx);
  const winners = new Set(claimed.map(({ key }) => firsts.get(key)));
  const mayRepeat = (entry: Entry): boolean => !winners.has(entry) && entry.row.outcome !== "caught";
  const keys = entries.filter(mayRepeat).flatMap(({ row }) => row.key ?? []);
  const seen = new Map((keys.length > 0 ? await findSeen(trx, triggerId, keys) : []).map((row) => [row.key, row]));
  return entries.map((entry) => {
    const first = mayRepeat(entry) && seen.get(entry.row.key ?? "");
    return first ? asRepeat(entry, first) : entry;
  });
}

/** One statement, whatever their number, so that it is prepared once. Returns those of their owners who have been removed. */
export async function insertEvents(trx: Db, rows: Entry["row"][]): Promise<string[]> {
  const facts = rows.map(({ event: _, title, reason, ...row }) => ({
    ...row,
    title: storableText(title.slice(0, LONGEST.title)),
    reason: reason && storableReason(reason),
  }));
  const { rows: removed } = await sql<{ owner_id: string }>`
    with stored as (insert into trigger_events (
      id, trigger_id, owner_id, key, outcome, reason, title, event, upload_ids, is_replay, fed_by, is_public, tried, retry_at,
      received_at, run_id
    )
    select id, trigger_id, owner_id, key, outcome, reason, title, (${rows.map(({ event }) => event)}::text[])[ordinality], upload_ids,
      is_replay, fed_by, is_public, tried, retry_at, received_at, (select runs.id from ${runsView} where runs.id = run_id)
    from json_populate_recordset(null::trigger_events, ${JSON.stringify(facts)}) with ordinality returning owner_id)
    select owner_id from (select distinct owner_id from stored) as owners where ${hasHeir(sql.ref("owner_id"))}
  `.execute(trx);
  return removed.map(({ owner_id }) => owner_id);
}

export function storableReason(reason: string): string {
  return storableText(reason.slice(0, LONGEST.reason));
}
