import { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { FastifyContextConfig, FastifyInstance } from "fastify";
import { z } from "zod";
import { stringifyJson } from "../../../shared/json.ts";
import type { RunEvent } from "../../../shared/run/events.ts";
import { lastSeqOf, runFollower } from "../../kernel/index.ts";
import { DOWNLOAD_CONFIG, sendPage } from "../../platform/content/index.ts";
import { requestActor, type Services } from "../../platform/rpc/index.ts";
import { whileSignedIn } from "../accounts/index.ts";
import { sendArtifact } from "./artifacts.ts";
import { aboutRun, READ_ARTIFACT, requireArtifact, requireOwnRun, whileOpen } from "./run-access.ts";

/** Proxies close a connection that has been silent for about a minute. */
const KEEP_ALIVE_MS = 20_000;

const lastEventIdSchema = z.coerce.number().pipe(z.int32().min(0)).catch(0);

const PAGE_CONFIG: FastifyContextConfig = {
  summary: "See one page of a PDF, counted from 1",
  reply: [{ status: 200, type: "image/jpeg", description: "The page. `X-Page-Count` says how many there are" }],
};

const STREAM_CONFIG: FastifyContextConfig = {
  summary: "Replay and follow a run, as server-sent events",
  headers: z.object({ "Last-Event-ID": z.string().optional().describe("Goes on after this event") }),
  reply: [
    {
      status: 200,
      type: "text/event-stream",
      description:
        "The events `status`, `stage_log`, `human_gate`, `artifact`, `trace` and `done`, after which it closes. Each one's data is JSON with its `type`, `seq` and `at`",
    },
    { status: 204, description: "The run has ended, and there is nothing after `Last-Event-ID`" },
  ],
};

export function registerRunRoutes(fastify: FastifyInstance, services: Services): void {
  const { db } = services;
  const followRun = runFollower(services);

  fastify.get<{ Params: { id: string }; Querystring: { format?: string } }>(
    "/api/artifacts/:id/download",
    { config: { ...DOWNLOAD_CONFIG, token: READ_ARTIFACT, summary: "Download an artifact" } },
    async (request, reply) =>
      sendArtifact(
        reply,
        db,
        await requireArtifact(db, requestActor(request), request.params.id),
        request.query.format,
      ),
  );

  fastify.get<{ Params: { id: string; page: string } }>(
    "/api/artifacts/:id/pages/:page",
    { config: { ...PAGE_CONFIG, token: READ_ARTIFACT } },
    async (request, reply) =>
      sendPage(
        reply,
        db,
        await requireArtifact(db, requestActor(request), request.params.id),
        Number(request.params.page),
      ),
  );

  fastify.get<{ Params: { id: string } }>(
    "/api/app-executions/:id/stream",
    { config: { ...STREAM_CONFIG, token: ["read", aboutRun("id")] } },
    async (request, reply) => {
      const actor = requestActor(request);
      const run = await requireOwnRun(db, actor, request.params.id);
      const after = lastEventIdSchema.parse(request.headers["last-event-id"]);
      // 204 is how an EventSource is told to stop reconnecting.
      if (run.ended_at && after >= (await lastSeqOf(db, run.id))) return reply.code(204).send();

      const stream = new PassThrough();
      const closed = new AbortController();
      const keepAlive = setInterval(() => stream.writable && stream.write(":\n\n"), KEEP_ALIVE_MS);
      const stopWatching = whileSignedIn(services, actor, request.headers, () => stream.destroy());
      const stopChecking = whileOpen(services, actor, run, () => stream.destroy());
      stream.once("close", () => {
        stopChecking();
        stopWatching();
        clearInterval(keepAlive);
        closed.abort();
      });
      stream.write(":\n\n");
      // A failure cuts the response short, and the client goes on from its last id.
      pipeline(followRun(run.id, after, closed.signal), toServerSentEvents, stream).catch(() => undefined);
      return reply
        .headers({
          "content-type": "text/event-stream; charset=utf-8",
          "cache-control": "no-store",
          "x-accel-buffering": "no",
        })
        .send(stream);
    },
  );
}

async function* toServerSentEvents(batches: AsyncIterable<RunEvent[]>): AsyncGenerator<string> {
  for await (const events of batches) {
    yield events.map((event) => `id: ${event.seq}\nevent: ${event.type}\ndata: ${stringifyJson(event)}\n\n`).join("");
    if (events.at(-1)?.type === "done") return;
  }
}
