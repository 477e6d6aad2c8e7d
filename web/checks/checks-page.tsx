import { useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { useApp } from "../api/app.ts";
import { useTRPC } from "../api/trpc.ts";
import { ClashBanner } from "../editor/draft/clash-banner.tsx";
import { DiscardBanner } from "../editor/draft/discards.tsx";
import { useDraft, useDraftActions } from "../editor/draft/draft-context.ts";
import { DraftProvider } from "../editor/draft/draft-provider.tsx";
import { DraftStatus } from "../editor/draft/draft-status.tsx";
import { RefusedBanner } from "../editor/draft/refused-banner.tsx";
import { SaveButton } from "../editor/draft/save-button.tsx";
import { useChanges } from "../editor/draft/use-changes.ts";
import { AppHeaderActions } from "../ui/app-header-actions.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Loading } from "../ui/loading.tsx";
import { ChecksBoard } from "./checks-board.tsx";

/** Another editor may be typing. */
const SETTLE_MS = 250;

export function ChecksPage(): ReactNode {
  const app = useApp();
  const board = <ChecksBoard definition={app} examples={app.examples} />;
  return (
    <DraftProvider closed={board} readOnly={() => board} fallback={<Loading />}>
      <EditorsChecks />
    </DraftProvider>
  );
}

/** An editor's examples are those of the draft, and those kept from runs. */
function EditorsChecks(): ReactNode {
  const app = useApp();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const { flush } = useDraftActions();
  const definition = useDraft((draft) => draft.content);
  const differs = useChanges().some(({ subject }) => subject.kind !== "example" && subject.kind !== "note");
  const saved = useQuery(trpc.examples.saved.queryOptions({ app_id: app.id }));

  // What the server has said of the draft is stale after each edit.
  useEffect(() => {
    const refresh = (): unknown =>
      [trpc.checks, trpc.examples].map((path) => queryClient.invalidateQueries(path.pathFilter()));
    const timer = setTimeout(() => flush().then(refresh, () => undefined), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [definition, flush, queryClient, trpc]);

  return (
    <>
      <AppHeaderActions>
        <DraftStatus />
        <SaveButton />
      </AppHeaderActions>
      <ClashBanner />
      <DiscardBanner />
      <RefusedBanner />
      <Loaded query={saved}>
        {(kept) => (
          <ChecksBoard
            definition={definition}
            examples={[...definition.examples, ...kept.map((each) => ({ ...each, uid: each.id, saved: each }))]}
            draft={{ differs, flush }}
          />
        )}
      </Loaded>
    </>
  );
}
