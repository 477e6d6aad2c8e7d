import { EventEmitter, once } from "node:events";
import { sql } from "kysely";
import { estimatedUsage, mostCost, type Quote } from "../../../shared/models/price.ts";
import type { Usage } from "../../../shared/run/usage.ts";
import type { Budget, Reservation } from "../../kernel/index.ts";
import { type Db, newId, patiently } from "../../platform/db/index.ts";
import { type Allowance, affordableOutput, describeCut, personAllowances, ROUNDING_USD } from "./budgets.ts";
import { chargePayer, type Ledger } from "./spending.ts";
import type { Payer } from "./tables.ts";

export interface Spender {
  payer: Payer;
  allowances(db: Db): Promise<Allowance[]>;
  /** Ends a wait, for room or for the database. */
  signal: AbortSignal;
  /** Wraps each wait for room, which is not the spender's own doing. */
  waiting?<T>(wait: (signal: AbortSignal) => Promise<T>): Promise<T>;
  /** After a cost has been committed. */
  onCharged?(): Promise<void>;
}

type Spending = Spender & Ledger;

/** For how long work that was found to have no budget is not asked about again. */
const UNLIMITED_MS = 100;
const RENEW_MS = 2000;
const LAPSED = sql<Date>`now() - interval '10 seconds'`;
/** How soon room that another process has freed is noticed. */
const POLL_MS = 200;
/** What a call whose worker died is taken to have written for as long as it was known to live. */
const TOKENS_A_SECOND = 100;

/** The last call in each line of this process. Only the first of a line asks the database. */
const lines = new Map<string, Promise<unknown>>();
const settlements = new EventEmitter().setMaxListeners(0);

export function budgetOf({ db, features }: Ledger, given: Spender): Budget {
  const spender = { ...given, db, features };
  const { payer, signal, allowances, waiting = (wait) => wait(signal) } = spender;
  let unlimitedUntil = 0;
  return {
    async reserve(quote): Promise<Reservation | undefined> {
      if (performance.now() < unlimitedUntil) return undefined;
      const known = await patiently(signal, () => allowances(db));
      if (known.length === 0) unlimitedUntil = performance.now() + UNLIMITED_MS;
      if (known.length === 0 || mostCost(quote, affordableOutput(known, quote)) === 0) return undefined;
      const line = known.map(({ account }) => account).join();
      return waiting((until) => inLine(line, until, () => waitForRoom(spender, quote, until)));
    },
    charge: (usage) => charging(spender, (ledger) => chargePayer(ledger, payer, usage)),
  };
}

/** For what a person spends outside any run, in a chat or elsewhere. */
export function personBudget(ledger: Ledger, payer: Payer, signal: AbortSignal): Budget {
  return budgetOf(ledger, { payer, signal, allowances: (from) => personAllowances(from, payer.user_id) });
}

async function charging(spender: Spending, work: (ledger: Ledger) => Promise<void>): Promise<void> {
  const { db, features, signal, onCharged } = spender;
  await patiently(signal, () => db.transaction().execute((trx) => work({ db: trx, features })));
  await onCharged?.();
}

async function inLine<T>(line: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const ahead = lines.get(line);
  const turn = Promise.resolve(ahead && untilAborted(ahead, signal)).then(work);
  const last = Promise.allSettled([ahead, turn]).then(() => {
    if (lines.get(line) === last) lines.delete(line);
  });
  lines.set(line, last);
  return turn;
}

async function untilAborted(wait: Promise<unknown>, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const over = new AbortController();
  await Promise.race([wait, once(signal, "abort", { signal: over.signal })]).finally(() => over.abort());
}

async function waitForRoom(spender: Spending, quote: Quote, signal: AbortSignal): Promise<Reservation | undefined> {
  const id = newId("hold");
  for (;;) {
    signal.throwIfAborted();
    const room = await patiently(signal, () =>
      spender.db.transaction().execute((trx) => takeRoom(trx, id, spender, quote)),
    );
    if (room !== "taken") return room && keepReservation(spender, id, room);
    await once(settlements, "settled", { signal: AbortSignal.timeout(POLL_MS) }).catch(() => undefined);
  }
}

type Room = Omit<Reservation, "settle">;

/** `id` is left out of the count, since a commit whose answer was lost is tried again. */
async function takeRoom(trx: Db, id: string, spender: Spender, quote: Quote): Promise<Room | "taken" | undefined> {
  await sql`select pg_advisory_xact_lock(hashtextextended('reservations', 0))`.execute(trx);
  // Read before the spending, so that a call which settles in between is counted twice rather than not at all.
  const { rows } = await sql<{ account: string; held: number }>`
    select account, sum(amount_usd) as held from reservations, unnest(accounts) as account
    where written_off is null and id <> ${id} group by account
  `.execute(trx);
  const held = new Map(rows.map((row) => [row.account, row.held]));
  const allowances = await spender.allowances(trx);
  if (allowances.length === 0) return undefined;
  const output_tokens = affordableOutput(allowances, quote);
  const amount_usd = mostCost(quote, output_tokens);
  const isTaken = allowances.some(({ account, limit, spent }) => {
    const others = held.get(account);
    return others !== undefined && spent + others + amount_usd > limit + ROUNDING_USD;
  });
  if (isTaken) return "taken";
  const size = { accounts: allowances.map(({ account }) => account), amount_usd, output_tokens };
  await trx
    .insertInto("reservations")
    .values({ id, ...size, payer: JSON.stringify(spender.payer), quote: JSON.stringify(quote) })
    .onConflict((conflict) => conflict.column("id").doUpdateSet(size))
    .execute();
  return { outputTokens: output_tokens, shortfall: describeCut(allowances) };
}

function keepReservation(spender: Spending, id: string, room: Room): Reservation {
  const { db } = spender;
  const renewal = setInterval(() => {
    const renew = db.updateTable("reservations").set({ renewed_at: sql`now()` }).where("id", "=", id);
    // A reservation that lapses all the same is put right when it is settled.
    renew.execute().catch(() => undefined);
  }, RENEW_MS).unref();
  return {
    ...room,
    async settle(usage): Promise<void> {
      clearInterval(renewal);
      await charging(spender, (ledger) => settle(ledger, id, usage)).finally(() => settlements.emit("settled"));
    },
  };
}

async function settle(ledger: Ledger, id: string, usage: Usage | undefined): Promise<void> {
  const row = await ledger.db
    .deleteFrom("reservations")
    .where("id", "=", id)
    .returning(["payer", "written_off"])
    .executeTakeFirst();
  if (row && usage) await chargePayer(ledger, row.payer, row.written_off ? beyond(usage, row.written_off) : usage);
}

function beyond(usage: Usage, charged: Usage): Usage {
  return {
    input_tokens: Math.max(0, usage.input_tokens - charged.input_tokens),
    output_tokens: Math.max(0, usage.output_tokens - charged.output_tokens),
    cost_usd: Math.max(0, (usage.cost_usd ?? 0) - (charged.cost_usd ?? 0)),
  };
}

/** Charges an estimate for each call whose process has fallen silent, and frees its room. */
export async function writeOffLapsedReservations({ db, features }: Ledger): Promise<void> {
  while (await db.transaction().execute((trx) => writeOffOne({ db: trx, features })));
  await db.deleteFrom("reservations").where("renewed_at", "<", sql<Date>`now() - interval '1 day'`).execute();
}

async function writeOffOne(ledger: Ledger): Promise<boolean> {
  const trx = ledger.db;
  const row = await trx
    .selectFrom("reservations")
    .selectAll()
    .where("written_off", "is", null)
    .where("renewed_at", "<", LAPSED)
    .limit(1)
    .forUpdate()
    .skipLocked()
    .executeTakeFirst();
  if (!row) return false;
  const { id, payer, quote, output_tokens, created_at, renewed_at } = row;
  const seconds = (renewed_at.getTime() - created_at.getTime() + RENEW_MS) / 1000;
  const written = Math.max(quote.output.least, Math.ceil(seconds * TOKENS_A_SECOND));
  const usage = estimatedUsage(quote, Math.min(output_tokens, written));
  await trx
    .updateTable("reservations")
    .set({ written_off: JSON.stringify(usage) })
    .where("id", "=", id)
    .execute();
  await chargePayer(ledger, payer, usage);
  return true;
}
