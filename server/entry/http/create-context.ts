import { fromNodeHeaders } from "better-auth/node";
import type { FastifyReply } from "fastify";
import type { SkillDescription } from "../../../shared/app/capabilities.ts";
import { requestOrigin } from "../../platform/config/index.ts";
import type { Context, Services } from "../../platform/rpc/index.ts";

/** Made once, since every reply ends in an abort, and the usual reason collects a stack. */
const CLOSED = new DOMException("This operation was aborted", "AbortError");

/** `open` holds a controller for each exchange under way, so that a stopping server can tell them all. */
export function createContext(services: Services, reply: FastifyReply, open: Set<AbortController>): Context {
  const { actor, headers, host } = reply.request;
  const exchange = new AbortController();
  open.add(exchange);
  reply.raw.once("close", () => {
    open.delete(exchange);
    exchange.abort(CLOSED);
  });
  return {
    ...services,
    actor,
    capabilities: {
      script_langs: services.capabilities.script_langs,
      get skills(): SkillDescription[] {
        return services.skills.describe(actor?.id ?? null);
      },
    },
    http: {
      origin: requestOrigin(services.settings, host),
      address: reply.request.ip,
      headers: fromNodeHeaders(headers),
      setCookies: (cookies) => void reply.header("set-cookie", cookies),
      signal: exchange.signal,
    },
  };
}
