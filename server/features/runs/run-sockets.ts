import { sql } from "kysely";
import type { DefaultEventsMap, Namespace } from "socket.io";
import { z } from "zod";
import type { ListServerEvents, RunClientEvents, RunServerEvents } from "../../../shared/run/events.ts";
import { gatesView, RUN_CHANNELS, runFollower, runsView } from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type Actor, Refusal, type Services } from "../../platform/rpc/index.ts";
import { appsView, editorsView, LIVE_CHANNEL, peopleBehind } from "../apps/index.ts";
import { NOTICES_CHANNEL } from "../notices/index.ts";
import { requireOwnRun, whileOpen } from "./run-access.ts";
import { INDEXED_CHANNEL } from "./search/index-runs.ts";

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
      let stopChecking: (() => void) | undefined;
      try {
        const { actor } = socket.data;
        stopChecking = whileOpen(services, actor, await requireOwnRun(services.db, actor, run_id), () => {
          watch.abort();
          // The client reconnects, and is then refused.
          socket.conn.close();
        });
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
        stopChecking?.();
        if (watches.get(run_id) === watch) watches.delete(run_id);
      }
    });
    socket.on("unwatch", (request) => unwatch(unwatchSchema.safeParse(request).data?.run_id ?? ""));
    socket.on("disconnect", () => [...watches.keys()].forEach(unwatch));
  });
}

type ListNamespace = Namespace<DefaultEventsMap, ListServerEvents, DefaultEventsMap, { actor: Actor }>;

/** Carries the id of someone whom a gate has come to or left. */
export const INBOX_CHANNEL = "inbox";

/** However many runs change, a process asks who is concerned only this often. */
const GATHER_MS = 250;

/**
 * Tells each person that a list of theirs is out of date. The news carries no data and its audience is worked out each
 * time, so there is no room to leave when rights change. With no notification, or nobody connected, nothing runs.
 */
export function serveListSockets(namespace: ListNamespace, { db, pubsub, log }: Services): void {
  namespace.on("connection", (socket) => void socket.join(socket.data.actor.id));

  function relay(channel: string, event: keyof ListServerEvents, audience: Audience): void {
    const changed = new Set<string>();
    const tellAll = (): void => void namespace.emit(event);

    async function tell(): Promise<void> {
      const runIds = [...changed];
      changed.clear();
      if (namespace.sockets.size === 0) return;
      try {
        const people = new Set<string>();
        for (const id of await audience(db, runIds))
          for (const person of await peopleBehind(db, id)) people.add(person);
        for (const userId of people) namespace.to(userId).emit(event);
      } catch (error) {
        log.warn({ err: error }, "Could not work out whose lists have changed");
        tellAll();
      }
    }

    function hear(runId: string): void {
      if (namespace.sockets.size === 0) return;
      if (changed.size === 0) setTimeout(tell, GATHER_MS).unref();
      changed.add(runId);
    }
    pubsub.subscribe(channel, hear, tellAll);
  }

  relay(RUN_CHANNELS.listed, "runs_changed", listersOf);
  relay(RUN_CHANNELS.gates, "gates_changed", answerersOf);
  relay(INBOX_CHANNEL, "gates_changed", async (_db, userIds) => userIds);
  relay(INDEXED_CHANNEL, "runs_changed", async (_db, userIds) => userIds);
  relay(NOTICES_CHANNEL, "notices_changed", async (_db, userIds) => userIds);
  // Rare, and it does not say of which App, so everyone may hear it.
  const tellOfLive = (): void => void namespace.emit("live_changed");
  pubsub.subscribe(LIVE_CHANNEL, tellOfLive, tellOfLive);
}

type Audience = (db: Db, runIds: string[]) => Promise<string[]>;

/** A child's gate makes its root wait, so the root counts too. */
async function listersOf(db: Db, runIds: string[]): Promise<string[]> {
  const { rows } = await sql<{ id: string }>`
    with changed as (
      select runner_id, app_id, is_test from ${runsView}
      where id in (select unnest(array[id, root_run_id]) from ${runsView} where id = any(${runIds}))
    )
    select runner_id as id from changed
    union select owner_id from ${appsView} join changed on app_id = apps.id and not is_test
    union select user_id from ${editorsView} join changed using (app_id) where not is_test
  `.execute(db);
  return rows.map(({ id }) => id);
}

async function answerersOf(db: Db, runIds: string[]): Promise<string[]> {
  const { rows } = await sql<{ id: string }>`
    select unnest(reviewer_ids) as id from ${gatesView} where run_id = any(${runIds})
    union select runner_id from ${runsView} where id = any(${runIds})
  `.execute(db);
  return rows.map(({ id }) => id);
}
