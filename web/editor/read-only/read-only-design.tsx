import { useNavigate, useSearch } from "@tanstack/react-router";
import { Eye, GitFork } from "lucide-react";
import type { ReactNode } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { App } from "../../api/app.ts";
import { ReadOnlyCanvas } from "../../canvas/read-only-canvas.tsx";
import { useAppActions } from "../../library/use-app-actions.ts";
import { Button } from "../../ui/button.tsx";
import { LeftEdits } from "./unsent-edits.tsx";

/** The current version, for someone who may not edit. The draft belongs to the editors. */
export function ReadOnlyDesign({ app }: { app: App }): ReactNode {
  const { fork, restore, busy } = useAppActions(app);
  return (
    <div className="flex min-h-0 flex-1 flex-col">
      <div className="flex items-center gap-2 border-b bg-subtle px-4 py-1.5 text-muted">
        <Eye size={14} />
        <p className="min-w-0 flex-1">
          {app.archived_at
            ? "This App is archived, so it cannot be changed."
            : `You can look at v${app.version} but not change it. Ask ${app.owner.name} to add you as an editor, or fork it.`}
        </p>
        <LeftEdits appId={app.id} definition={app} />
        {app.archived_at ? (
          <Button size="sm" className="text-ink" busy={busy} onClick={restore}>
            Restore
          </Button>
        ) : (
          <Button size="sm" className="text-ink" icon={GitFork} busy={busy} onClick={fork}>
            Fork
          </Button>
        )}
      </div>
      <DesignView definition={app} />
    </div>
  );
}

export function DesignView({ definition }: { definition: AppDefinition }): ReactNode {
  const selected = useSearch({ from: "/workspace/apps/$appId/design", select: ({ stage }) => stage ?? null });
  const navigate = useNavigate({ from: "/apps/$appId/design" });
  return (
    <ReadOnlyCanvas
      definition={definition}
      selected={selected}
      onSelect={(id) => navigate({ search: { stage: id ?? undefined }, replace: true })}
    />
  );
}
