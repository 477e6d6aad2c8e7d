import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { Eye, GitFork, Lock } from "lucide-react";
import type { ReactNode } from "react";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { stringifyJson } from "../../shared/json.ts";
import { useApp } from "../api/app.ts";
import { refusalOf } from "../api/refusal.ts";
import { useTRPC } from "../api/trpc.ts";
import { PlainText } from "../artifacts/plain-text.tsx";
import { ReadOnlyCanvas } from "../canvas/read-only-canvas.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Loaded } from "../ui/loading.tsx";
import { AppHeaderActions } from "../ui/page-header.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { DiffView } from "./diff-view.tsx";
import { type Edition, editionLabel, type Pair, shownAt, useUpstream } from "./edition.ts";
import { useVersion } from "./use-version.ts";
import { VersionActions } from "./version-actions.tsx";
import { VersionList } from "./version-list.tsx";

const PAGE = 30;

export function VersionsPage(): ReactNode {
  const app = useApp();
  const address = useSearch({ from: "/workspace/apps/$appId/versions" });
  const list = useInfiniteQuery(
    useTRPC().versions.list.infiniteQueryOptions(
      { id: app.id, limit: PAGE },
      { getNextPageParam: (page) => page.next_cursor, staleTime: 0 },
    ),
  );
  return (
    <Loaded query={list}>
      {({ pages }) => {
        const versions = pages.flatMap(({ items }) => items);
        const current = versions[0]?.version ?? app.version;
        const shown = shownAt(address, current);
        return (
          <div className="flex min-h-0 flex-1 max-md:flex-col">
            <AppHeaderActions>
              <VersionActions shown={shown} current={current} />
            </AppHeaderActions>
            <VersionList versions={versions} shown={shown}>
              {list.hasNextPage && (
                <Button className="m-3" busy={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
                  Show older versions
                </Button>
              )}
            </VersionList>
            {shown.kind === "pair" ? (
              <Comparison {...shown.pair} />
            ) : (
              <EditionLoader edition={shown.version}>
                {(definition) => <OpenedVersion version={shown.version} definition={definition} />}
              </EditionLoader>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}

const VIEWS = [
  { value: "canvas", label: "Canvas" },
  { value: "json", label: "JSON" },
] as const;

function OpenedVersion({ version, definition }: { version: number; definition: AppDefinition }): ReactNode {
  const { view, stage } = useSearch({ from: "/workspace/apps/$appId/versions" });
  const navigate = useNavigate({ from: "/apps/$appId/versions" });
  return (
    <Tabs
      label="View"
      tabs={VIEWS}
      value={view === "json" ? view : "canvas"}
      onChange={(chosen) => navigate({ search: { version, stage, view: chosen === "json" ? chosen : undefined } })}
      heading={
        <h2 className="flex items-center gap-2 font-semibold">
          v{version} <Badge icon={Eye}>read-only</Badge>
        </h2>
      }
      className="min-w-0 flex-1"
    >
      {view === "json" ? (
        <div className="p-4">
          <PlainText text={stringifyJson(definition, null, 2)} />
        </div>
      ) : (
        <ReadOnlyCanvas
          key={version}
          definition={definition}
          selected={stage ?? null}
          onSelect={(id) => navigate({ search: { version, stage: id ?? undefined }, replace: true })}
        />
      )}
    </Tabs>
  );
}

interface Showing {
  children: (definition: AppDefinition) => ReactNode;
}

/** The definition of one of the open App's editions, or why it cannot be shown. */
function EditionLoader({ edition, children }: Showing & { edition: Edition }): ReactNode {
  const app = useApp();
  if (edition === "upstream") return <UpstreamLoader>{children}</UpstreamLoader>;
  if (edition !== "draft") {
    return (
      <VersionLoader appId={app.id} version={edition}>
        {children}
      </VersionLoader>
    );
  }
  if (app.can.edit) return <DraftLoader appId={app.id}>{children}</DraftLoader>;
  return (
    <EmptyState icon={Lock} title="Only editors can see the draft">
      Pick a saved version from the list.
    </EmptyState>
  );
}

function Comparison({ from, to }: Pair): ReactNode {
  const { view = "overlay" } = useSearch({ from: "/workspace/apps/$appId/versions" });
  const navigate = useNavigate({ from: "/apps/$appId/versions" });
  return (
    <EditionLoader edition={from}>
      {(before) => (
        <EditionLoader edition={to}>
          {(after) => (
            <DiffView
              before={before}
              after={after}
              beforeLabel={editionLabel(from)}
              afterLabel={editionLabel(to)}
              view={view}
              onView={(chosen) => navigate({ search: { from, to, view: chosen === "overlay" ? undefined : chosen } })}
            />
          )}
        </EditionLoader>
      )}
    </EditionLoader>
  );
}

function VersionLoader({ appId, version, children }: Showing & { appId: string; version: number }): ReactNode {
  return <Loaded query={useVersion(appId, version)}>{children}</Loaded>;
}

function DraftLoader({ appId, children }: Showing & { appId: string }): ReactNode {
  const draft = useQuery(useTRPC().drafts.get.queryOptions({ app_id: appId }, { gcTime: 0, staleTime: 0 }));
  return <Loaded query={draft}>{({ definition }) => children(definition)}</Loaded>;
}

function UpstreamLoader({ children }: Showing): ReactNode {
  const upstream = useUpstream();
  if (!useApp().forked_from || refusalOf(upstream.error)?.code === "not_found") {
    return (
      <EmptyState icon={GitFork} title="There is no upstream App to compare with">
        This App is not a fork, or the one that it came from is gone or not shared with you.
      </EmptyState>
    );
  }
  return (
    <Loaded query={upstream}>
      {({ id, version }) => (
        <VersionLoader appId={id} version={version}>
          {children}
        </VersionLoader>
      )}
    </Loaded>
  );
}
