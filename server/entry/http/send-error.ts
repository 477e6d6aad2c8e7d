import type { FastifyReply } from "fastify";
import { isRecord } from "../../../shared/json.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { Log } from "../../platform/config/index.ts";
import {
  INTERNAL_ERROR,
  RateLimited,
  Refusal,
  refusalBody,
  refusalFrom,
  refusalShape,
} from "../../platform/rpc/index.ts";

const DROPPED_BYTES = 2 * LIMITS.fileBytes;

/** Answers in the shape that the caller's protocol expects, and says nothing of a fault that is ours. */
export function sendError(reply: FastifyReply, error: unknown, log: Log): void {
  const { method, url, routeOptions } = reply.request;
  const refusal = refusalFrom(error) ?? fromFastify(error);
  reply.type("application/json");
  if (!reply.request.raw.complete) dropBody(reply);
  if (refusal) {
    reply
      .headers(refusalHeaders(refusal))
      .status(refusal.status)
      .send(url.startsWith("/trpc/") ? { error: refusalShape(refusal) } : refusalBody(refusal));
    return;
  }
  log.error({ err: error, method, route: routeOptions.url, run_id: /\brun_\w+/.exec(url)?.[0] }, "A request failed");
  reply.status(500).send({ code: "internal_error", message: INTERNAL_ERROR, issues: [] });
}

/**
 * A client that is cut off while it sends sees a broken pipe instead of our answer. So the answer goes out at once, and
 * the connection stays open while the rest of the body is read and dropped.
 */
function dropBody(reply: FastifyReply): void {
  const { raw } = reply.request;
  let size = 0;
  reply.header("connection", "keep-alive");
  raw.unpipe().on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size > DROPPED_BYTES) raw.socket.destroy();
  });
  raw.resume();
}

export function refusalHeaders(refusal: Refusal): Record<string, string | number> {
  if (refusal.code === "unauthorized") return { "www-authenticate": "Bearer" };
  if (refusal.code !== "rate_limited") return {};
  return { "retry-after": refusal instanceof RateLimited ? Math.max(1, Math.ceil(refusal.waitMs / 1000)) : 60 };
}

function fromFastify(error: unknown): Refusal | undefined {
  if (!isRecord(error) || typeof error.statusCode !== "number" || error.statusCode >= 500) return undefined;
  return new Refusal(error.statusCode === 413 ? "too_large" : "bad_request", String(error.message));
}
