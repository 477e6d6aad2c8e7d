import fastifyStatic from "@fastify/static";
import Fastify, { type FastifyInstance } from "fastify";
import type { Server } from "socket.io";
import { z } from "zod";
import { isRecord } from "../../../shared/json.ts";
import { measureProcess, registerMonitoringRoutes } from "../../features/operations/index.ts";
import { distPath, type Settings, StartupError } from "../../platform/config/index.ts";
import { type CreateContext, type Feature, Refusal, type Services } from "../../platform/rpc/index.ts";
import { registerMcpRoute } from "../mcp/index.ts";
import { createContext } from "./create-context.ts";
import { foreignRefusal, guardApi, guardPlainRoutes, SECURITY_HEADERS } from "./guard.ts";
import { headersToCheck, readJsonBodies } from "./read-body.ts";
import { type PlainRoute, registerDocumentRoutes } from "./rest/openapi.ts";
import { Components, listOperations } from "./rest/operations.ts";
import { registerRestRoutes } from "./rest/rest-routes.ts";
import { sendError } from "./send-error.ts";
import { createSockets } from "./sockets.ts";
import { registerTrpcRoute } from "./trpc-route.ts";

export interface HttpServer {
  port: number;
  io: Server;
  close(): Promise<void>;
}

/** How long a stopping server lets requests finish before it cuts their connections. */
const GRACE_MS = 2000;

export async function startHttpServer(services: Services): Promise<HttpServer> {
  const exchanges = new Set<AbortController>();
  const fastify = await createFastify(services, (reply) => createContext(services, reply, exchanges));
  const io = createSockets(fastify.server, services);
  for (const feature of services.features) feature.sockets?.(io, services);
  await fastify.ready();
  return {
    port: await listen(fastify, services.settings),
    io,
    async close(): Promise<void> {
      for (const exchange of exchanges) exchange.abort();
      const cut = setTimeout(() => fastify.server.closeAllConnections(), GRACE_MS);
      // Closing transports, not sockets, is what makes clients reconnect.
      io.engine.close();
      await fastify.close();
      clearTimeout(cut);
    },
  };
}

async function createFastify(services: Services, contextFor: CreateContext): Promise<FastifyInstance> {
  const { log, settings } = services;
  const fastify = Fastify({
    trustProxy: settings.trustedProxies ?? false,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 1000 },
    frameworkErrors: (error, _request, reply) => sendError(reply, error, log),
  });
  fastify.setErrorHandler((error, _request, reply) => sendError(reply, error, log));
  fastify.addHook("onRequest", async (request, reply) => {
    reply.headers(SECURITY_HEADERS);
    const refusal = foreignRefusal(headersToCheck(request), settings);
    if (refusal) throw refusal;
  });
  await serveWebApp(fastify);
  await fastify.register((api) => registerApi(api, services, contextFor));
  return fastify;
}

async function registerApi(api: FastifyInstance, services: Services, contextFor: CreateContext): Promise<void> {
  const operations = listOperations(new Components());
  const plainRoutes: PlainRoute[] = [];
  const processMetrics = measureProcess(api);
  await guardApi(api, services);
  await api.register(async (scope) => registerTrpcRoute(scope, contextFor, services.log));
  await api.register(async (scope) => registerRestRoutes(scope, operations, contextFor));
  await api.register(async (scope) => {
    guardPlainRoutes(scope, services);
    readJsonBodies(scope);
    const own: Feature[] = [
      { topic: "MCP", routes: (routes) => registerMcpRoute(routes, contextFor) },
      { otherTopics: { Apps: /app\.schema/ }, routes: (routes) => registerDocumentRoutes(routes, plainRoutes) },
      { routes: (routes) => registerMonitoringRoutes(routes, services, processMetrics) },
    ];
    for (const feature of [...services.features, ...own]) {
      await scope.register(async (routes) => {
        routes.addHook("onRoute", (route) => void (route.method !== "HEAD" && plainRoutes.push({ route, feature })));
        await feature.routes?.(routes, services, contextFor);
      });
    }
  });
}

async function listen(fastify: FastifyInstance, { host, port }: Settings): Promise<number> {
  try {
    await fastify.listen({ host, port });
    return z.object({ port: z.number() }).parse(fastify.server.address()).port;
  } catch (error) {
    await fastify.close();
    const code = isRecord(error) ? error.code : undefined;
    if (code === "EADDRINUSE")
      throw new StartupError(`Port ${port} is already in use. Stop what is using it, or set PORT to another.`);
    if (code === "EACCES")
      throw new StartupError(`This user may not listen on port ${port}. Set PORT to 1024 or above.`);
    throw new StartupError(`Cannot listen on ${host}:${port}. Check HOST and PORT. ${error}`);
  }
}

const NOT_A_PAGE = /^\/(api|trpc|mcp|assets|\.well-known)(\/|$)/;
const METHODS = ["GET", "POST", "PUT", "DELETE"] as const;

/** Serves the built web app, which holds no one's data. Any other address is one of its pages. */
async function serveWebApp(fastify: FastifyInstance): Promise<void> {
  await fastify.register(fastifyStatic, { root: distPath("web") });
  await fastify.register(fastifyStatic, {
    root: distPath("web/assets"),
    prefix: "/assets",
    preCompressed: true,
    immutable: true,
    maxAge: "1y",
    decorateReply: false,
  });
  fastify.setNotFoundHandler((request, reply) => {
    const [path = ""] = request.url.split("?");
    if (["GET", "HEAD"].includes(request.method) && !NOT_A_PAGE.test(path)) return reply.sendFile("index.html");
    const allowed = METHODS.filter((method) => hasRoute(fastify, method, path)).join(", ");
    if (allowed) {
      reply.header("allow", allowed);
      throw new Refusal("method_not_allowed", `There is no ${request.method} ${path}. It takes ${allowed}.`);
    }
    throw new Refusal("not_found", `There is no ${request.method} ${path}. /reference lists the routes.`);
  });
}

/** The wildcard that serves the web app's files does not count. */
function hasRoute(fastify: FastifyInstance, method: (typeof METHODS)[number], url: string): boolean {
  const found = fastify.findRoute({ method, url });
  return found !== null && !("*" in found.params);
}
