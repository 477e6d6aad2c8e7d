import { useInfiniteQuery, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Eye, FlaskConical, GitCompareArrows, GitFork, History, Lock, Radio } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { stringifyJson } from "../../shared/json.ts";
import { useApp } from "../api/app.ts";
import { refusalOf } from "../api/refusal.ts";
import { type Outputs, useTRPC, useTRPCClient } from "../api/trpc.ts";
import { PlainText } from "../artifacts/plain-text.tsx";
import { ReadOnlyCanvas } from "../canvas/read-only-canvas.tsx";
import { CheckBadge } from "../examples/check-badge.tsx";
import { useCheckSummaries } from "../examples/use-check-summaries.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Loaded } from "../ui/loading.tsx";
import { Moment } from "../ui/moment.tsx";
import { AppHeaderActions } from "../ui/page-header.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { BreakageNotice } from "./breakage-notice.tsx";
import { DiffView } from "./diff-view.tsx";
import { type Edition, editionLabel, type Pair, type Shown, shownAt, useUpstream, withEnd } from "./edition.ts";
import { LivePanel } from "./live/live-panel.tsx";
import { useVersion } from "./use-version.ts";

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

type Version = Outputs["versions"]["list"]["items"][number];

/** The sources whose own name would not do. */
const SOURCE_WORDS: Partial<Record<Version["source"], string>> = {
  new: "created",
  editor: "canvas",
  api: "API",
  rollback: "restore",
};

interface VersionListProps {
  /** The newest first. */
  versions: readonly Version[];
  shown: Shown;
  /** Shown after the last. */
  children: ReactNode;
}

export function VersionList({ versions, shown, children }: VersionListProps): ReactNode {
  const app = useApp();
  const upstream = useUpstream();
  const summaryOf = useCheckSummaries(app.id, versions.length);
  function checksOf(edition: number | "draft"): ReactNode {
    const summary = summaryOf(edition);
    return summary && <CheckBadge summary={summary} />;
  }
  const opened = shown.kind === "pair" ? shown.pair.to : shown.version;
  function badgeOf(version: number, isLatest: boolean): ReactNode {
    if (version === app.live_version)
      return (
        <Badge tone="success" icon={Radio}>
          live
        </Badge>
      );
    return isLatest && (app.live_version === null ? <Badge tone="success">current</Badge> : <Badge>latest</Badge>);
  }
  return (
    <nav
      aria-label="Versions"
      className="flex shrink-0 flex-col overflow-y-auto max-md:max-h-44 max-md:border-b md:w-59 md:border-r"
    >
      {(app.can.edit || app.live_version !== null) && (
        <div className="border-b px-4 py-3">
          <LivePanel shown={typeof opened === "number" ? opened : undefined} />
        </div>
      )}
      <ul>
        {upstream.isSuccess && (
          <EditionRow
            edition="upstream"
            shown={shown}
            summary={upstream.data.name}
            facts={`v${upstream.data.version} · ${upstream.data.owner.name}`}
          />
        )}
        {app.can.edit && (
          <EditionRow
            edition="draft"
            shown={shown}
            summary="Edits that are not saved yet"
            facts="Seen only by editors"
            checks={checksOf("draft")}
          />
        )}
        {versions.map(({ version, summary, author, source, created_at }, index) => (
          <EditionRow
            key={version}
            edition={version}
            shown={shown}
            badge={badgeOf(version, index === 0)}
            summary={summary}
            checks={checksOf(version)}
            facts={
              <>
                <Moment at={created_at} /> · {author.name} · {SOURCE_WORDS[source] ?? source}
              </>
            }
          />
        ))}
      </ul>
      {children}
    </nav>
  );
}

const ENDS = ["from", "to"] as const;

interface EditionRowProps {
  edition: Edition;
  shown: Shown;
  badge?: ReactNode;
  summary: string;
  facts: ReactNode;
  /** How it did in its checks. */
  checks?: ReactNode;
}

/** The row leads to what the edition changed, and its two pills make it an end of the comparison. */
function EditionRow({ edition, shown, badge, summary, facts, checks }: EditionRowProps): ReactNode {
  const label = editionLabel(edition);
  const pair: Pair = shown.kind === "pair" ? shown.pair : { from: shown.version, to: shown.version };
  const isShown = pair.from === edition || pair.to === edition;
  return (
    <li className={clsx("group relative border-b", isShown ? "bg-canvas" : "hover:bg-subtle")}>
      <Link
        from="/apps/$appId/versions"
        to="."
        search={({ view }) => ({ to: edition, view })}
        activeOptions={{ exact: true }}
        className="block px-4 py-3 -outline-offset-2"
      >
        <span className="flex items-center gap-2 font-semibold">
          {label} {badge}
        </span>{" "}
        <span title={summary} className="wrap-anywhere line-clamp-3">
          {summary}
        </span>{" "}
        <span className="wrap-anywhere block text-muted text-sm">{facts}</span>
        {checks && <span className="mt-1 flex">{checks}</span>}
      </Link>
      <div className="absolute top-2.5 right-3 flex">
        {ENDS.map((end) => {
          const isEnd = shown.kind === "pair" && pair[end] === edition;
          if (shown.kind === "version" && isShown) return null;
          return (
            <Link
              key={end}
              from="/apps/$appId/versions"
              to="."
              search={({ view }) => ({ ...(isEnd ? pair : withEnd(pair, end, edition)), view })}
              activeOptions={{ exact: true }}
              aria-label={`Compare ${end} ${label}`}
              className={clsx(
                "rounded-full border-3 border-transparent bg-clip-padding px-1.75 font-medium text-muted text-xs/4.5 -outline-offset-2",
                isEnd
                  ? "bg-line text-ink!"
                  : "opacity-0 hover:bg-line hover:text-ink group-focus-within:opacity-100 group-hover:opacity-100 pointer-coarse:opacity-100",
              )}
            >
              {end}
            </Link>
          );
        })}
      </div>
    </li>
  );
}

const HERE = { from: "/apps/$appId/versions", to: "." } as const;

/** Opening and restoring go for the `to` end, or else for the `from` end. */
export function VersionActions({ shown, current }: { shown: Shown; current: number }): ReactNode {
  const app = useApp();
  const ends = shown.kind === "pair" ? [shown.pair.to, shown.pair.from] : [shown.version];
  const versions = ends.filter((end) => typeof end === "number").filter((version) => version <= current);
  const [first] = versions;
  const earlier = versions.find((version) => version < current);
  return (
    <div className="flex flex-wrap justify-end gap-2 max-sm:gap-1.5 max-sm:*:px-2 max-sm:[&_.lucide]:hidden">
      {shown.kind === "pair" && <CompareOutputs {...shown.pair} />}
      {first !== undefined && shown.kind === "pair" && (
        <Button asChild icon={Eye}>
          <Link {...HERE} search={{ version: first }}>
            Open v{first}
          </Link>
        </Button>
      )}
      {earlier !== undefined && shown.kind === "version" && (
        <Button asChild icon={GitCompareArrows}>
          <Link {...HERE} search={{ from: earlier, to: current }}>
            Compare with v{current}
          </Link>
        </Button>
      )}
      {earlier !== undefined && app.can.edit && <RestoreButton key={earlier} version={earlier} current={current} />}
    </div>
  );
}

/** Upstream is another App, which this one's checks cannot run. */
function CompareOutputs({ from, to }: Pair): ReactNode {
  const { id } = useApp();
  if (from === "upstream" || to === "upstream") return null;
  return (
    <Button asChild icon={FlaskConical}>
      <Link to="/apps/$appId/checks" params={{ appId: id }} search={{ from, to }}>
        Compare outputs
      </Link>
    </Button>
  );
}

/** It takes one click, and asks first only when the old version would break something. Key it by `version`. */
function RestoreButton({ version, current }: { version: number; current: number }): ReactNode {
  const { id, live_version } = useApp();
  const trpc = useTRPC();
  const client = useTRPCClient();
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  const restore = useMutation(
    trpc.versions.rollback.mutationOptions({
      async onSuccess(restored) {
        check.reset();
        if (restored.version === current) return void toast(`v${version} is the same as the current version.`);
        toast(`Restored v${version} as v${restored.version}. v${restored.version - 1} stays in the list.`, {
          description: live_version !== null && `v${live_version} is still the live one.`,
        });
        const stale = [trpc.apps, trpc.versions.list, trpc.live.get];
        await Promise.all(stale.map((path) => queryClient.invalidateQueries(path.pathFilter())));
        await navigate({ from: "/apps/$appId/versions", to: ".", search: { to: restored.version } });
      },
    }),
  );
  const check = useMutation({
    mutationFn: () => client.versions.breaks.query({ id, version }),
    onSuccess(found): void {
      if (found.length === 0) restore.mutate({ id, version });
    },
  });
  const warnings = check.data ?? [];
  return (
    <>
      <Button
        icon={History}
        busy={restore.isPending}
        // The button then offers another version, which a double click's second half would restore.
        onClick={({ detail }) => detail < 2 && !check.isPending && check.mutate()}
      >
        Restore v{version}
      </Button>
      {warnings.length > 0 && (
        <Dialog
          title={`Restore v${version}?`}
          onClose={check.reset}
          actions={
            <>
              <Button onClick={check.reset}>Cancel</Button>
              <Button
                variant="primary"
                busy={restore.isPending}
                onClick={({ detail }) => detail < 2 && restore.mutate({ id, version })}
              >
                Restore anyway
              </Button>
            </>
          }
        >
          <BreakageNotice action="Restoring" breaks={warnings} />
        </Dialog>
      )}
    </>
  );
}
