import type { FastifyInstance } from "fastify";
import { sql } from "kysely";
import { collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { z } from "zod";
import { gatesView, LEASES_AS_JOBS, runsView, WORKER_STATUS, workerStatusSchema } from "../../kernel/index.ts";
import { StartupError } from "../../platform/config/index.ts";
import { appliedMigrations, type Db } from "../../platform/db/index.ts";
import { queueStatus, taskStatusSchema } from "../../platform/jobs/index.ts";
import { adminRoute, memberRoute, Refusal, requestActor, router, type Services } from "../../platform/rpc/index.ts";
import { isOpenTo } from "../apps/index.ts";
import { NO_DATABASE, withPatience, writeFault } from "./health.ts";
import { listLostKeys, lostKeySchema } from "./workspace-secret.ts";

const statusSchema = z.object({
  workers: z.array(workerStatusSchema),
  queue: z.array(taskStatusSchema),
  pending_gates: z.number(),
  database: z.object({ version: z.string(), bytes: z.number(), connections: z.number(), max_connections: z.number() }),
});

type Status = z.output<typeof statusSchema>;

/** The whole workspace, whichever process is asked. Its cost does not grow with the number of past runs. */
async function readStatus(db: Db): Promise<Status> {
  const { rows } = await sql`
    select
      ${WORKER_STATUS} as workers,
      ${queueStatus(LEASES_AS_JOBS)} as queue,
      (select count(*) from ${gatesView} where status = 'pending') as pending_gates,
      json_build_object(
        'version', split_part(current_setting('server_version'), ' ', 1),
        'bytes', pg_database_size(current_database()),
        'connections', (select count(*) from pg_stat_activity where datname is not null),
        'max_connections', current_setting('max_connections')::integer
      ) as database
  `.execute(db);
  return statusSchema.parse(rows[0]);
}

export const operationsRouter = router({
  status: adminRoute("GET", "/api/operations", "See the workers, the queue and the database", { token: ["read"] })
    .output(statusSchema)
    .query(({ ctx }) => readStatus(ctx.db)),

  lostKeys: memberRoute("GET", "/api/lost-keys", "List the keys that a restore left for you to enter", {
    token: ["read"],
  })
    .output(z.array(lostKeySchema))
    .query(async ({ ctx }) => {
      const { db, actor } = ctx;
      const theirs = [];
      for (const key of await listLostKeys(ctx))
        if (key.user_id ? await isOpenTo(db, actor, key.user_id) : actor.role === "admin") theirs.push(key);
      return theirs;
    }),
});

const JOB_STATES = ["running", "due", "later", "given_up"] as const;

const ENDS = ["completed", "failed", "cancelled"] as const;

type Sample = [labels: Record<string, string>, value: number];

type ProcessMetrics = () => Registry;

/** Plain routes, since load balancers and Prometheus fix their statuses and formats. */
export function registerMonitoringRoutes(api: FastifyInstance, services: Services, ofProcess: ProcessMetrics): void {
  const { db } = services;
  const ready = {
    public: true,
    summary: "Check that this process should get traffic. It answers 503 if not",
    reply: [{ status: 200, description: "It should", schema: z.object({ status: z.literal("ready") }) }],
  };
  api.get("/api/ready", { config: ready }, async (_request, reply) => {
    const message = (await withPatience(whyNotReady(db))) ?? (await writeFault(services));
    return message ? reply.status(503).send({ code: "not_ready", message, issues: [] }) : { status: "ready" };
  });

  const metrics = {
    summary: "Read metrics for Prometheus, as an admin",
    reply: [{ status: 200, description: "The metrics", type: "text/plain" }],
  };
  // It names no App, so a scraper can hold the narrowest token that there is.
  api.get("/api/metrics", { config: { ...metrics, token: ["read", "any"] } }, async (request, reply) => {
    if (requestActor(request).role !== "admin") throw new Refusal("forbidden", "Only an admin can do this.");
    const registry = Registry.merge([await workspaceMetrics(db), ofProcess()]);
    return reply.type(registry.contentType).send(await registry.metrics());
  });
}

/** Times every request to `api`. A route is named by its pattern, so no id or token becomes a label. */
export function measureProcess(api: FastifyInstance): ProcessMetrics {
  const registry = new Registry();
  const requests = new Histogram({
    name: "stagecraft_http_request_seconds",
    help: "How long this process took over API requests, with any time that they asked it to wait.",
    labelNames: ["method", "route", "status"],
    buckets: [0.005, 0.025, 0.1, 0.5, 2, 10],
    registers: [registry],
  });
  api.addHook("onResponse", async ({ method, routeOptions }, { statusCode, elapsedTime }) => {
    requests.observe({ method, route: routeOptions.url, status: statusCode }, elapsedTime / 1000);
  });

  let watchesNode = false;
  return () => {
    // Watching the event loop wakes it a hundred times a second, which a server that nobody scrapes is spared.
    if (!watchesNode) collectDefaultMetrics({ register: registry });
    watchesNode = true;
    return registry;
  };
}

/** Read from the database, so they cover workers too, which open no port. */
async function workspaceMetrics(db: Db): Promise<Registry> {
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

async function whyNotReady(db: Db): Promise<string | undefined> {
  try {
    await appliedMigrations(db);
    return undefined;
  } catch (error) {
    return error instanceof StartupError ? "A newer release has migrated the database." : NO_DATABASE;
  }
}
