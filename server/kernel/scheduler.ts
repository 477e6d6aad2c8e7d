import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import pLimit, { type LimitFunction } from "p-limit";
import { type Db, isConnectionLoss, sweep } from "../platform/db/index.ts";
import type { Services } from "../platform/rpc/index.ts";
import { LEASE_CHANNELS, Lease, LeaseLost, Writer } from "./lease.ts";
import { Pace } from "./pace.ts";
import { requeue } from "./recovery.ts";
import { Slots } from "./slots.ts";
import type { LeaseRow } from "./tables.ts";

/** The three moments of a worker's stop. */
export interface StopSignals {
  /** The worker is stopping: no new step begins. */
  stopping: AbortSignal;
  /** It stopped a moment ago, and gives up what can safely be done again. */
  leaving: AbortSignal;
  /** It can wait no longer, even for the answer to an effect. */
  gone: AbortSignal;
}

export interface WorkerContext {
  signals: StopSignals;
  slots: Slots;
  /** Work that may kill its worker takes turns here, so that it takes no other like it down with it. */
  quarantine: LimitFunction;
}

/** What is done under a lease. It resumes from what is stored, and ends by giving the lease up or by losing it. */
export type Program = (lease: Lease, worker: WorkerContext) => Promise<void>;

interface SchedulerParts extends Pick<Services, "db" | "pubsub" | "log"> {
  workerId: string;
  concurrency: number;
  signals: StopSignals;
  /** By the name that their leases have. */
  programs: Record<string, Program>;
}

/** Takes due leases while the worker has room, the queues in turn, and runs their programs. */
export class Scheduler {
  readonly workerId: string;
  readonly context: WorkerContext;
  /** As far as it has heard. */
  hasPeers = false;
  readonly #parts: SchedulerParts;
  readonly #writer: Writer;
  readonly #held = new Map<Lease, Promise<void>>();
  readonly #pace = new Pace();
  #unheld = new Set<string>();
  #filling: Promise<void> | undefined;
  #mustLookAgain = false;

  constructor(parts: SchedulerParts) {
    this.#parts = parts;
    this.#writer = new Writer(parts);
    this.workerId = parts.workerId;
    this.context = { signals: parts.signals, slots: new Slots(parts.concurrency), quarantine: pLimit(1) };
  }

  /** Takes a slot for a run that this process is about to store, unless that would jump a queue or idle another worker. */
  reserve(queue: string): boolean {
    const { slots, signals } = this.context;
    if (signals.stopping.aborted || slots.hasBacklog || (this.hasPeers && slots.used > 0)) return false;
    return slots.take(queue);
  }

  /** Runs a program in a slot that has been taken for it. */
  run(row: Pick<LeaseRow, "id" | "epoch" | "queue" | "deaths">, program: Program): void {
    for (const held of this.#held.keys()) if (held.id === row.id) held.drop();
    const lease = new Lease(this.#writer, row);
    const ended = program(lease, this.context)
      .catch((error: unknown) => {
        // `audit` finds that nobody here holds it, and puts it back in its queue.
        if (!(error instanceof LeaseLost || isConnectionLoss(error)))
          this.#parts.log.error(
            { err: error, id: lease.id },
            "A worker failed at a run or a chat, which will be resumed",
          );
      })
      .finally(() => {
        this.#held.delete(lease);
        this.release(lease.queue);
      });
    this.#held.set(lease, ended);
  }

  release(queue: string): void {
    this.context.slots.give(queue);
    if (this.context.slots.hasBacklog) void this.fill();
  }

  /** Says that this process is taking work in, from senders who wait for its answer. See `Pace`. */
  giveWay(): void {
    this.#pace.noteIntake();
  }

  /** Sees to it that someone looks at a lease's signals. */
  async wake(id: string): Promise<void> {
    const { db, pubsub } = this.#parts;
    const { rows } = await sql<{ worker_id: string | null }>`
      with woken as (
        update leases set due_at = now()
        where id = ${id} and worker_id is null and due_at is null
          and exists (select from signals where run_id = ${id} and not is_seen)
      )
      select worker_id from leases where id = ${id}
    `.execute(db);
    const holder = rows[0]?.worker_id;
    if (!holder) return this.fill();
    pubsub.announce(LEASE_CHANNELS.signalled, id);
    // Its holder may be letting go of it just now.
    for (const [lease, ended] of this.#held)
      if (lease.id === id) void ended.then(() => this.wake(id)).catch(() => undefined);
  }

  /** Calls that come while it is at work make it look once more. */
  fill(): Promise<void> {
    this.#mustLookAgain = true;
    this.#filling ??= (async () => {
      try {
        do {
          this.#mustLookAgain = false;
          await this.#takeDue();
        } while (this.#mustLookAgain);
      } catch (error) {
        if (!isConnectionLoss(error)) this.#parts.log.error({ err: error }, "Due work could not be taken");
      } finally {
        this.#filling = undefined;
      }
    })();
    return this.#filling;
  }

  /** Compares the leases that it runs with those that the database says it holds, and mends either side. */
  async audit(): Promise<void> {
    const { db, workerId } = this.#parts;
    // Taken before the query, so that a lease taken meanwhile is not mistaken for a lost one.
    const running = [...this.#held.keys()];
    const { rows } = await sql<{ id: string; epoch: number; has_signals: boolean }>`
      select id, epoch, exists (select from signals where run_id = id and not is_seen) as has_signals
      from leases where worker_id = ${workerId}
    `.execute(db);
    const stored = new Map(rows.map((row) => [labelOf(row), row]));
    for (const lease of running) {
      if (!stored.has(labelOf(lease))) lease.drop();
      else if (stored.get(labelOf(lease))?.has_signals) lease.onSignals?.();
    }

    // A lease whose taking was committed unheard has no holder. It must look so twice, since a new one has none yet.
    for (const lease of this.#held.keys()) stored.delete(labelOf(lease));
    const abandoned = [...stored].flatMap(([label, row]) => (this.#unheld.has(label) ? row : []));
    this.#unheld = new Set(stored.keys());
    await sweep(abandoned, ({ id, epoch }) =>
      requeue(db, sql`(id, epoch, worker_id) = (${id}, ${epoch}, ${workerId})`),
    );
  }

  /** Returns the function that stops listening. */
  listen(): () => void {
    const { pubsub } = this.#parts;
    const stops = [
      pubsub.subscribe(LEASE_CHANNELS.due, () => void this.fill()),
      pubsub.subscribe(LEASE_CHANNELS.signalled, (id) => {
        for (const lease of this.#held.keys()) if (lease.id === id) lease.onSignals?.();
      }),
      pubsub.subscribe(LEASE_CHANNELS.revoked, (payload) => {
        const [id, epoch] = payload.split(" ");
        for (const lease of this.#held.keys()) if (lease.id === id && lease.epoch < Number(epoch)) lease.drop();
      }),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  }

  dropAll(): void {
    for (const lease of this.#held.keys()) lease.drop();
  }

  /** For a worker that is stopping. */
  async drain(): Promise<void> {
    await this.#filling;
    // A slot without a lease is that of a run which is being stored.
    while (this.context.slots.used > 0) await Promise.all([...this.#held.values(), sleep(10)]);
  }

  async #takeDue(): Promise<void> {
    const { db, workerId, programs, signals } = this.#parts;
    const { slots } = this.context;
    const most = await this.#pace.allowance();
    if (signals.stopping.aborted) return;
    const due = await dueLeases(db, Math.min(most, slots.free) + 1);
    // The queue that holds least goes first, then the one that has waited longest.
    const turnOf = ({ queue, place }: DueLease): number => slots.heldBy(queue) + place;
    const chosen = due
      .toSorted((a, b) => turnOf(a) - turnOf(b))
      .slice(0, most)
      .filter(({ queue }) => slots.take(queue));
    slots.hasBacklog = chosen.length < due.length;
    this.#mustLookAgain ||= slots.hasBacklog && chosen.length === most;
    if (chosen.length === 0) return;
    const untaken = new Map(chosen.map(({ id, queue }) => [id, queue]));
    try {
      const { rows } = await sql<LeaseRow>`
        update leases set worker_id = ${workerId}, epoch = epoch + 1, revision = 0, due_at = null
        where id = any(array(
          select id from leases where id = any(${[...untaken.keys()]}) and worker_id is null and due_at is not null
          for no key update skip locked
        ))
        returning *
      `.execute(db);
      for (const row of rows) {
        untaken.delete(row.id);
        this.run(
          row,
          programs[row.program] ?? (() => Promise.reject(new Error(`No program is called ${row.program}.`))),
        );
      }
      // Another worker was quicker, and there may be more behind what it took.
      this.#mustLookAgain ||= untaken.size > 0 && rows.length > 0;
    } finally {
      for (const queue of untaken.values()) slots.give(queue);
    }
  }
}

interface DueLease {
  id: string;
  queue: string;
  /** In its queue, from 1. */
  place: number;
}

/** The first few of each queue, oldest first. It skips from queue to queue, so a long backlog costs nothing. */
async function dueLeases(db: Db, ofEach: number): Promise<DueLease[]> {
  const { rows } = await sql<DueLease>`
    with recursive queues (name) as (
      select min(queue) from leases where due_at is not null and worker_id is null
      union all
      select (select min(queue) from leases where due_at is not null and worker_id is null and queue > name)
      from queues where name is not null
    )
    select id, queue, row_number() over (partition by queue order by due_at) as place
    from queues, lateral (
      select id, queue, due_at from leases where queue = name and due_at <= now() and worker_id is null
      order by due_at fetch first ${ofEach} rows only
    ) as due
    order by due_at
  `.execute(db);
  return rows;
}

function labelOf({ id, epoch }: { id: string; epoch: number }): string {
  return `${id} ${epoch}`;
}
