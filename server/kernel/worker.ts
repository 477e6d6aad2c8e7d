import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Logger, runTaskList, type Task } from "graphile-worker";
import { z } from "zod";
import type { Models } from "../agent/index.ts";
import type { Log } from "../platform/config/index.ts";
import { isConnectionLoss } from "../platform/db/index.ts";
import { JobAudit } from "../platform/jobs/job-audit.ts";
import { queuePool } from "../platform/jobs/queue-pool.ts";
import type { Services } from "../platform/rpc/index.ts";
import type { Sandbox } from "../platform/sandbox/index.ts";
import type { Skills } from "../tools/index.ts";
import { ClaimAudit } from "./claim-audit.ts";
import { HandOver } from "./interruptions.ts";
import { type Crew, Job } from "./job.ts";
import { Lease } from "./lease.ts";
import { ADVANCE_RUN } from "./queue.ts";
import { expireGates, recoverFromDeadWorkers, replaceLostJobs, wakeDueStages, wakeStrandedStages } from "./recovery.ts";
import { RUN_CHANNELS } from "./run-change.ts";
import { createTraceWriter } from "./trace-writer.ts";

/** A job of another kind than a run's. `signal` aborts when the worker is about to stop. Throwing asks for a retry. */
export type WorkerTask = (payload: unknown, job: { signal: AbortSignal; crew: Crew }) => Promise<void>;

/** Every worker does it, now and after each pause. */
export interface Chore {
  everyMs: number;
  run(stopping: AbortSignal): Promise<void>;
}

export interface WorkerParts extends Pick<Services, "db" | "pool" | "databaseUrl" | "pubsub" | "log"> {
  models: Models;
  sandbox: Sandbox;
  skills: Skills;
  concurrency: number;
  /** By the name that their jobs are queued under. */
  tasks: Record<string, WorkerTask>;
  chores: Chore[];
}

export interface Worker {
  /** Hands its stages over to other workers, or to the next start. */
  close(): Promise<void>;
}

const TICK_MS = 1000;
const JOB_AUDIT_MS = 3000;
const STRANDED_MS = 60_000;
/** After a restart of the database no worker has its lease, so none judges another until all could have it back. */
const SETTLE_MS = 3000;
/** From the start of a stop: when steps in flight are given up, when effects in flight are, and when all else is. */
const STOP_MS = { steps: 2000, effects: 20_000, all: 23_000 };

const QUEUE: GraphileConfig.WorkerOptions = {
  // It polls once for all slots. It also locks one job ahead when the worker is full, and gives that back after `ttl` ms.
  localQueue: { size: 1, ttl: 250 },
  pollInterval: 500,
  // Jobs that end together are released in one statement.
  completeJobBatchDelay: 0,
  failJobBatchDelay: 0,
};

const payloadSchema = z.object({ run_id: z.string() });

export async function startWorker(parts: WorkerParts): Promise<Worker> {
  const { db, log, concurrency } = parts;
  const [stopping, leaving, gone, stopped] = [
    new AbortController(),
    new AbortController(),
    new AbortController(),
    new AbortController(),
  ];
  const jobs = new Set<Job>();

  const advanceRun: Task = async (payload) => {
    await leased;
    const job = new Job(crew);
    const { run_id } = payloadSchema.parse(payload);
    jobs.add(job);
    try {
      await job.advanceRun(run_id);
    } catch (error) {
      if (!isConnectionLoss(error)) log.error({ err: error, run_id }, "A run's job failed, and will be tried again");
      throw error;
    } finally {
      jobs.delete(job);
    }
  };
  const tasks = Object.entries(parts.tasks).map(([name, task]): [string, Task] => [
    name,
    (payload) => leased.then(() => task(payload, { signal: leaving.signal, crew })),
  ]);
  const jobAudit = new JobAudit();
  const preset = { worker: { ...QUEUE, events: jobAudit.events } };
  const options = { concurrency, noHandleSignals: true, logger: queueLogger(log), preset };
  const taskList = { ...Object.fromEntries(tasks), [ADVANCE_RUN]: advanceRun };
  const pool = runTaskList(options, taskList, queuePool(parts.pool, log, leaving.signal));

  const signals = { stopping: stopping.signal, leaving: leaving.signal, gone: gone.signal };
  const crew: Crew = { ...parts, poolId: pool.id, signals, jobs, writeTrace: createTraceWriter(db) };
  const lease = new Lease(parts.databaseUrl, pool.id, { concurrency, sandbox: parts.sandbox.status.backend });
  const leased = lease.beat();
  await leased;

  const dropHolds = (runId?: string): void => {
    for (const { hold } of jobs) if (runId === undefined || hold?.run.id === runId) hold?.drop();
  };
  const stopListening = parts.pubsub.subscribe(RUN_CHANNELS.interrupted, dropHolds);
  const audit = new ClaimAudit(crew);
  const ownChores: Chore[] = [
    { everyMs: TICK_MS, run: () => audit.run(db) },
    { everyMs: TICK_MS, run: () => expireGates(db) },
    { everyMs: TICK_MS, run: () => wakeDueStages(db) },
    { everyMs: TICK_MS, run: () => replaceLostJobs(db) },
    { everyMs: TICK_MS, run: async () => (lease.heldMs >= SETTLE_MS ? recoverFromDeadWorkers(db) : undefined) },
    { everyMs: JOB_AUDIT_MS, run: () => jobAudit.run(db, pool.id) },
    { everyMs: STRANDED_MS, run: () => wakeStrandedStages(db) },
  ];
  // Every chore sleeps on it, which Node would take for a leak.
  setMaxListeners(0, stopping.signal);
  const chores = [
    repeat(log, TICK_MS, stopped.signal, () => lease.beat()),
    // Each has a loop of its own, so that one which fails or hangs holds up no other.
    ...[...ownChores, ...parts.chores].map(({ everyMs, run }) =>
      repeat(log, everyMs, stopping.signal, () => run(stopping.signal)),
    ),
  ];

  return {
    async close(): Promise<void> {
      stopping.abort();
      const deadlines = [
        setTimeout(() => leaving.abort(new HandOver()), STOP_MS.steps),
        setTimeout(() => gone.abort(new HandOver()), STOP_MS.effects),
        setTimeout(dropHolds, STOP_MS.all),
      ];
      await pool.gracefulShutdown();
      await pool.promise.catch((error: unknown) => log.warn({ err: error }, "The job queue did not close cleanly"));
      deadlines.forEach(clearTimeout);
      stopListening();
      stopped.abort();
      await Promise.all(chores);
      await lease.release();
    },
  };
}

/** Runs a chore now and then after each pause, until `signal` aborts. A failure is logged, and tried again in turn. */
async function repeat(log: Log, pauseMs: number, signal: AbortSignal, chore: () => Promise<void>): Promise<void> {
  while (!signal.aborted) {
    try {
      await chore();
    } catch (error) {
      if (!isConnectionLoss(error)) log.error({ err: error }, "A worker's chore failed");
    }
    await sleep(pauseMs, undefined, { signal }).catch(() => undefined);
  }
}

function queueLogger(log: Log): Logger {
  return new Logger(() => (level, message) => {
    if (String(level) === "error") log.warn(message);
  });
}
