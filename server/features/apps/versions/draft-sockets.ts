import type { DefaultEventsMap, Namespace, Socket } from "socket.io";
import { z } from "zod";
import {
  type DraftClientEvents,
  type DraftServerEvents,
  PRESENCE_BEAT_MS,
  peerNewsSchema,
  presenceSchema,
} from "../../../../shared/change/draft-protocol.ts";
import { newId } from "../../../platform/db/index.ts";
import { publish } from "../../../platform/pubsub/pubsub.ts";
import { type Actor, Refusal, type Services } from "../../../platform/rpc/index.ts";
import { RIGHTS_CHANNEL, requireApp } from "../access.ts";
import { type Announcer, ARRIVALS_CHANNEL, createAnnouncer, PRESENCE_CHANNEL } from "./draft-presence.ts";
import { REVISIONS_CHANNEL, revisionRingSchema, revisionsAfter } from "./draft-revisions.ts";

interface SocketData {
  actor: Actor;
  /** The draft that the socket is in. */
  seat?: { appId: string; announcer: Announcer; beat: NodeJS.Timeout };
}
type DraftSocket = Socket<DraftClientEvents, DraftServerEvents, DefaultEventsMap, SocketData>;
type DraftNamespace = Namespace<DraftClientEvents, DraftServerEvents, DefaultEventsMap, SocketData>;

/** Only news travels here: edits come in by `drafts.patch`. */
export function serveDraftSockets(namespace: DraftNamespace, services: Services): void {
  const { db, pubsub } = services;
  const editorsOf = (appId: string): DraftSocket[] =>
    [...namespace.sockets.values()].filter(({ data }) => data.seat?.appId === appId);

  async function broadcast({ app_id, after }: z.output<typeof revisionRingSchema>): Promise<void> {
    const editors = editorsOf(app_id);
    if (editors.length === 0) return;
    const revisions = await revisionsAfter(db, app_id, after);
    for (const socket of editors) {
      if (await keepsSeat(socket, services))
        for (const revision of revisions) socket.emit("revision", app_id, revision);
    }
  }

  pubsub.subscribe(
    REVISIONS_CHANNEL,
    (payload) => report(broadcast(revisionRingSchema.parse(JSON.parse(payload))), services),
    () => {
      for (const socket of namespace.sockets.values())
        if (socket.data.seat) socket.emit("stale", socket.data.seat.appId);
    },
  );
  pubsub.subscribe(RIGHTS_CHANNEL, (appId) => {
    for (const socket of editorsOf(appId)) void report(keepsSeat(socket, services), services);
  });
  pubsub.subscribe(PRESENCE_CHANNEL, (payload) => {
    const news = peerNewsSchema.parse(JSON.parse(payload));
    for (const socket of editorsOf(news.app_id)) socket.emit("peer", news);
  });
  pubsub.subscribe(ARRIVALS_CHANNEL, (appId) => {
    for (const { data } of editorsOf(appId)) data.seat?.announcer.repeat();
  });
  namespace.on("connection", (socket) => serveEditor(socket, services));
}

function serveEditor(socket: DraftSocket, services: Services): void {
  // Joining takes a query, and a `leave` that follows must not overtake it.
  let turn = Promise.resolve();
  const inTurn = (task: () => void | Promise<void>): void => {
    turn = report(turn.then(task), services);
  };
  socket.on("join", (appId) => inTurn(() => join(socket, z.string().catch("").parse(appId), services)));
  socket.on("leave", () => inTurn(() => leave(socket)));
  socket.on("disconnect", () => inTurn(() => leave(socket)));
  socket.on("presence", (presence) => {
    const parsed = presenceSchema.safeParse(presence);
    if (parsed.success) socket.data.seat?.announcer.set(parsed.data);
  });
}

async function join(socket: DraftSocket, appId: string, services: Services): Promise<void> {
  leave(socket);
  const { actor } = socket.data;
  if (await mayEdit(actor, appId, services)) {
    const announcer = createAnnouncer(services, {
      app_id: appId,
      id: newId("peer"),
      user: { id: actor.id, name: actor.name },
    });
    const beat = setInterval(
      () => report(keepsSeat(socket, services).then(announcer.repeat), services),
      PRESENCE_BEAT_MS,
    );
    socket.data.seat = { appId, announcer, beat };
    await publish(services.db, ARRIVALS_CHANNEL, appId);
  }
  // Sent to the refused too: the request that it prompts tells them why.
  socket.emit("stale", appId);
}

function leave({ data }: DraftSocket): void {
  clearInterval(data.seat?.beat);
  data.seat?.announcer.set(null);
  delete data.seat;
}

/** The right to edit can be taken away while an editor is open. */
async function keepsSeat(socket: DraftSocket, services: Services): Promise<boolean> {
  const { actor, seat } = socket.data;
  if (!seat) return false;
  const allowed = await mayEdit(actor, seat.appId, services);
  if (!allowed && socket.data.seat === seat) {
    leave(socket);
    socket.emit("stale", seat.appId);
  }
  return allowed;
}

async function mayEdit(actor: Actor, appId: string, { db }: Services): Promise<boolean> {
  try {
    await requireApp(db, actor, appId, "edit");
    return true;
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}

function report(work: Promise<unknown>, { log }: Services): Promise<void> {
  return work.then(
    () => {},
    (error) => log.error({ err: error }, "A draft's editors could not be served"),
  );
}
