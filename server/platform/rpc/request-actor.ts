import type { FastifyRequest } from "fastify";
import type { z } from "zod";
import type { Actor } from "./actor.ts";
import { notSignedIn } from "./procedure.ts";

declare module "fastify" {
  interface FastifyRequest {
    actor: Actor | null;
  }
  interface FastifyContextConfig {
    /** Without this, a route turns the anonymous away before it reads their body. */
    public?: boolean;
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
