import type { TRPCClient } from "@trpc/client";
import type { Socket } from "socket.io-client";
import { toast } from "sonner";
import type { AppRouter } from "../../../server/entry/http/features.ts";
import type { Capabilities } from "../../../shared/app/capabilities.ts";
import type {
  DraftClientEvents,
  DraftServerEvents,
  SyncReply,
  SyncRequest,
} from "../../../shared/change/draft-protocol.ts";
import { refusalOf } from "../../api/refusal.ts";
import type { DraftSession } from "./draft-context.ts";
import { createDraft } from "./draft-store.ts";
import { type DraftSync, LOCKOUTS, type Lockout } from "./draft-sync.ts";
import { Outbox } from "./outbox.ts";
import { createPresence, type PresenceSession } from "./presence-store.ts";

const REQUEST_TIMEOUT_MS = 30_000;
const STORAGE_FULL = "This browser has no room to keep unsent edits. Leave the tab open while you are offline.";

/** Refusals that sending the same edits again cannot cure. */
const FINAL_REFUSALS = ["bad_request", "invalid", "too_large"];

interface Connection {
  appId: string;
  userId: string;
  capabilities: Capabilities;
  client: TRPCClient<AppRouter>;
  socket: Socket<DraftServerEvents, DraftClientEvents>;
  onOpen(session: DraftSession): void;
  onFailure(error: unknown): void;
}

/** Gives a draft the browser's storage, the API and the socket. Returns the function that closes it. */
export function connectDraft(connection: Connection): () => void {
  const { appId, userId, capabilities, client, socket } = connection;
  let open = true;
  const presence = createPresence(userId, (own) => open && socket.connected && socket.emit("presence", own));
  let signedOut: unknown;
  let isLockedOut = false;

  async function exchange(request: SyncRequest): Promise<SyncReply> {
    // Whoever signs in next in this browser may be someone else, and these are not their edits.
    if (signedOut && (await client.accounts.session.query()).actor?.id !== userId) throw signedOut;
    const reply = await send(connection, request);
    // The server took the socket's seat along with the right.
    if (isLockedOut && open && socket.connected) socket.emit("join", appId);
    [signedOut, isLockedOut] = [undefined, false];
    return reply;
  }

  function fail(error: unknown): void {
    isLockedOut ||= lockoutOf(error) !== undefined;
    if (lockoutOf(error) === "unauthorized") signedOut = error;
    if (open) connection.onFailure(error);
  }

  const sync = createDraft({
    capabilities,
    outbox: new Outbox(localStorage, { userId, appId }, () => toast.warning(STORAGE_FULL, { id: STORAGE_FULL })),
    send: exchange,
    later: (task, ms) => setTimeout(() => open && task(), ms),
    onRefused: (message, title = "That edit was not made") => toast.error(title, { id: message, description: message }),
    onFailure: fail,
    lockoutOf,
    onOpen: (draft) => open && connection.onOpen({ ...draft, appId, presence }),
  });
  const stopListening = listen(connection, sync, presence);
  sync.resume();
  return () => {
    open = false;
    stopListening();
    presence.forgetAll();
    // What this last try cannot send waits in the outbox.
    sync.flush().catch(() => {});
  };
}

function lockoutOf(error: unknown): Lockout | undefined {
  return LOCKOUTS.find((code) => code === refusalOf(error)?.code);
}

async function send({ client, appId }: Connection, request: SyncRequest): Promise<SyncReply> {
  const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
  try {
    return await client.drafts.patch.mutate({ app_id: appId, ...request }, { signal });
  } catch (error) {
    const refusal = refusalOf(error);
    if (!refusal || !FINAL_REFUSALS.includes(refusal.code) || request.edits.length === 0) throw error;
    const reply = await client.drafts.patch.mutate({ app_id: appId, ...request, edits: [] }, { signal });
    return { ...reply, refused: request.edits.map(({ id }) => ({ id, message: refusal.message })) };
  }
}

function listen({ socket, appId }: Connection, sync: DraftSync, presence: PresenceSession): () => void {
  const handlers: DraftServerEvents = {
    revision: (id, revision) => id === appId && sync.hear(revision),
    stale: (id) => {
      if (id !== appId) return;
      sync.resume();
      presence.announce();
    },
    peer: (news) => news.app_id === appId && presence.hear(news),
  };
  const join = (): unknown => socket.emit("join", appId);
  // A request tells whether the server is really away, and its retries notice when it is back.
  const probe = (): void => sync.resume();
  const lose = (): void => {
    presence.forgetAll();
    probe();
  };
  socket.on("revision", handlers.revision).on("stale", handlers.stale).on("peer", handlers.peer);
  socket.on("connect", join).on("disconnect", lose);
  window.addEventListener("online", probe);
  window.addEventListener("offline", probe);
  if (socket.connected) join();
  return () => {
    socket.off("revision", handlers.revision).off("stale", handlers.stale).off("peer", handlers.peer);
    socket.off("connect", join).off("disconnect", lose);
    window.removeEventListener("online", probe);
    window.removeEventListener("offline", probe);
    if (socket.connected) socket.emit("leave");
  };
}
