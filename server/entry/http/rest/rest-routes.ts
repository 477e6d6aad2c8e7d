import { callTRPCProcedure } from "@trpc/server";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { isRecord, stringifyJson } from "../../../../shared/json.ts";
import { type Context, type CreateContext, Refusal } from "../../../platform/rpc/index.ts";
import { appRouter } from "../features.ts";
import { readBodiesAsJson } from "../read-body.ts";
import type { JsonSchema, Operation } from "./operations.ts";

declare module "fastify" {
  interface FastifyContextConfig {
    largeBody?: boolean;
  }
}

const pageSchema = z.object({ items: z.array(z.unknown()), next_cursor: z.string().nullable() });

export function registerRestRoutes(scope: FastifyInstance, operations: Operation[], contextFor: CreateContext): void {
  readBodiesAsJson(scope, (request) => request.routeOptions.config.largeBody === true);
  for (const operation of operations) {
    const { method, path: url } = operation.rest;
    scope.route({
      method,
      url,
      config: { public: operation.meta.public, largeBody: operation.meta.largeBody },
      handler: (_request, reply) => answer(operation, contextFor(reply), reply),
    });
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

/** A procedure's input, from all the parts of a request. The path has the last word, so a body cannot redirect a call. */
function gatherInput(operation: Operation, request: FastifyRequest): Record<string, unknown> {
  const headers = Object.entries(operation.rest.headers ?? {}).flatMap(([header, key]) => {
    const value = request.headers[header.toLowerCase()];
    return value ? [[key, value]] : [];
  });
  return {
    ...fromText(operation, request.query),
    ...fromBody(operation, request.body),
    ...fromText(operation, Object.fromEntries(headers)),
    ...fromText(operation, request.params),
  };
}

function fromBody({ rest }: Operation, body: unknown = {}): Record<string, unknown> {
  if (rest.body) return { [rest.body]: body };
  if (!isRecord(body)) throw new Refusal("bad_request", "The request's body must be a JSON object.");
  return body;
}

function fromText({ properties }: Operation, values: unknown): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(values ?? {}).flatMap(([key, value]) => {
      const schema = properties.get(key);
      return schema && value !== "" ? [[key, coerce(value, schema)]] : [];
    }),
  );
}

/** Text that does not read as the schema's type stays text, so that the schema's own message names it. */
function coerce(value: unknown, schema: JsonSchema): unknown {
  const choices = schema.anyOf ?? [schema];
  const types = choices.flatMap((choice) => choice.type ?? []);
  const items = choices.find((choice) => choice.type === "array")?.items;
  if (isRecord(items))
    return [value]
      .flat()
      .flatMap((text) => String(text).split(","))
      .map((item) => coerce(item, items));
  if (typeof value !== "string") return value;
  if ((types.includes("number") || types.includes("integer")) && /^-?\d+(\.\d+)?$/.test(value)) return Number(value);
  if (types.includes("boolean") && /^(true|false|1|0)$/.test(value)) return value === "true" || value === "1";
  return value;
}
