import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { PencilLine, Square } from "lucide-react";
import type { ReactNode } from "react";
import { runUsage } from "../../shared/run/run-view.ts";
import { TRIGGERS } from "../../shared/run/trigger.ts";
import { useTRPC } from "../api/trpc.ts";
import { BelongsBadge } from "../share/belongs-badge.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { formatCount, formatDuration, formatUsage, joinFacts } from "../ui/quantities.ts";
import { useGatesBelow } from "./gates/use-gates-below.ts";
import { useWaitingFor } from "./inbox/use-inbox.ts";
import { describeProgress, type LiveRun, pendingGates, standingOf } from "./live-run.ts";
import { RunHeading } from "./run-label.tsx";
import { describeVersion, RunKindBadges, RunStatusBadge } from "./run-status.tsx";
import { Stopwatch } from "./stopwatch.tsx";
import { useAutomationOf } from "./use-automation.ts";

interface StatusLineProps {
  run: LiveRun;
  /** Takes the place of how far the run has got. */
  headline?: string;
  /** Buttons at the end of the line. They take the room of the run's start and its links. */
  children?: ReactNode;
}

export function StatusLine({ run, headline, children }: StatusLineProps): ReactNode {
  const { view } = run;
  const waitingFor = useWaitingFor();
  const asking = new Set([...pendingGates(view), ...useGatesBelow(run)].map(({ execution_id }) => execution_id));
  const awaited = [...asking].map((id) => waitingFor(id, true));
  const usage = formatUsage(runUsage(view));
  return (
    <div className="flex min-h-10 shrink-0 flex-wrap items-center gap-x-3.5 gap-y-1 border-b px-4 py-2">
      {!children && <RunHeading run={run} />}
      <p role="status" aria-label="Progress" className="flex min-w-0 items-center gap-3.5">
        <RunStatusBadge run={standingOf(run)} waitingFor={awaited.includes("you") ? "you" : (awaited[0] ?? null)} />
        <span className="truncate font-medium">{headline ?? describeProgress(run)}</span>
      </p>
      {children ? <RunKindBadges run={run} /> : <Provenance run={run} />}
      <EditedSources run={run} />
      <span className="text-muted tabular-nums md:ml-auto">
        {view.duration_ms === null ? <Stopwatch since={run.created_at} /> : formatDuration(view.duration_ms)}
        {usage && ` · ${usage}`}
      </span>
      {children && <div className="-my-0.5 -mr-2 flex items-center gap-2.5">{children}</div>}
    </div>
  );
}

export function CancelButton({ runId }: { runId: string }): ReactNode {
  const cancel = useMutation(useTRPC().runs.cancel.mutationOptions());
  return (
    <Button icon={Square} busy={cancel.isPending} onClick={() => cancel.mutate({ id: runId })}>
      Cancel
    </Button>
  );
}

function Provenance({ run }: { run: LiveRun }): ReactNode {
  const automation = useAutomationOf(run);
  const by = run.started_by ? `by ${run.started_by.name}` : TRIGGERS[run.trigger].phrase;
  return (
    <>
      <span className="text-muted">
        {joinFacts(describeVersion(run.app_version), `started ${describeMoment(run.created_at)} ${by}`)}
      </span>
      {automation && (
        <Link to={automation.path} className="link max-w-60 truncate">
          {automation.name}
        </Link>
      )}
      {run.belongs_to_app && <BelongsBadge to="app" />}
      <RunKindBadges run={run} />
      {run.parent_execution_id && <RunLink id={run.parent_execution_id}>Part of another run</RunLink>}
      {run.prior_execution_id && (
        <>
          <RunLink id={run.prior_execution_id}>Repeats an earlier run</RunLink>
          <Link
            to="/apps/$appId/runs/compare"
            params={{ appId: run.app_id }}
            search={{ a: run.prior_execution_id, b: run.id }}
            className="link"
          >
            Compare
          </Link>
        </>
      )}
    </>
  );
}

/** Its results came of someone's edit, and not only of what its stages made. */
function EditedSources({ run }: { run: LiveRun }): ReactNode {
  const edited = Object.values(run.view.stages)
    .flatMap(({ artifacts }) => artifacts)
    .filter(({ id }) => run.edited_artifacts.includes(id));
  if (edited.length === 0) return null;
  return (
    <Badge tone="accent" icon={PencilLine}>
      Uses {edited.length === 1 ? edited[0]?.name : formatCount(edited.length, "result")} as edited in chat
    </Badge>
  );
}

function RunLink({ id, children }: { id: string; children: ReactNode }): ReactNode {
  return (
    <Link to="/runs/$runId" params={{ runId: id }} className="link">
      {children}
    </Link>
  );
}
