import { useQuery } from "@tanstack/react-query";
import { Link, Navigate, Outlet, useMatchRoute, useParams, useSearch } from "@tanstack/react-router";
import { Archive, ArchiveRestore, Lock } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type App, AppContext } from "../api/app.ts";
import { useTRPC } from "../api/trpc.ts";
import { ChatDock } from "../chat/chat-dock.tsx";
import { useAppActions } from "../library/use-app-actions.ts";
import { AppHeaderSlot } from "../ui/app-header-actions.tsx";
import { AppIcon } from "../ui/app-icon.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Loading } from "../ui/loading.tsx";
import { PageHeader } from "../ui/page-header.tsx";
import { TAB_CLASSES } from "../ui/tabs.tsx";

interface ClosedAppFrameProps {
  appId: string;
  /** Shown unless the address is of the viewer's runs. */
  refusal: ReactNode;
}

/** For an App that is archived, or no longer shared with the viewer. Their runs of it are still theirs to open. */
export function ClosedAppFrame({ appId, refusal }: ClosedAppFrameProps): ReactNode {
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
