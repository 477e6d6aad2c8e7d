import fastifyStatic from "@fastify/static";
import type { FastifyInstance } from "fastify";
import { distPath } from "../../platform/config/index.ts";
import { Refusal } from "../../platform/rpc/index.ts";

const NOT_A_PAGE = /^\/(api|trpc|mcp|assets|\.well-known)(\/|$)/;
const METHODS = ["GET", "POST", "PUT", "DELETE"] as const;

/** Serves the built web app, which holds no one's data. Any other address is one of its pages. */
export async function serveWebApp(fastify: FastifyInstance): Promise<void> {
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
