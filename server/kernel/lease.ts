import { setMaxListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import { sql } from "kysely";
import pLimit from "p-limit";
import type { Path } from "../../shared/run/path.ts";
import type { Log } from "../platform/config/index.ts";
import { type Db, keepingAlive, patiently } from "../platform/db/index.ts";
import { addJob } from "../platform/jobs/index.ts";
import { type PubSub, publishing } from "../platform/pubsub/index.ts";
import type { Services } from "../platform/rpc/index.ts";
import {
  Changes,
  type Commit,
  type CommitResult,
  RUN_CHANNELS,
  type StepRow,
  StoredDeltas,
  storeChanges,
} from "./changes.ts";
import type { LeaseRow } from "./tables.ts";

/** The lease is no longer this worker's, because the work was ended or the worker was given up for dead. */
export class LeaseLost extends Error {
  constructor() {
    super("This worker no longer holds the lease.");
  }
}

/** How long a change that nobody waits for may stay uncommitted. */
const LINGER_MS = 25;
/** A commit this large would hold up the others in its batch. */
const LARGE_BYTES = 256 * 1024;

/** A worker's sole right to work on one run or chat, and its only way to write about it. */
export class Lease {
  readonly id: string;
  readonly epoch: number;
  readonly queue: string;
  /** How many holders in a row have died with it. */
  readonly deaths: number;
  /** Called when signals have come. */
  onSignals: (() => void) | undefined;
  readonly #writer: Writer;
  readonly #lost = new AbortController();
  readonly #transactions = pLimit(1);
  #changes: Changes | undefined;
  #revision = 0;
  #lastCommit: Promise<void> = Promise.resolve();
  #isCommitQueued = false;

  constructor(writer: Writer, { id, epoch, queue, deaths }: Pick<LeaseRow, "id" | "epoch" | "queue" | "deaths">) {
    this.#writer = writer;
    this.id = id;
    this.epoch = epoch;
    this.queue = queue;
    this.deaths = deaths;
    // Each stage and item under way listens.
    setMaxListeners(0, this.lost);
  }

  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /** Stops all that is being done under this lease. */
  drop(): void {
    if (!this.lost.aborted) this.#lost.abort(new LeaseLost());
  }

  /** The next commit, to add to. It follows within moments, or sooner at a `commit`. */
  get changes(): Changes {
    if (!this.#changes) this.#writer.commitSoon(this);
    this.#changes ??= new Changes();
    return this.#changes;
  }

  /** Whether so much is uncommitted that work should wait for it. */
  get isBehind(): boolean {
    return this.#changes !== undefined && (this.#changes.bytes > LARGE_BYTES || this.#changes.events.length > 1000);
  }

  /** The barrier: resolves once every change so far is committed. It outlasts a restart of the database. */
  commit(): Promise<void> {
    if (this.#changes && !this.#isCommitQueued) {
      this.#isCommitQueued = true;
      // What follows in this turn of the event loop, such as the end of the stage, goes along.
      this.#lastCommit = this.#lastCommit.then(() => setImmediate()).then(() => this.#write());
      this.#lastCommit.catch(() => this.drop());
    }
    return this.#lastCommit;
  }

  /** Outlasts a restart of the database, so that a result in hand is not lost to it. */
  read<T>(query: (db: Db) => Promise<T>): Promise<T> {
    return patiently(this.lost, () => {
      this.lost.throwIfAborted();
      return query(this.#writer.db);
    });
  }

  /** Makes the caller's own transaction depend on the lease: it holds until that ends, or this throws. */
  async fence(trx: Db, { isProgress = false } = {}): Promise<void> {
    const held = await trx
      .updateTable("leases")
      .set({ deaths: isProgress ? 0 : sql`deaths` })
      .where((eb) => eb.and({ id: this.id, epoch: this.epoch }))
      .executeTakeFirst();
    if (held.numUpdatedRows > 0) return;
    this.drop();
    throw this.lost.reason;
  }

  /**
   * A transaction of the holder's own, after all its changes so far, which commits only while the lease holds. A fault in
   * it is its caller's alone. `work` is run again if the answer to its commit is lost, so it must leave a record of itself,
   * and look for that first.
   */
  async transact<T>(signal: AbortSignal, work: (trx: Db) => Promise<T>): Promise<T> {
    await this.commit();
    let tries = 0;
    const fenced = async (trx: Db): Promise<T> => {
      signal.throwIfAborted();
      const result = await keepingAlive(trx, () => work(trx));
      signal.throwIfAborted();
      // Last, so that long work holds up neither the run's commits nor a cancel.
      await this.fence(trx);
      return result;
    };
    const once = async (db: Db): Promise<T> => {
      // A try whose commit is still on its way has the lease locked.
      if (tries++ > 0) await this.fence(db);
      return db.transaction().execute(fenced);
    };
    // In turn, so that the items of one run take one connection between them.
    return this.#transactions(() => this.read(once));
  }

  async #write(): Promise<void> {
    const changes = this.#changes ?? new Changes();
    changes.seal();
    this.#changes = undefined;
    this.#isCommitQueued = false;
    this.lost.throwIfAborted();
    const commit = { id: this.id, epoch: this.epoch, revision: ++this.#revision, changes };
    if (!(await this.#writer.write(commit, this.lost))) throw new LeaseLost();
  }
}

/** Commits the changes of all a worker's leases together, and then tells their viewers. */
export class Writer {
  readonly db: Db;
  readonly #pubsub: PubSub;
  readonly #log: Log;
  readonly #lingering = new Set<Lease>();
  #queued: { commit: Commit; resolve(result: CommitResult): void }[] = [];
  #isWriting = false;

  constructor({ db, pubsub, log }: Pick<Services, "db" | "pubsub" | "log">) {
    this.db = db;
    this.#pubsub = pubsub;
    this.#log = log;
  }

  commitSoon(lease: Lease): void {
    if (this.#lingering.size === 0) {
      setTimeout(() => {
        for (const each of this.#lingering) void each.commit().catch(() => undefined);
        this.#lingering.clear();
      }, LINGER_MS).unref();
    }
    this.#lingering.add(lease);
  }

  /** False when the lease is lost. So it is, too, for changes that cannot be stored: the run resumes without them. */
  async write(commit: Commit, signal: AbortSignal): Promise<boolean> {
    const { alongside, bytes, news } = commit.changes;
    let deltas: StoredDeltas | undefined;
    try {
      let result = alongside.length > 0 || bytes > LARGE_BYTES ? "locked" : await this.#writeInBatch(commit);
      if (result === "locked") result = await patiently(signal, () => this.#writeAlone(commit));
      if (result === "lost") return false;
      if (result === "stored") deltas = StoredDeltas.of(commit.changes);
    } catch (error) {
      if (!signal.aborted) this.#log.error({ err: error, run_id: commit.id }, "A run's progress could not be stored");
      return false;
    }
    for (const [channel, payload] of news.values())
      this.#pubsub.announce(channel, payload, channel === RUN_CHANNELS.events ? deltas : undefined);
    return true;
  }

  #writeInBatch(commit: Commit): Promise<CommitResult> {
    // A worker that was given up for dead may hold two epochs of one lease for a moment.
    if (this.#queued.some((queued) => queued.commit.id === commit.id)) return Promise.resolve("locked");
    return new Promise((resolve) => {
      this.#queued.push({ commit, resolve });
      if (!this.#isWriting) void this.#writeBatches();
    });
  }

  async #writeBatches(): Promise<void> {
    this.#isWriting = true;
    await setImmediate();
    while (this.#queued.length > 0) {
      const batch = this.#queued;
      this.#queued = [];
      const commits = batch.map(({ commit }) => commit);
      // Each of a batch that failed is tried alone, so one run's fault or wait is no other's.
      const results = await storeChanges(this.db, commits, { skipLocked: true }).catch(() => []);
      for (const [index, { resolve }] of batch.entries()) resolve(results[index] ?? "locked");
    }
    this.#isWriting = false;
  }

  #writeAlone(commit: Commit): Promise<CommitResult> {
    const store = async (db: Db): Promise<CommitResult> => {
      const [result = "lost"] = await storeChanges(db, [commit]);
      if (result === "stored") for (const work of commit.changes.alongside) await work(db);
      return result;
    };
    return commit.changes.alongside.length > 0 ? this.db.transaction().execute(store) : store(this.db);
  }
}

/** The job that has a worker look at a lease. It is a hint: the sweeper finds a due lease without it. */
export const WAKE = "wake";

/** Channels. */
export const LEASE_CHANNELS = {
  /** Some have become due. It has no payload. */
  due: "lease_due",
  /** Carries its id. */
  signalled: "lease_signalled",
  /** Carries its id and its new epoch. */
  revoked: "lease_revoked",
} as const;

/** Takes a lease from any holder, whose writes are refused from then on, and locks it until `trx` ends. */
export async function revokeLease(trx: Db, id: string): Promise<number | undefined> {
  const { rows } = await sql<{ epoch: number }>`
    with before as (select worker_id from leases where id = ${id} for no key update)
    update leases set epoch = epoch + 1, revision = 0, worker_id = null, due_at = null, deaths = 0
    from before where id = ${id}
    returning epoch,
      case when before.worker_id is not null then ${publishing(LEASE_CHANNELS.revoked, sql`id || ' ' || epoch`)} end
  `.execute(trx);
  return rows[0]?.epoch;
}

/** Has a worker run `program` under a new epoch of the lease, once `trx` commits. */
export async function scheduleLease(
  trx: Db,
  lease: Pick<LeaseRow, "id" | "program" | "queue" | "chat_id">,
): Promise<void> {
  await revokeLease(trx, lease.id);
  await trx
    .insertInto("leases")
    .values({ ...lease, due_at: sql`now()` })
    .onConflict((conflict) => conflict.column("id").doUpdateSet({ due_at: sql`now()` }))
    .execute();
  await addJob(trx, WAKE, { id: lease.id });
}

/** A path's finished steps, by name. */
export async function loadSteps(db: Db, lease_id: string, path: Path): Promise<Map<string, unknown>> {
  const steps = await db
    .selectFrom("steps")
    .select(["name", "value"])
    .where((eb) => eb.and({ lease_id, path }))
    .execute();
  return new Map(steps.map(({ name, value }) => [name, value]));
}

export async function storeStep(trx: Db, lease_id: string, { usage, ...step }: StepRow): Promise<void> {
  await trx
    .insertInto("steps")
    .values({ lease_id, ...step, usage: usage && JSON.stringify(usage) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** Whether a commit that was refused had in fact been stored by an earlier try. It locks the lease, to be sure. */
export async function hasPayment(trx: Db, leaseId: string, { path, name, usage }: StepRow): Promise<boolean> {
  await trx.selectFrom("leases").select("id").where("id", "=", leaseId).forNoKeyUpdate().execute();
  const { rows } = await sql`
    select from steps where (lease_id, path, name) = (${leaseId}, ${path}, ${name}) and usage ->> 'id' = ${usage?.id}
  `.execute(trx);
  return rows.length > 0;
}

/** Empties a lease's journal, and returns the names that it had. */
export async function deleteSteps(trx: Db, leaseId: string): Promise<string[]> {
  const steps = await trx.deleteFrom("steps").where("lease_id", "=", leaseId).returning("name").execute();
  return steps.map(({ name }) => name);
}
