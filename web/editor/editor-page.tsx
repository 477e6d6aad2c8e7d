import { useRouter } from "@tanstack/react-router";
import { ReactFlowProvider } from "@xyflow/react";
import { Eye, GitFork } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { type App, useRunningApp } from "../api/app.ts";
import { useAppActions } from "../library/use-app-actions.ts";
import { useStarters } from "../triggers/starters.ts";
import { Button } from "../ui/button.tsx";
import { Loading } from "../ui/loading.tsx";
import { AppHeaderActions } from "../ui/page-header.tsx";
import { ClashBanner, RefusedBanner } from "./draft/banners.tsx";
import { DiscardBanner } from "./draft/discards.tsx";
import { useDraftActions } from "./draft/draft-context.ts";
import { DraftProvider } from "./draft/draft-provider.tsx";
import { DraftStatus } from "./draft/draft-status.tsx";
import { SaveButton } from "./draft/save.tsx";
import { createEditorStore, EditorContext } from "./editor-store.ts";
import { SidePanel } from "./panels/side-panel.tsx";
import { LeftEdits } from "./read-only/unsent-edits.tsx";
import { selectedInAddress, useSelectionAddress } from "./selection.ts";
import { TryItButton } from "./trial/start/controls.tsx";
import { TrialCanvas } from "./trial/trial-canvas.tsx";
import { TrialProvider } from "./trial/trial-provider.tsx";
import { isLarge } from "./viewport.ts";

const ShownDesign = lazy(async () => ({ default: (await import("./read-only/shown-design.tsx")).ShownDesign }));

export function EditorPage(): ReactNode {
  const app = useRunningApp();
  return (
    <>
      <EarlyStarters />
      <DraftProvider
        closed={<ReadOnlyDesign app={app} />}
        readOnly={(definition) => <DesignView definition={definition} />}
        fallback={<Loading />}
      >
        <EditorProvider>
          <TrialProvider>
            <Workbench />
          </TrialProvider>
        </EditorProvider>
      </DraftProvider>
    </>
  );
}

/** Asks for them while the draft is on its way, so that the canvas opens with them in view. */
function EarlyStarters(): ReactNode {
  useStarters();
  return null;
}

function Workbench(): ReactNode {
  return (
    <div className="flex min-h-0 flex-1 max-md:flex-col">
      <AppHeaderActions>
        <DraftStatus />
        <TryItButton />
        <SaveButton />
      </AppHeaderActions>
      <div className="flex min-h-0 min-w-0 flex-1 flex-col">
        <ClashBanner />
        <DiscardBanner />
        <RefusedBanner />
        <TrialCanvas />
      </div>
      <SidePanel />
    </div>
  );
}

export function EditorProvider({ children }: { children: ReactNode }): ReactNode {
  const { history } = useRouter();
  const { current } = useDraftActions();
  const [store] = useState(() =>
    createEditorStore({
      selected: selectedInAddress(current(), history.location.search),
      focus: { key: new URLSearchParams(history.location.search).get("setting") ?? undefined },
      showsMinimap: isLarge(current()),
    }),
  );
  return (
    <EditorContext value={store}>
      <ReactFlowProvider>
        <SelectionAddress />
        {children}
      </ReactFlowProvider>
    </EditorContext>
  );
}

function SelectionAddress(): ReactNode {
  useSelectionAddress();
  return null;
}

/** The version that runs, for someone who may not edit. The draft belongs to the editors. */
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

function DesignView({ definition }: { definition: AppDefinition }): ReactNode {
  return (
    <Suspense fallback={<Loading />}>
      <ShownDesign definition={definition} />
    </Suspense>
  );
}
