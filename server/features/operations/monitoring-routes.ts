import type { FastifyInstance } from "fastify";
import { Registry } from "prom-client";
import { z } from "zod";
import { StartupError } from "../../platform/config/index.ts";
import { appliedMigrations, type Db } from "../../platform/db/index.ts";
import { type Services, Refusal, requestActor } from "../../platform/rpc/index.ts";
import { NO_DATABASE, withPatience, writeFault } from "./health.ts";
import type { ProcessMetrics } from "./process-metrics.ts";
import { workspaceMetrics } from "./workspace-metrics.ts";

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

async function whyNotReady(db: Db): Promise<string | undefined> {
  try {
    await appliedMigrations(db);
    return undefined;
  } catch (error) {
    return error instanceof StartupError ? "A newer release has migrated the database." : NO_DATABASE;
  }
}
