import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useSearch } from "@tanstack/react-router";
import { clsx } from "clsx";
import { FlaskConical } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { compareResults } from "../../shared/checks/compare-results.ts";
import { useApp } from "../api/app.ts";
import { useTRPC } from "../api/trpc.ts";
import { ClashBanner, RefusedBanner } from "../editor/draft/banners.tsx";
import { DiscardBanner } from "../editor/draft/discards.tsx";
import { useDraft, useDraftActions } from "../editor/draft/draft-context.ts";
import { DraftProvider } from "../editor/draft/draft-provider.tsx";
import { DraftStatus } from "../editor/draft/draft-status.tsx";
import { SaveButton } from "../editor/draft/save.tsx";
import { useChanges } from "../editor/draft/use-changes.ts";
import { EmptyState } from "../ui/empty-state.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Loaded, Loading } from "../ui/loading.tsx";
import { AppHeaderActions } from "../ui/page-header.tsx";
import { AddExamples } from "./add-examples.tsx";
import { CheckToolbar } from "./check-toolbar.tsx";
import { ExamplePane } from "./example-pane.tsx";
import { ResultsGrid } from "./results-grid.tsx";
import type { ListedExample } from "./use-sides.ts";
import { useSides } from "./use-sides.ts";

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

interface ChecksBoardProps {
  /** The examples are in its names. */
  definition: AppDefinition;
  examples: ListedExample[];
  /** Only editors have one. */
  draft?: { differs: boolean; flush(): Promise<void> };
}

function ChecksBoard({ definition, examples, draft }: ChecksBoardProps): ReactNode {
  const { owner } = useApp();
  const address = useSearch({ from: "/workspace/apps/$appId/checks" });
  const sides = useSides(draft?.differs ?? false);
  if (examples.length === 0) {
    return (
      <EmptyState icon={FlaskConical} title="No examples yet" action={draft && <AddExamples />}>
        An example is a filled-in form, with checks on what the App makes of it. They show whether a change is for the
        better before it goes live.{" "}
        {draft ? "You can also keep any of your runs as one." : `${owner.name} can add some.`}
      </EmptyState>
    );
  }

  const rows = compareResults(examples, sides.from?.run, sides.to.run);
  const opened = rows.find(({ example }) => example.uid === address.example);
  return (
    <div className="flex min-h-0 flex-1 flex-col">
      <CheckToolbar sides={sides} flush={draft?.flush} />
      <div className="flex min-h-0 flex-1 max-lg:flex-col">
        <div className={clsx("flex min-w-0 flex-col overflow-auto", opened ? "max-lg:max-h-64 lg:w-[44%]" : "flex-1")}>
          <div className="p-4 empty:hidden">
            <ErrorNotice error={sides.all.find(({ error }) => error)?.error} />
          </div>
          <ResultsGrid rows={rows} sides={sides} opened={address.example} />
          {draft && (
            <div className="flex flex-wrap gap-2 p-4">
              <AddExamples />
            </div>
          )}
        </div>
        {opened && <ExamplePane key={opened.example.uid} definition={definition} row={opened} sides={sides} />}
      </div>
    </div>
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
