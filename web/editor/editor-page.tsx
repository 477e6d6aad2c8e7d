import { useRouter } from "@tanstack/react-router";
import { ReactFlowProvider } from "@xyflow/react";
import { type ReactNode, useState } from "react";
import { useApp } from "../api/app.ts";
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
import { DesignView, ReadOnlyDesign } from "./read-only/read-only-design.tsx";
import { selectedInAddress, useSelectionAddress } from "./selection.ts";
import { TryItButton } from "./trial/start/controls.tsx";
import { TrialCanvas } from "./trial/trial-canvas.tsx";
import { TrialProvider } from "./trial/trial-provider.tsx";
import { isLarge } from "./viewport.ts";

export function EditorPage(): ReactNode {
  const app = useApp();
  return (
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
  );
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
