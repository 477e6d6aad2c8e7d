import { setMaxListeners } from "node:events";
import { z } from "zod";
import { type Db, inTransaction } from "../platform/db/index.ts";
import { JobRunner, runSweeps, type Sweep } from "../platform/jobs/index.ts";
import type { Services, WorkerServices } from "../platform/rpc/index.ts";
import { closeGates, expireGates, type GateAnswer, type GateDecision } from "./close-gates.ts";
import { endRun, type RunHooks } from "./end-run.ts";
import { Heartbeat } from "./heartbeat.ts";
import { ADVANCE_RUN, type NewRun, queueOf, queueRun, storeRuns } from "./launch.ts";
import { LEASE_CHANNELS, type Lease, WAKE } from "./lease.ts";
import { advanceRun, type OwnerParts } from "./owner.ts";
import { recoverFromDeadWorkers, wakeDueRuns, wakeStrandedStages } from "./recovery.ts";
import { type Program, Scheduler } from "./scheduler.ts";
import { HandOver } from "./stages/interruptions.ts";
import type { OpenHost } from "./stages/stage-run.ts";
import type { GateRow } from "./tables.ts";
import { type Callback, findCallback } from "./wait-ends.ts";

declare module "../platform/rpc/context.ts" {
  interface Services {
    kernel: Kernel;
  }
}

declare module "../platform/rpc/feature.ts" {
  interface Feature {
    /** Durable work other than runs, by the name that `scheduleLease` is given. */
    programs?(services: WorkerServices): Record<string, Program>;
  }
}

interface KernelParts extends Pick<Services, "db" | "pubsub" | "log">, RunHooks {}

const TICK_MS = 1000;
/** After a restart of the database no worker has its lock, so none judges another until all could have it back. */
const SETTLE_MS = 3000;
/** From the start of a stop: when steps in flight are given up, when effects in flight are, and when all else is. */
const STOP_MS = { steps: 2000, effects: 20_000, all: 23_000 };

const wakeSchema = z.object({ id: z.string() });

/** All that can be done to a run from outside. Each method joins `db` when that is a transaction. */
export class Kernel {
  readonly #parts: KernelParts;
  #worker: { scheduler: Scheduler; owner: OwnerParts } | undefined;

  constructor(parts: KernelParts) {
    this.#parts = parts;
  }

  /**
   * Stores a run for a worker to take. If this process is a worker with room, and no transaction can take the run
   * back, it begins at once. False when its idempotency key has been taken.
   */
  async launch(db: Db, run: NewRun): Promise<boolean> {
    const { pubsub } = this.#parts;
    const worker = this.#worker;
    const queue = queueOf(run);
    if (!worker || db.isTransaction || run.error || !worker.scheduler.reserve(queue))
      return inTransaction(db, (trx) => queueRun(trx, this.#parts, run));

    const { scheduler, owner } = worker;
    const [launched] = await storeRuns(db, [run], scheduler.workerId).catch((error: unknown) => {
      scheduler.release(queue);
      throw error;
    });
    if (!launched) {
      scheduler.release(queue);
      return false;
    }
    for (const [channel, payload] of launched.record.changes.news.values()) pubsub.announce(channel, payload);
    scheduler.run({ id: run.id, epoch: 0, queue, deaths: 0 }, (lease) => advanceRun(owner, lease, launched));
    return true;
  }

  /**
   * Stores many runs as part of a transaction. Call what it returns after the commit, to tell viewers and workers. That
   * spares the commit a NOTIFY, and a sweep finds the runs if the news is lost.
   */
  async queue(trx: Db, runs: NewRun[]): Promise<() => void> {
    const { pubsub } = this.#parts;
    const launched = await storeRuns(trx, runs, null);
    for (const { id, error } of runs) if (error) await endRun(trx, this.#parts, id, { status: "failed", error });
    return () => {
      for (const { record } of launched)
        for (const [channel, payload] of record.changes.news.values()) pubsub.announce(channel, payload);
      if (launched.length === 0) return;
      this.#worker?.scheduler.giveWay();
      pubsub.announce(LEASE_CHANNELS.due, "");
    };
  }

  /** Does nothing to a run that has ended. */
  cancel(db: Db, runId: string): Promise<void> {
    return endRun(db, this.#parts, runId, { status: "cancelled" });
  }

  /** Closes those of one run's gates that are still open, and returns them. */
  answer(db: Db, runId: string, answers: GateAnswer[], decision: GateDecision): Promise<GateRow[]> {
    return closeGates(db, this.#parts, runId, answers, decision);
  }

  /** The wait that a callback's address is of, if it is a real one. */
  findCallback(db: Db, token: string): Promise<Callback | undefined> {
    return findCallback(db, this.#parts, token);
  }

  /** Makes this process a worker. Closing it hands its work over to other workers, or to the next start. */
  async startWorker(services: WorkerServices, openHost: OpenHost): Promise<{ close(): Promise<void> }> {
    const { db, pool, log, features, databaseUrl, settings, sandbox } = services;
    const { concurrency } = settings;
    const [stopping, leaving, gone, stopped] = [
      new AbortController(),
      new AbortController(),
      new AbortController(),
      new AbortController(),
    ];
    const signals = { stopping: stopping.signal, leaving: leaving.signal, gone: gone.signal };
    // Every stage under way listens.
    setMaxListeners(0, leaving.signal, gone.signal);
    const heartbeat = new Heartbeat(databaseUrl, { concurrency, sandbox: sandbox.status.backend });
    const programs: Record<string, Program> = Object.assign(
      { [ADVANCE_RUN]: (lease: Lease) => advanceRun(owner, lease) },
      ...features.map((feature) => feature.programs?.(services)),
    );
    const scheduler = new Scheduler({ ...services, workerId: heartbeat.workerId, concurrency, signals, programs });
    const owner: OwnerParts = {
      db,
      log,
      hooks: this.#parts,
      worker: scheduler.context,
      origin: services.origin,
      openHost,
      rateLimits: new Map(),
    };
    const jobs = new JobRunner({
      db,
      pool,
      log,
      concurrency,
      signal: leaving.signal,
      handlers: Object.assign(
        { [WAKE]: (payload: unknown) => scheduler.wake(wakeSchema.parse(payload).id) },
        ...features.map((feature) => feature.jobs?.(services)),
      ),
      register(poolIds): Promise<void> {
        heartbeat.jobPools = poolIds;
        return heartbeat.beat();
      },
    });
    const stopListening = scheduler.listen();
    await jobs.start();
    this.#worker = { scheduler, owner };

    const beating = runSweeps([{ everyMs: TICK_MS, run: () => heartbeat.beat() }], log, stopped.signal);
    const recover = async (): Promise<void> => {
      if (heartbeat.steadyMs >= SETTLE_MS) scheduler.hasPeers = (await recoverFromDeadWorkers(db)) > 1;
    };
    const sweeps: Sweep[] = [
      { everyMs: TICK_MS / 2, run: () => wakeDueRuns(db).finally(() => scheduler.fill()) },
      { everyMs: TICK_MS, run: () => scheduler.audit() },
      { everyMs: TICK_MS, run: recover },
      { everyMs: TICK_MS, run: () => expireGates(db, this.#parts) },
      { everyMs: 3 * TICK_MS, run: () => jobs.freeLostJobs() },
      { everyMs: 60 * TICK_MS, run: () => wakeStrandedStages(db) },
      ...features.flatMap((feature) => feature.sweeps?.(services) ?? []),
    ];
    const sweeping = runSweeps(sweeps, log, stopping.signal);

    return {
      async close(): Promise<void> {
        stopping.abort();
        const deadlines = [
          setTimeout(() => leaving.abort(new HandOver()), STOP_MS.steps),
          setTimeout(() => gone.abort(new HandOver()), STOP_MS.effects),
          setTimeout(() => scheduler.dropAll(), STOP_MS.all),
        ];
        await sweeping;
        await jobs.close();
        await scheduler.drain();
        deadlines.forEach(clearTimeout);
        stopListening();
        stopped.abort();
        await beating;
        await heartbeat.stop();
      },
    };
  }
}
