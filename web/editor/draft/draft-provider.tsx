import { useQuery, useQueryClient } from "@tanstack/react-query";
import type { TRPCClient } from "@trpc/client";
import { type ReactNode, useEffect, useState } from "react";
import type { Socket } from "socket.io-client";
import { toast } from "sonner";
import type { AppRouter } from "../../../server/entry/http/features.ts";
import type { Capabilities } from "../../../shared/app/capabilities.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import {
  DRAFTS_NAMESPACE,
  type DraftClientEvents,
  type DraftServerEvents,
  type SyncReply,
  type SyncRequest,
} from "../../../shared/change/draft-protocol.ts";
import { useApp } from "../../api/app.ts";
import { refusalOf } from "../../api/refusal.ts";
import { useActor } from "../../api/session.ts";
import { useSocket } from "../../api/socket.ts";
import { useTRPC, useTRPCClient } from "../../api/trpc.ts";
import { ErrorState } from "../../ui/loading.tsx";
import { hasUnsentWork } from "../../ui/unsent-work.ts";
import { LeftEdits } from "../read-only/unsent-edits.tsx";
import { LockoutBanner } from "./banners.tsx";
import { DraftContext, type DraftSession, useDraft, useDraftActions } from "./draft-context.ts";
import { createDraft } from "./draft-store.ts";
import { type DraftSync, LOCKOUTS, type Lockout } from "./draft-sync.ts";
import { Outbox } from "./outbox.ts";
import { createPresence, type PresenceSession } from "./presence-store.ts";
import { useReviewerChecks } from "./use-reviewer-checks.ts";
import { useTableChecks } from "./use-table-checks.ts";
import { useVariableChecks } from "./use-variable-checks.ts";

interface DraftProviderProps {
  /** For someone who may not edit the App. */
  closed: ReactNode;
  /** For someone whose right was taken away while they were editing. */
  readOnly: (definition: AppDefinition) => ReactNode;
  /** Shown until the draft has arrived. */
  fallback: ReactNode;
  children: ReactNode;
}

export function DraftProvider(props: DraftProviderProps): ReactNode {
  const { can } = useApp();
  // A draft that was open stays open, to tell its editor what happened and to go on if their right comes back.
  const [couldEdit, setCouldEdit] = useState(can.edit);
  if (can.edit && !couldEdit) setCouldEdit(true);
  return couldEdit ? <ConnectedDraft {...props} /> : props.closed;
}

function ConnectedDraft({ closed, readOnly, fallback, children }: DraftProviderProps): ReactNode {
  const app = useApp();
  const appId = app.id;
  const userId = useActor().id;
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const client = useTRPCClient();
  const socket = useSocket<DraftServerEvents, DraftClientEvents>(DRAFTS_NAMESPACE);
  const { data: capabilities, error, refetch } = useQuery(trpc.workspace.capabilities.queryOptions());
  const [session, setSession] = useState<DraftSession>();
  const [failure, setFailure] = useState<unknown>();

  useEffect(
    () =>
      capabilities &&
      connectDraft({ appId, userId, capabilities, client, socket, onOpen: setSession, onFailure: setFailure }),
    [appId, userId, capabilities, client, socket],
  );

  useEffect(() => {
    if (!session) return undefined;
    const unsubscribe = session.store.subscribe(({ baseVersion, lockout, unsent }, previous) => {
      hasUnsentWork.setState(unsent.length > 0);
      // The header and the other tabs show the current version, whoever saved it, and what this person may do.
      if (baseVersion === previous.baseVersion && lockout === previous.lockout) return;
      void queryClient.invalidateQueries(trpc.apps.pathFilter());
      if (lockout !== previous.lockout) void queryClient.invalidateQueries(trpc.accounts.session.pathFilter());
    });
    return () => {
      unsubscribe();
      hasUnsentWork.setState(false);
    };
  }, [session, queryClient, trpc]);

  if (session?.appId === appId) {
    return (
      <DraftContext value={session}>
        <WhileAllowed readOnly={readOnly}>{children}</WhileAllowed>
      </DraftContext>
    );
  }
  if (!app.can.edit) return closed;
  if (error) return <ErrorState error={error} onRetry={refetch} />;
  return failure ? <ErrorState error={failure} action={<LeftEdits appId={appId} definition={app} />} /> : fallback;
}

function WhileAllowed({ readOnly, children }: Pick<DraftProviderProps, "readOnly" | "children">): ReactNode {
  const canEdit = useApp().can.edit;
  const { reload } = useDraftActions();
  useReviewerChecks();
  useTableChecks();
  useVariableChecks();
  const lockout = useDraft((draft) => draft.lockout);
  const definition = useDraft((draft) => draft.lockout && draft.definition);

  // The page may learn of it before the draft does. The refusal that this brings is what locks the draft.
  useEffect(() => {
    if (!canEdit) reload().catch(() => {});
  }, [canEdit, reload]);

  if (!lockout || !definition) return children;
  return (
    <>
      <LockoutBanner lockout={lockout} />
      {readOnly(definition)}
    </>
  );
}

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
function connectDraft(connection: Connection): () => void {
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
