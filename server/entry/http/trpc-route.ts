import { callTRPCProcedure, getErrorShape, getTRPCErrorFromUnknown, TRPCError } from "@trpc/server";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { z } from "zod";
import { isRecord, parseJsonText, stringifyJson } from "../../../shared/json.ts";
import type { Log } from "../../platform/config/index.ts";
import { actOnce, type Context, type CreateContext, refusalFrom } from "../../platform/rpc/index.ts";
import { appRouter, listProcedures, type ProcedureInfo } from "./features.ts";
import { readBodiesAsJson } from "./read-body.ts";
import { refusalHeaders } from "./send-error.ts";

const paramsSchema = z.object({ "*": z.string() });
const querySchema = z.object({ input: z.string().optional().catch(undefined), batch: z.unknown().optional() });

/**
 * tRPC's HTTP protocol, for one call a request. Its own adapter would parse a body in one step, and round long numbers.
 * The route is public because each procedure checks its own caller. Queries may be sent by POST too.
 */
export function registerTrpcRoute(scope: FastifyInstance, contextFor: CreateContext, log: Log): void {
  const procedures = new Map(listProcedures().map((procedure) => [procedure.name, procedure]));
  readBodiesAsJson(scope, (request) => procedures.get(procedureOf(request))?.meta.largeBody === true);

  scope.route({
    method: ["GET", "POST"],
    url: "/trpc/*",
    config: { public: true },
    async handler(request, reply) {
      const path = procedureOf(request);
      const procedure = procedures.get(path);
      const type = procedure?.type;
      const ctx = contextFor(reply);
      reply.type("application/json");
      try {
        const input = inputOf(request);
        if (!procedure) throw new TRPCError({ code: "NOT_FOUND", message: `There is no procedure ${path}.` });
        if (type !== "query" && request.method !== "POST")
          throw new TRPCError({ code: "METHOD_NOT_SUPPORTED", message: "A mutation must be sent by POST." });
        return await answer(procedure, ctx, input);
      } catch (cause) {
        const error = getTRPCErrorFromUnknown(cause);
        const refusal = refusalFrom(error);
        if (refusal) reply.headers(refusalHeaders(refusal));
        else if (error.code === "INTERNAL_SERVER_ERROR")
          log.error({ err: error.cause ?? error, procedure: path }, "A procedure failed");
        const config = appRouter._def._config;
        const shape = getErrorShape({ config, error, type: type ?? "unknown", path, input: undefined, ctx });
        reply.status(shape.data.httpStatus);
        return stringifyJson({ error: shape });
      }
    },
  });
}

function answer(procedure: ProcedureInfo, ctx: Context, input: unknown): Promise<string> {
  const key = ctx.http.headers.get("Idempotency-Key");
  if (!key || procedure.type === "query") return call(procedure, ctx, input);
  // A procedure that takes a key itself commits it with its work, which holds through a crash too.
  const ownKey = procedure.meta.rest?.headers?.["Idempotency-Key"];
  if (ownKey && isRecord(input)) return call(procedure, ctx, { [ownKey]: key, ...input });
  return actOnce(ctx, key, [procedure.name, input], (within) => call(procedure, within, input));
}

async function call({ name: path, type }: ProcedureInfo, ctx: Context, input: unknown): Promise<string> {
  const options = { router: appRouter, path, type, ctx, signal: ctx.http.signal, batchIndex: 0 };
  return stringifyJson({ result: { data: await callTRPCProcedure({ ...options, getRawInput: async () => input }) } });
}

function procedureOf(request: FastifyRequest): string {
  return paramsSchema.parse(request.params)["*"];
}

function inputOf({ method, headers, query, body }: FastifyRequest): unknown {
  const { input, batch } = querySchema.parse(query);
  // The rate limit counts requests, so each holds one call.
  if (batch) throw new TRPCError({ code: "BAD_REQUEST", message: "Send each call in a request of its own." });
  if (method === "POST") {
    // Another site's page cannot send this type without asking first.
    if (/^application\/json\s*(;|$)/i.test(headers["content-type"] ?? "")) return body;
    throw new TRPCError({ code: "UNSUPPORTED_MEDIA_TYPE", message: "Send the input as application/json." });
  }
  try {
    return input ? parseJsonText(input) : undefined;
  } catch {
    throw new TRPCError({ code: "BAD_REQUEST", message: "The input is not valid JSON." });
  }
}
