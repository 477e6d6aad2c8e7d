import { useLocation } from "@tanstack/react-router";
import { GitFork, GitMerge, Lock, TriangleAlert } from "lucide-react";
import { type ReactNode, Suspense, useState } from "react";
import { applyPatch } from "../../../shared/change/apply-patch.ts";
import type { Clash, Resolutions } from "../../../shared/change/clash.ts";
import { type App, useApp } from "../../api/app.ts";
import { useTRPCClient } from "../../api/trpc.ts";
import { useAppActions } from "../../library/use-app-actions.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { UnsentEdits } from "../read-only/unsent-edits.tsx";
import { LazyClashScreen } from "./clash-screen.ts";
import { useDraft, useDraftActions, useDraftSession } from "./draft-context.ts";
import type { Lockout } from "./draft-sync.ts";
import type { RefusedEdit } from "./outbox.ts";

/** Shown while a version that was saved from elsewhere disagrees with the draft. */
export function ClashBanner(): ReactNode {
  const clashes = useDraft((draft) => draft.clashes);
  return clashes.length > 0 && <WaitingClashes clashes={clashes} />;
}

function WaitingClashes({ clashes }: { clashes: Clash[] }): ReactNode {
  const version = useDraft((draft) => draft.baseVersion);
  const [open, setOpen] = useState(false);
  return (
    <div role="status" className="flex items-center gap-2 border-b bg-warning-soft px-4 py-1.5 text-warning">
      <GitMerge size={14} className="shrink-0" />
      <p className="min-w-0 flex-1">
        v{version} was saved from elsewhere and merged in, except where it disagrees with this draft.
      </p>
      <Button size="sm" className="text-ink" onClick={() => setOpen(true)}>
        Review {formatCount(clashes.length, "clash", "clashes")}
      </Button>
      {open && <ClashDialog clashes={clashes} version={version} onClose={() => setOpen(false)} />}
    </div>
  );
}

interface ClashDialogProps {
  clashes: Clash[];
  version: number;
  onClose: () => void;
}

function ClashDialog({ clashes, version, onClose }: ClashDialogProps): ReactNode {
  const { appId, actions } = useDraftSession();
  const client = useTRPCClient();

  async function settle(resolutions: Resolutions): Promise<void> {
    await actions.flush();
    const { patch } = await client.drafts.resolveClashes.mutate({ app_id: appId, resolutions });
    await actions.reload(patch);
  }

  return (
    <Dialog
      wide
      title={`Clashes with v${version}`}
      description="Choose what the draft keeps. Everything else is merged already."
      onClose={onClose}
    >
      <Suspense>
        <LazyClashScreen clashes={clashes} mineLabel="This draft" theirsLabel={`v${version}`} onSettle={settle} />
      </Suspense>
    </Dialog>
  );
}

/** Shown while this browser holds writing that the draft did not take, as in a stage that was removed meanwhile. */
export function RefusedBanner(): ReactNode {
  const edits = useDraft((draft) => draft.refused);
  return edits.length > 0 && <KeptWriting edits={edits} />;
}

function KeptWriting({ edits }: { edits: readonly RefusedEdit[] }): ReactNode {
  const base = useDraft((draft) => draft.base);
  const structure = useDraft((draft) => draft.structure);
  const { retryRefused, dropRefused } = useDraftActions();
  const fitsAgain = edits.some(({ patch }) => applyPatch(structure, patch).ok);
  return (
    <div role="alert" className="flex flex-wrap items-center gap-2 border-b bg-warning-soft px-4 py-1.5 text-warning">
      <TriangleAlert size={14} className="shrink-0" />
      <p className="min-w-48 flex-1">
        <b className="font-semibold">Some of your writing was not stored.</b> {edits.at(-1)?.refusal}
      </p>
      {fitsAgain && (
        <Button size="sm" className="text-ink" onClick={retryRefused}>
          Put it back
        </Button>
      )}
      <UnsentEdits
        edits={edits}
        definition={base}
        outlook="This browser keeps them until you delete them."
        onDelete={dropRefused}
      />
    </div>
  );
}

/** Why someone who was editing no longer can, and what they can do about it. */
export function LockoutBanner({ lockout }: { lockout: Lockout }): ReactNode {
  const app = useApp();
  const edits = useDraft((draft) => draft.unsent);
  const definition = useDraft((draft) => draft.definition);
  const next = useLocation({ select: ({ href }) => href });
  const { fork, restore, busy } = useAppActions(app);
  return (
    <div role="alert" className="flex flex-wrap items-center gap-2 border-b bg-warning-soft px-4 py-1.5 text-warning">
      <Lock size={14} className="shrink-0" />
      <p className="min-w-48 flex-1">
        <b className="font-semibold">The draft is now read-only.</b> {reasonFor(lockout, app)}{" "}
        {edits.length > 0 ? "Your last edits were not stored." : "All your edits were stored."}
      </p>
      <UnsentEdits edits={edits} definition={definition} />
      {lockout === "unauthorized" && (
        <Button
          size="sm"
          className="text-ink"
          onClick={() => location.assign(`/sign-in?${new URLSearchParams({ next })}`)}
        >
          Sign in
        </Button>
      )}
      {lockout === "forbidden" && (
        <Button size="sm" className="text-ink" icon={GitFork} busy={busy} onClick={fork}>
          Fork
        </Button>
      )}
      {lockout === "not_found" && app.can.own && (
        <Button size="sm" className="text-ink" busy={busy} onClick={restore}>
          Restore
        </Button>
      )}
    </div>
  );
}

function reasonFor(lockout: Lockout, { owner, can }: App): string {
  switch (lockout) {
    case "unauthorized":
      return "You were signed out, or removed from the team.";
    case "forbidden":
      return `You are no longer one of its editors. Ask ${owner.name} to add you again.`;
    case "not_found":
      // The server tells nobody but the owner that an App which they cannot see exists.
      return can.own
        ? "The App was archived."
        : `The App was archived or deleted, or ${owner.name} stopped sharing it with you.`;
  }
}
