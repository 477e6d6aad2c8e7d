import type { FastifyRequest } from "fastify";
import type { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import type { Actor } from "./context.ts";
import { notSignedIn } from "./procedure.ts";
import type { TokenRule } from "./token-rules.ts";

declare module "fastify" {
  interface FastifyRequest {
    actor: Actor | null;
  }
  interface FastifyContextConfig {
    /** Without this, a route turns the anonymous away before it reads their body. */
    public?: boolean;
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

/** The limit of a request's body, its files aside: the largest definition, and room for what comes with it. */
export const BODY_BYTES = LIMITS.definitionBytes + 1024 * 1024;
/** The body of a request to a route with `takesForms`. Its procedure reads it, once it knows the caller. */
export abstract class UnreadBody {
  /** Its Content-Type, or nothing. */
  abstract readonly type: string;
  /** Refuses a body of more than `limit` bytes. */
  abstract readonly chunks: (limit: number) => AsyncIterable<Buffer>;
  /** Under the limits of every other JSON body. */
  abstract parseJson(text: string): Promise<unknown>;
}
