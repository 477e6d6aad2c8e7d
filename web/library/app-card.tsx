import { Link, useNavigate } from "@tanstack/react-router";
import {
  Archive,
  ArchiveRestore,
  Download,
  Ellipsis,
  GitFork,
  GitPullRequest,
  PencilRuler,
  Play,
  Users,
} from "lucide-react";
import type { ReactNode } from "react";
import type { RunSummary } from "../../shared/run/run.ts";
import { UNMET_WORDS } from "../../shared/run/run.ts";
import { useActor } from "../api/session.ts";
import type { ForkNews } from "../forks/use-fork-news.ts";
import { useWaitingFor } from "../runs/inbox/use-inbox.ts";
import { RunStatusBadge } from "../runs/run-status.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Menu } from "../ui/menu.tsx";
import { describeDay, describeMoment } from "../ui/moment.tsx";
import { formatCount } from "../ui/quantities.ts";
import { LiveBadge } from "../versions/live/live-badge.tsx";
import type { ListedApp } from "./library-card.tsx";
import { CARD_LINK, LibraryCard } from "./library-card.tsx";
import { useAppActions } from "./use-app-actions.ts";

export function AppCard({ app, lastRun, news }: AppStatusProps): ReactNode {
  const actions = useAppActions(app);
  const navigate = useNavigate();
  const params = { appId: app.id };
  const isEmpty = app.stage_types.length === 0;
  // A run that is still going is what its card leads back to.
  const search = lastRun?.ended_at === null ? { run: lastRun.id } : {};
  return (
    <LibraryCard
      app={app}
      title={
        app.archived_at ? (
          <Link to="/runs" search={{ app: app.id }} className={CARD_LINK}>
            {app.name}
          </Link>
        ) : (
          <Link to={app.can.edit ? "/apps/$appId/design" : "/apps/$appId/run"} params={params} className={CARD_LINK}>
            {app.name}
          </Link>
        )
      }
      origin={app.forked_from && `Fork of ${news.upstream ?? "another App"}`}
      dialog={actions.dialog}
      status={<AppStatus app={app} lastRun={lastRun} news={news} />}
      action={
        app.archived_at ? (
          <Button icon={ArchiveRestore} busy={actions.busy} onClick={actions.restore}>
            Restore
          </Button>
        ) : isEmpty ? (
          app.can.edit && (
            <Button asChild icon={PencilRuler}>
              <Link to="/apps/$appId/design" params={params}>
                Design
              </Link>
            </Button>
          )
        ) : (
          app.can.run && (
            <Button asChild icon={Play}>
              <Link to="/apps/$appId/run" params={params} search={search}>
                Run
              </Link>
            </Button>
          )
        )
      }
      badge={!app.archived_at && <LiveBadge app={app} />}
      menu={
        !app.archived_at && (
          <Menu
            trigger={<IconButton icon={Ellipsis} label={`More for ${app.name}`} />}
            items={[
              {
                label: "Open in Design",
                icon: PencilRuler,
                disabled: !app.can.edit,
                onSelect: () => navigate({ to: "/apps/$appId/design", params }),
              },
              { label: "Fork", icon: GitFork, onSelect: actions.fork },
              { label: "Export", icon: Download, onSelect: actions.exportFile },
              { label: "Archive", icon: Archive, disabled: !app.can.own, onSelect: actions.archive },
            ]}
          />
        )
      }
    />
  );
}

const BADGE_LINK = "relative flex rounded-full -outline-offset-1";

interface AppStatusProps {
  app: ListedApp;
  lastRun: RunSummary | undefined;
  news: ForkNews;
}

/** The one thing about an App that most needs its viewer's eye. */
function AppStatus({ app, lastRun, news: { proposals, updates } }: AppStatusProps): ReactNode {
  const isMine = useActor().id === app.owner.id;
  const params = { appId: app.id };
  if (app.archived_at) return <Badge>Archived {describeDay(app.archived_at)}</Badge>;
  if (app.can.edit && proposals + updates > 0 && lastRun?.ended_at !== null) {
    return (
      <Link to="/apps/$appId/forks" params={params} className={BADGE_LINK}>
        <Badge tone="accent" icon={GitPullRequest}>
          {proposals > 0
            ? `${formatCount(proposals, "proposal")} to review`
            : `${formatCount(updates, "update")} upstream`}
        </Badge>
      </Link>
    );
  }
  if (!lastRun) return isMine ? <Badge>Not run yet</Badge> : <Badge icon={Users}>By {app.owner.name}</Badge>;
  return (
    <Link to="/apps/$appId/runs/$runId" params={{ ...params, runId: lastRun.id }} className={BADGE_LINK}>
      <LastRun run={lastRun} />
    </Link>
  );
}

function LastRun({ run }: { run: RunSummary }): ReactNode {
  const waitingFor = useWaitingFor();
  if (run.ended_at === null) return <RunStatusBadge run={run} waitingFor={waitingFor(run.id, run.waiting)} />;
  const day = describeDay(run.ended_at);
  const when = day === "today" ? describeMoment(run.ended_at) : day;
  if (run.status === "completed" && run.unmet)
    return (
      <Badge tone="warning">
        Ran {when}, {UNMET_WORDS[run.unmet]}
      </Badge>
    );
  if (run.status === "completed" && run.left_out > 0)
    return (
      <Badge tone="warning">
        Ran {when}, {run.left_out.toLocaleString("en")} left out
      </Badge>
    );
  if (run.status === "completed") return <Badge tone="success">Ran {when}</Badge>;
  return run.status === "failed" ? <Badge tone="danger">Failed {when}</Badge> : <Badge>Cancelled {when}</Badge>;
}
