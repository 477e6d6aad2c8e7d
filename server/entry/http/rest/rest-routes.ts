import { callTRPCProcedure } from "@trpc/server";
import type { FastifyInstance, FastifyReply, RouteOptions } from "fastify";
import { z } from "zod";
import { stringifyJson } from "../../../../shared/json.ts";
import type { Context } from "../../../platform/rpc/index.ts";
import type { CreateContext } from "../create-context.ts";
import { appRouter } from "../features.ts";
import { readBodiesAsJson } from "../read-body.ts";
import { leaveBodiesUnread } from "./form-bodies.ts";
import { gatherInput } from "./gather-input.ts";
import type { Operation } from "./operations.ts";

declare module "fastify" {
  interface FastifyContextConfig {
    largeBody?: boolean;
  }
}

const pageSchema = z.object({ items: z.array(z.unknown()), next_cursor: z.string().nullable() });

export function registerRestRoutes(scope: FastifyInstance, operations: Operation[], contextFor: CreateContext): void {
  readBodiesAsJson(scope, (request) => request.routeOptions.config.largeBody === true);
  for (const operation of operations) {
    const { method, path: url, takesForms } = operation.rest;
    const route: RouteOptions = {
      method,
      url,
      config: { public: operation.meta.public, largeBody: operation.meta.largeBody, takesForms },
      handler: (_request, reply) => answer(operation, contextFor(reply), reply),
    };
    if (takesForms) scope.register(async (own) => void leaveBodiesUnread(own).route(route));
    else scope.route(route);
  }
}

async function answer(operation: Operation, ctx: Context, reply: FastifyReply): Promise<string> {
  const input = gatherInput(operation, reply.request);
  const output = await callTRPCProcedure({
    router: appRouter,
    path: operation.name,
    type: operation.type,
    ctx,
    getRawInput: async () => input,
    signal: ctx.http.signal,
    batchIndex: 0,
  });
  reply.status(operation.rest.status ?? 200).type("application/json");
  if (!operation.rest.paged) return stringifyJson(output ?? {});
  const { items, next_cursor } = pageSchema.parse(output);
  if (next_cursor !== null) {
    const next = new URL(reply.request.url, ctx.http.origin);
    next.searchParams.set("cursor", next_cursor);
    reply.header("link", `<${next}>; rel="next"`);
  }
  return stringifyJson(items);
}
