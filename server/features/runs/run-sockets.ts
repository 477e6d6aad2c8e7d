import type { DefaultEventsMap, Namespace } from "socket.io";
import { z } from "zod";
import type { RunClientEvents, RunServerEvents } from "../../../shared/run/events.ts";
import { runFollower } from "../../kernel/index.ts";
import { type Actor, Refusal, type Services } from "../../platform/rpc/index.ts";
import { requireOwnRun } from "./run-access.ts";

type RunNamespace = Namespace<RunClientEvents, RunServerEvents, DefaultEventsMap, { actor: Actor }>;

const unwatchSchema = z.object({ run_id: z.string().regex(/^\w+$/) });
const watchSchema = unwatchSchema.extend({ after: z.int32().min(0) });

export function serveRunSockets(namespace: RunNamespace, services: Services): void {
  const followRun = runFollower(services);
  namespace.on("connection", (socket) => {
    const watches = new Map<string, AbortController>();
    function unwatch(runId: string): void {
      watches.get(runId)?.abort();
      watches.delete(runId);
    }

    socket.on("watch", async (request, reply) => {
      const parsed = watchSchema.safeParse(request);
      if (typeof reply !== "function") return;
      if (!parsed.success) return reply({ ok: false });
      const { run_id, after } = parsed.data;
      const watch = new AbortController();
      unwatch(run_id);
      watches.set(run_id, watch);
      try {
        await requireOwnRun(services.db, socket.data.actor, run_id);
        reply({ ok: true });
        for await (const events of followRun(run_id, after, watch.signal)) {
          if (!watch.signal.aborted) socket.emit("events", { run_id, events });
        }
      } catch (error) {
        if (error instanceof Refusal) return reply({ ok: false });
        services.log.warn({ err: error, run_id }, "A run could not be followed");
        // The client reconnects, and goes on from its last number.
        socket.conn.close();
      } finally {
        if (watches.get(run_id) === watch) watches.delete(run_id);
      }
    });
    socket.on("unwatch", (request) => unwatch(unwatchSchema.safeParse(request).data?.run_id ?? ""));
    socket.on("disconnect", () => [...watches.keys()].forEach(unwatch));
  });
}
