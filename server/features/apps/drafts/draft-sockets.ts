import type { DefaultEventsMap, Namespace, Socket } from "socket.io";
import { z } from "zod";
import {
  type DraftClientEvents,
  type DraftServerEvents,
  IDLE,
  type PeerNews,
  PRESENCE_BEAT_MS,
  type Presence,
  peerNewsSchema,
  presenceSchema,
} from "../../../../shared/change/draft-protocol.ts";
import { throttle } from "../../../../shared/throttle.ts";
import { newId, storableJson } from "../../../platform/db/index.ts";
import { PRESENCE_CHANNEL, publish } from "../../../platform/pubsub/index.ts";
import { type Actor, Refusal, type Services } from "../../../platform/rpc/index.ts";
import { RIGHTS_CHANNEL, requireApp } from "../access.ts";
import { REVISIONS_CHANNEL, revisionNoticeSchema, revisionsAfter } from "./draft.ts";

type SocketServices = Pick<Services, "db" | "pubsub" | "log">;

interface SocketData {
  actor: Actor;
  /** The draft that the socket is in. */
  joined?: { appId: string; announcer: Announcer; beat: NodeJS.Timeout };
}
type DraftSocket = Socket<DraftClientEvents, DraftServerEvents, DefaultEventsMap, SocketData>;
type DraftNamespace = Namespace<DraftClientEvents, DraftServerEvents, DefaultEventsMap, SocketData>;

/** Only news travels here: edits come in by `drafts.patch`. */
export function serveDraftSockets(namespace: DraftNamespace, services: SocketServices): void {
  const { db, pubsub } = services;
  const editorsOf = (appId: string): DraftSocket[] =>
    [...namespace.sockets.values()].filter(({ data }) => data.joined?.appId === appId);

  async function broadcast({ app_id, after }: z.output<typeof revisionNoticeSchema>): Promise<void> {
    const editors = editorsOf(app_id);
    if (editors.length === 0) return;
    const revisions = await revisionsAfter(db, app_id, after);
    for (const socket of editors) {
      if (await mayStay(socket, services)) for (const revision of revisions) socket.emit("revision", app_id, revision);
    }
  }

  pubsub.subscribe(
    REVISIONS_CHANNEL,
    (payload) => report(broadcast(revisionNoticeSchema.parse(JSON.parse(payload))), services),
    () => {
      for (const socket of namespace.sockets.values())
        if (socket.data.joined) socket.emit("stale", socket.data.joined.appId);
    },
  );
  pubsub.subscribe(RIGHTS_CHANNEL, (appId) => {
    for (const socket of editorsOf(appId)) void report(mayStay(socket, services), services);
  });
  pubsub.subscribe(PRESENCE_CHANNEL, (payload) => {
    const news = peerNewsSchema.parse(JSON.parse(payload));
    for (const socket of editorsOf(news.app_id)) socket.emit("peer", news);
  });
  pubsub.subscribe(ARRIVALS_CHANNEL, (appId) => {
    for (const { data } of editorsOf(appId)) data.joined?.announcer.repeat();
  });
  namespace.on("connection", (socket) => serveEditor(socket, services));
}

function serveEditor(socket: DraftSocket, services: SocketServices): void {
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
    if (parsed.success) socket.data.joined?.announcer.set(parsed.data);
  });
}

async function join(socket: DraftSocket, appId: string, services: SocketServices): Promise<void> {
  leave(socket);
  const { actor } = socket.data;
  if (await mayEdit(actor, appId, services)) {
    const announcer = createAnnouncer(services, {
      app_id: appId,
      id: newId("peer"),
      user: { id: actor.id, name: actor.name },
    });
    const beat = setInterval(
      () => report(mayStay(socket, services).then(announcer.repeat), services),
      PRESENCE_BEAT_MS,
    );
    socket.data.joined = { appId, announcer, beat };
    await publish(services.db, ARRIVALS_CHANNEL, appId);
  }
  // Sent to the refused too: the request that it prompts tells them why.
  socket.emit("stale", appId);
}

function leave({ data }: DraftSocket): void {
  clearInterval(data.joined?.beat);
  data.joined?.announcer.set(null);
  delete data.joined;
}

/** The right to edit can be taken away while an editor is open. */
async function mayStay(socket: DraftSocket, services: SocketServices): Promise<boolean> {
  const { actor, joined } = socket.data;
  if (!joined) return false;
  const allowed = await mayEdit(actor, joined.appId, services);
  if (!allowed && socket.data.joined === joined) {
    leave(socket);
    socket.emit("stale", joined.appId);
  }
  return allowed;
}

async function mayEdit(actor: Actor, appId: string, { db }: SocketServices): Promise<boolean> {
  try {
    await requireApp(db, actor, appId, "edit");
    return true;
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}

function report(work: Promise<unknown>, { log }: SocketServices): Promise<void> {
  return work.then(
    () => {},
    (error) => log.error({ err: error }, "A draft's editors could not be served"),
  );
}

/** Published with an App's id when someone opens its draft, for those already there to show themselves. */
const ARRIVALS_CHANNEL = "draft_arrivals";

const ANNOUNCE_EVERY_MS = 50;
const LONGEST_NAME = 80;

/** One editor's presence, told to every process through the pubsub and stored nowhere. */
interface Announcer {
  /** Null once the editor has left. */
  set(presence: Presence | null): void;
  repeat(): void;
}

function createAnnouncer({ pubsub }: SocketServices, peer: Omit<PeerNews, "presence">): Announcer {
  const user = { ...peer.user, name: peer.user.name.slice(0, LONGEST_NAME) };
  let presence: Presence | null = IDLE;

  const announce = throttle(
    () => pubsub.announce(PRESENCE_CHANNEL, storableJson({ ...peer, user, presence })),
    ANNOUNCE_EVERY_MS,
  );

  return {
    set(next: Presence | null): void {
      presence = next;
      announce();
    },
    repeat: announce,
  };
}
