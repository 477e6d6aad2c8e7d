import { useLocation } from "@tanstack/react-router";
import { GitFork, Lock } from "lucide-react";
import type { ReactNode } from "react";
import { type App, useApp } from "../../api/app.ts";
import { useAppActions } from "../../library/use-app-actions.ts";
import { Button } from "../../ui/button.tsx";
import { useDraft } from "../draft/draft-context.ts";
import type { Lockout } from "../draft/draft-sync.ts";
import { UnsentEdits } from "./unsent-edits.tsx";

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
