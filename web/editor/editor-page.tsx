import type { ReactNode } from "react";
import { useApp } from "../api/app.ts";
import { Loading } from "../ui/loading.tsx";
import { AppHeaderActions } from "../ui/page-header.tsx";
import { ClashBanner } from "./draft/clash-banner.tsx";
import { DiscardBanner } from "./draft/discards.tsx";
import { DraftProvider } from "./draft/draft-provider.tsx";
import { DraftStatus } from "./draft/draft-status.tsx";
import { RefusedBanner } from "./draft/refused-banner.tsx";
import { SaveButton } from "./draft/save-button.tsx";
import { EditorProvider } from "./editor-provider.tsx";
import { SidePanel } from "./panels/side-panel.tsx";
import { DesignView, ReadOnlyDesign } from "./read-only/read-only-design.tsx";
import { TryItButton } from "./trial/start/try-it-button.tsx";
import { TrialCanvas } from "./trial/trial-canvas.tsx";
import { TrialProvider } from "./trial/trial-provider.tsx";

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
