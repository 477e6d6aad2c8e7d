import { sql } from "kysely";
import { Gauge, Registry } from "prom-client";
import { runsView } from "../../kernel/queries.ts";
import type { Db } from "../../platform/db/index.ts";
import { readStatus } from "./read-status.ts";

const JOB_STATES = ["running", "due", "later", "given_up"] as const;
const ENDS = ["completed", "failed", "cancelled"] as const;

type Sample = [labels: Record<string, string>, value: number];

/** Read from the database, so they cover workers too, which open no port. */
export async function workspaceMetrics(db: Db): Promise<Registry> {
  const [{ workers, queue, pending_gates, database }, ended] = await Promise.all([readStatus(db), recentRuns(db)]);
  const registry = new Registry();
  function gauge(name: string, help: string, values: number | Sample[]): void {
    const samples: Sample[] = typeof values === "number" ? [[{}, values]] : values;
    const labelNames = Object.keys(samples[0]?.[0] ?? {});
    const metric = new Gauge({ name: `stagecraft_${name}`, help, labelNames, registers: [registry] });
    metric.remove({});
    for (const [labels, value] of samples) metric.set(labels, value);
  }

  const answering = workers.filter(({ is_answering }) => is_answering);
  const slots = answering.reduce((sum, { concurrency }) => sum + concurrency, 0);
  const jobs = queue.flatMap((row) => JOB_STATES.map((state): Sample => [{ task: row.task, state }, row[state]]));
  const waitMs = Math.max(0, ...queue.map(({ longest_wait_ms }) => longest_wait_ms));
  const runs = ENDS.map((status): Sample => [{ status }, ended.find((row) => row.status === status)?.count ?? 0]);
  gauge("workers", "Workers with a recent heartbeat.", answering.length);
  gauge("worker_slots", "How many jobs those workers can do at once.", slots);
  gauge("jobs", "Jobs in the queue.", jobs);
  gauge("queue_wait_seconds", "How long the oldest job that is due has waited.", waitMs / 1000);
  gauge("pending_gates", "Reviews, questions and approvals that wait for a person.", pending_gates);
  gauge("runs_ended_5m", "Runs that ended in the last five minutes, without child runs.", runs);
  gauge("database_bytes", "The size of the database.", database.bytes);
  gauge("database_connections", "Connections to the database server.", database.connections);
  gauge("database_max_connections", "How many it allows.", database.max_connections);
  return registry;
}

function recentRuns(db: Db): Promise<{ status: string; count: number }[]> {
  return db
    .selectFrom(runsView)
    .select((eb) => ["status", eb.fn.countAll<number>().as("count")])
    .where("parent_run_id", "is", null)
    .where("ended_at", ">", sql<Date>`now() - interval '5 minutes'`)
    .groupBy("status")
    .execute();
}
