import { Link } from "@tanstack/react-router";
import { GitPullRequest, Users } from "lucide-react";
import type { ReactNode } from "react";
import type { RunSummary } from "../../shared/run/run.ts";
import { useActor } from "../api/session.ts";
import type { ForkNews } from "../forks/use-fork-news.ts";
import { useWaitingFor } from "../runs/inbox/use-pending-gates.ts";
import { RunStatusBadge } from "../runs/run-status.tsx";
import { Badge } from "../ui/badge.tsx";
import { describeDay, describeMoment } from "../ui/moment.tsx";
import { formatCount } from "../ui/quantities.ts";
import type { ListedApp } from "./listed-app.ts";

const BADGE_LINK = "relative flex rounded-full -outline-offset-1";

export interface AppStatusProps {
  app: ListedApp;
  lastRun: RunSummary | undefined;
  news: ForkNews;
}

/** The one thing about an App that most needs its viewer's eye. */
export function AppStatus({ app, lastRun, news: { proposals, updates } }: AppStatusProps): ReactNode {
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
  if (run.status === "completed" && run.left_out > 0)
    return (
      <Badge tone="warning">
        Ran {when}, {run.left_out.toLocaleString("en")} left out
      </Badge>
    );
  if (run.status === "completed") return <Badge tone="success">Ran {when}</Badge>;
  return run.status === "failed" ? <Badge tone="danger">Failed {when}</Badge> : <Badge>Cancelled {when}</Badge>;
}
