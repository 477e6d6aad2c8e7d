import type { FastifyContextConfig, FastifyInstance, FastifyReply } from "fastify";
import { z } from "zod";
import { type Context, Refusal, requestActor } from "../../platform/rpc/index.ts";

/** Room for a file that a client sends inside its call. */
const BODY_BYTES = 16 * 1024 * 1024;

const querySchema = z.object({
  // Clients commonly give up on a call after a minute.
  wait: z.coerce.number().min(0).max(3600).default(50).describe("Seconds that a tool waits for its run"),
});

const messageSchema = z.looseObject({ jsonrpc: z.literal("2.0") });

const CONFIG: FastifyContextConfig = {
  // Each tool is held to the rule of the operation that it stands for.
  token: ["read", "any"],
  summary: "Use your Apps as MCP tools, over Streamable HTTP",
  query: querySchema,
  body: messageSchema,
  reply: [
    { status: 200, type: "text/event-stream", description: "Progress, then the answer, as JSON-RPC messages" },
    { status: 202, description: "A notification was taken" },
  ],
};

/** It keeps no session, so any process can answer any request. */
export function registerMcpRoute(fastify: FastifyInstance, contextFor: (reply: FastifyReply) => Context): void {
  fastify.post("/mcp", { config: CONFIG, bodyLimit: BODY_BYTES }, async (request, reply) => {
    const query = querySchema.safeParse(request.query);
    if (!query.success) throw new Refusal("bad_request", "`wait` must be a number of seconds from 0 to 3600.");
    const ctx = { ...contextFor(reply), actor: requestActor(request) };
    const { answerMcp } = await import("./answer-mcp.ts");
    const { answer, close } = await answerMcp(ctx, query.data.wait, request.body);
    if (reply.raw.closed) close();
    else reply.raw.once("close", close);
    return reply.send(answer);
  });
}
