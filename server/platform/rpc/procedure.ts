import { initTRPC } from "@trpc/server";
import type { FastifyRequest } from "fastify";
import type { z } from "zod";
import type { Actor, Context } from "./context.ts";
import { type ErrorShape, INTERNAL_ERROR, Refusal, refusalFrom, refusalShape } from "./refusal.ts";
import { type TokenRule, tokenRefusal } from "./token-rules.ts";

/** The REST face of a procedure. Its input gathers the body, the query string and the path's `:params`. */
export interface RestRoute {
  method: "GET" | "POST" | "PUT" | "DELETE";
  /** In full, like `/api/apps/:id`. */
  path: string;
  status?: number;
  summary?: string;
  /** The procedure returns a `Page`. */
  paged?: boolean;
  /** The input key that receives the whole body, untouched. */
  body?: string;
  /** Input keys by the header that fills them, like `{ "Idempotency-Key": "idempotency_key" }`. */
  headers?: Record<string, string>;
}

export interface ProcedureMeta {
  rest?: RestRoute;
  token?: TokenRule;
  /** Takes up to 100 MB of JSON instead of 6 MB, over both protocols. */
  largeBody?: boolean;
  /** Set by `publicProcedure`. */
  public?: boolean;
}

const t = initTRPC
  .context<Context>()
  .meta<ProcedureMeta>()
  .create({
    isDev: false,
    errorFormatter({ shape, error }): ErrorShape {
      const found = refusalFrom(error);
      if (found) return refusalShape(found);
      const message = error.code === "INTERNAL_SERVER_ERROR" ? INTERNAL_ERROR : shape.message;
      return { ...shape, message, data: { ...shape.data, refusal: null } };
    },
  });

export const router = t.router;

/** A token that does not reach it counts as none. */
export const publicProcedure = t.procedure.meta({ public: true }).use(async ({ ctx, meta, getRawInput, next }) => {
  const refusal = ctx.actor && (await tokenRefusal(ctx.db, ctx.actor, meta?.token, await readable(getRawInput)));
  return next({ ctx: { actor: refusal ? null : ctx.actor } });
});

export const memberProcedure = t.procedure.use(async ({ ctx, meta, getRawInput, next }) => {
  if (!ctx.actor) throw notSignedIn();
  const refusal = await tokenRefusal(ctx.db, ctx.actor, meta?.token, await readable(getRawInput));
  if (refusal) throw refusal;
  return next({ ctx: { actor: ctx.actor } });
});

const adminProcedure = memberProcedure.use(({ ctx, next }) => {
  if (ctx.actor.role !== "admin") throw new Refusal("forbidden", "Only an admin can do this.");
  return next();
});

export const publicRoute = routeOn(publicProcedure);
export const memberRoute = routeOn(memberProcedure);
export const adminRoute = routeOn(adminProcedure);

type RouteOptions = Pick<ProcedureMeta, "token" | "largeBody"> & Omit<RestRoute, "method" | "path" | "summary">;

/** Starts a procedure that REST serves too. */
export function routeOn<Builder>(procedure: { meta(meta: ProcedureMeta): Builder }) {
  return (method: RestRoute["method"], path: string, summary: string, options: RouteOptions = {}): Builder => {
    const { token, largeBody, ...rest } = options;
    return procedure.meta({ token, largeBody, rest: { method, path, summary, ...rest } });
  };
}

/** An input that cannot be read is for the procedure's own schema to refuse, if it takes one. */
function readable(getRawInput: () => Promise<unknown>): Promise<unknown> {
  return getRawInput().catch(() => undefined);
}

export function notSignedIn(): Refusal {
  return new Refusal(
    "unauthorized",
    "Sign in, or send “Authorization: Bearer TOKEN” with an API token that is neither expired nor revoked.",
  );
}

declare module "fastify" {
  interface FastifyRequest {
    actor: Actor | null;
  }
  interface FastifyContextConfig {
    /** Without this, a route turns the anonymous away before it reads their body. */
    public?: boolean;
    /** Its body may be a form, even from another site's page. */
    takesForms?: boolean;
    /** It counts its own callers, in place of STAGECRAFT_RATE_LIMIT. */
    limitsItself?: boolean;
    /** Its subject is a `:param` of the path. */
    token?: TokenRule;
    /** The route's line in the OpenAPI document. */
    summary?: string;
    /** The multipart field that it takes a file in, also for that document. */
    upload?: string;
    /** For that document too. The route reads its own query, headers and body. */
    query?: z.ZodObject;
    headers?: z.ZodObject;
    body?: z.ZodType;
    /** Its successful answers. */
    reply?: { status: number; description: string; type?: string; schema?: z.ZodType }[];
  }
}

/** Who is calling a plain route. */
export function requestActor(request: FastifyRequest): Actor {
  if (!request.actor) throw notSignedIn();
  return request.actor;
}
