import { useQuery } from "@tanstack/react-query";
import { Link, Navigate, Outlet, useMatch, useMatchRoute, useParams, useSearch } from "@tanstack/react-router";
import { Archive, ArchiveRestore, Globe, Lock, type LucideIcon, Users } from "lucide-react";
import { Fragment, lazy, type ReactNode, Suspense, useState } from "react";
import { type App, AppContext, useApp } from "../api/app.ts";
import { refusalOf } from "../api/refusal.ts";
import { useTRPC } from "../api/trpc.ts";
import { ChatToggle } from "../chat/chat-buttons.tsx";
import { ChatDock } from "../chat/chat-dock.tsx";
import { useForkNews } from "../forks/use-fork-news.ts";
import { useAppActions } from "../library/use-app-actions.ts";
import { AppIcon } from "../ui/app-icon.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { ErrorState, Loading } from "../ui/loading.tsx";
import { AppHeaderSlot, PageHeader } from "../ui/page-header.tsx";
import { TAB_CLASSES } from "../ui/tabs.tsx";
import { LiveButton } from "../versions/live/live-badge.tsx";
import { LiveProvider } from "../versions/live/live-provider.tsx";
import { BackToApps } from "./page-error.tsx";

const LeftEdits = lazy(async () => ({ default: (await import("../editor/read-only/unsent-edits.tsx")).LeftEdits }));

const TABS = [
  { to: "/apps/$appId/run", label: "Run" },
  { to: "/apps/$appId/design", label: "Design" },
  { to: "/apps/$appId/runs", label: "Runs" },
  { to: "/apps/$appId/versions", label: "Versions" },
  { to: "/apps/$appId/checks", label: "Checks" },
  { to: "/apps/$appId/triggers", label: "Triggers" },
  { to: "/apps/$appId/schedules", label: "Schedules" },
  { to: "/apps/$appId/settings", label: "Settings" },
] as const;

/** An App's header and tabs, around the tab that is open. */
export function AppFrame(): ReactNode {
  const { appId } = useParams({ from: "/workspace/apps/$appId" });
  const { data: app, error, isSuccess, refetch } = useQuery(useTRPC().apps.get.queryOptions({ id: appId }));
  const isOfRun = useParams({ strict: false }).runId !== undefined;
  const [slot, setSlot] = useState<HTMLElement | null>(null);
  // Asking again clears the error of a query that has no data, and the run on screen must not go with it.
  const [closedId, setClosedId] = useState<string>();
  const closedNow = refusalOf(error)?.code === "not_found" ? appId : isSuccess ? undefined : closedId;
  if (closedNow !== closedId) setClosedId(closedNow);

  const refusal = error ? (
    <ErrorState
      error={error}
      onRetry={refetch}
      action={
        <>
          <BackToApps />
          <Suspense>
            <LeftEdits appId={appId} />
          </Suspense>
        </>
      }
    />
  ) : (
    <Loading />
  );
  // An App that closes under an open editor leaves the editor up, so that what was typed can still be copied.
  const isClosed = closedNow === appId && (!app || isOfRun);
  if (isClosed) return <ClosedAppFrame appId={appId} refusal={refusal} />;
  if (!app) return refusal;
  return (
    <AppContext value={app}>
      <LiveProvider key={appId}>
        <PageHeader
          title={app.name}
          heading={<AppHeading app={app} />}
          tabs={TABS.map(({ to, label }) => (
            <Fragment key={to}>
              {label === "Settings" && <ForksTab />}
              <Link to={to} params={{ appId }} activeOptions={{ includeSearch: false }} className={TAB_CLASSES}>
                {label}
              </Link>
            </Fragment>
          ))}
        >
          <div ref={setSlot} className="flex min-w-0 flex-wrap items-center justify-end gap-2" />
          <ChatToggle />
        </PageHeader>
        <AppHeaderSlot value={slot}>
          <ChatDock>
            <Outlet key={appId} />
          </ChatDock>
        </AppHeaderSlot>
      </LiveProvider>
    </AppContext>
  );
}

function AppHeading({ app }: { app: App }): ReactNode {
  // The Versions tab has the badge's panel at its top.
  const isAtVersions = useMatch({ from: "/workspace/apps/$appId/versions", shouldThrow: false }) !== undefined;
  const showsLive = app.live_version !== null && !isAtVersions;
  const mark = (icon: LucideIcon, label: string): ReactNode => (
    <Badge icon={icon} title={label}>
      <span className={showsLive ? "max-2xl:sr-only" : undefined}>{label}</span>
    </Badge>
  );
  return (
    // The name gives way before the header takes a second line.
    <div className="min-w-0 max-w-fit grow-1000 basis-60">
      <div className="flex items-center gap-2 md:max-w-96">
        <AppIcon icon={app.icon} />
        <h1 title={app.name} className="truncate font-semibold text-md">
          {app.name}
        </h1>
        {app.shared_with_team && mark(Users, "Team")}
        {app.public_link && mark(Globe, "Public")}
        {app.visibility === "private" && mark(Lock, "Private")}
        {showsLive && <LiveButton app={app} />}
      </div>
    </div>
  );
}

interface ClosedAppFrameProps {
  appId: string;
  /** Shown unless the address is of the viewer's runs. */
  refusal: ReactNode;
}

/** For an App that is archived, or no longer shared with the viewer. Their runs of it are still theirs to open. */
function ClosedAppFrame({ appId, refusal }: ClosedAppFrameProps): ReactNode {
  const trpc = useTRPC();
  const { runId } = useParams({ strict: false });
  const search = useSearch({ strict: false });
  const isAt = useMatchRoute();
  const id = runId ?? search.a;
  const isList = Boolean(isAt({ to: "/apps/$appId/runs" }));
  const app = useQuery(trpc.runs.app.queryOptions({ id: id ?? "" }, { enabled: id !== undefined }));
  const runs = useQuery(trpc.runs.list.queryOptions({ app_id: appId, limit: 1 }, { enabled: isList }));
  const [slot, setSlot] = useState<HTMLElement | null>(null);

  if (search.run) return <Navigate to="/apps/$appId/runs/$runId" params={{ appId, runId: search.run }} replace />;
  if (isList && runs.data) return <Navigate to="/runs" search={{ app: appId }} replace />;
  if (app.isLoading || runs.isLoading) return <Loading />;
  if (!app.data) return refusal;
  return (
    <AppContext value={app.data}>
      <PageHeader
        title={app.data.name}
        heading={<Heading app={app.data} />}
        tabs={
          <Link to="/runs" search={{ app: appId }} className={TAB_CLASSES}>
            Runs
          </Link>
        }
      >
        <div ref={setSlot} className="flex min-w-0 flex-wrap items-center justify-end gap-2" />
        {app.data.can.own && <RestoreButton app={app.data} />}
      </PageHeader>
      <AppHeaderSlot value={slot}>
        <ChatDock>
          <Outlet />
        </ChatDock>
      </AppHeaderSlot>
    </AppContext>
  );
}

function Heading({ app }: { app: App }): ReactNode {
  return (
    <div className="flex min-w-0 max-w-full items-center gap-2 md:max-w-96">
      <AppIcon icon={app.icon} />
      <h1 className="truncate font-semibold text-md">{app.name}</h1>
      {app.archived_at ? <Badge icon={Archive}>Archived</Badge> : <Badge icon={Lock}>No longer shared</Badge>}
    </div>
  );
}

function RestoreButton({ app }: { app: App }): ReactNode {
  const { busy, restore } = useAppActions(app);
  return (
    <Button icon={ArchiveRestore} busy={busy} onClick={restore}>
      Restore the App
    </Button>
  );
}

/** In the header of a fork, and of an App that others can fork. */
function ForksTab(): ReactNode {
  const app = useApp();
  const { updates, proposals } = useForkNews()(app.id);
  const isOpen = useMatch({ from: "/workspace/apps/$appId/forks", shouldThrow: false }) !== undefined;
  const isShared = app.shared_with_team || app.editors.length > 0;
  const waiting = updates + proposals;
  if (!(app.forked_from || (isShared && app.can.edit) || waiting > 0 || isOpen)) return null;
  return (
    <Link
      to="/apps/$appId/forks"
      params={{ appId: app.id }}
      activeOptions={{ includeSearch: false }}
      className={TAB_CLASSES}
    >
      {app.forked_from ? "Updates" : "Proposals"} {waiting > 0 && <Badge tone="accent">{waiting}</Badge>}
    </Link>
  );
}
