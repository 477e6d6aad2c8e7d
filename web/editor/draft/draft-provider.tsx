import { useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import {
  DRAFTS_NAMESPACE,
  type DraftClientEvents,
  type DraftServerEvents,
} from "../../../shared/change/draft-protocol.ts";
import { useApp } from "../../api/app.ts";
import { useActor } from "../../api/session.ts";
import { useSocket } from "../../api/socket.ts";
import { useTRPC, useTRPCClient } from "../../api/trpc.ts";
import { ErrorState } from "../../ui/loading.tsx";
import { hasUnsentWork } from "../../ui/unsent-work.ts";
import { LockoutBanner } from "../read-only/lockout-banner.tsx";
import { LeftEdits } from "../read-only/unsent-edits.tsx";
import { connectDraft } from "./connect-draft.ts";
import { DraftContext, type DraftSession, useDraft, useDraftActions } from "./draft-context.ts";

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
