import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { graphOf } from "../../../shared/app/graph.ts";
import { runUsage } from "../../../shared/run/run-view.ts";
import { TRIGGERS } from "../../../shared/run/trigger.ts";
import { describeMoment } from "../../ui/moment.tsx";
import { formatDuration, formatUsage, joinFacts } from "../../ui/quantities.ts";
import { useWaitingFor } from "../inbox/use-pending-gates.ts";
import { type LiveRun, pendingGates } from "../live-run.ts";
import { RunHeading } from "../run-label.tsx";
import { describeVersion, RunKindBadges, RunStatusBadge } from "../run-status.tsx";
import { FormComparison } from "./form-comparison.tsx";
import { pairUp } from "./pair-up.ts";
import { StageComparison } from "./stage-comparison.tsx";

export function RunComparison({ runs }: { runs: [LiveRun, LiveRun] }): ReactNode {
  const [left, right] = runs;
  const stages = pairUp(graphOf(left.definition).order, graphOf(right.definition).order);
  const [from, to] = [left.app_version, right.app_version];
  const last = graphOf(right.definition).order.at(-1);
  return (
    <>
      <div className="top-0 z-20 grid shrink-0 grid-cols-2 divide-x border-b bg-surface md:sticky">
        <SideHeading run={left} />
        <SideHeading run={right} />
      </div>
      <div className="flex flex-1 flex-col gap-3 bg-canvas p-2 md:p-4">
        {from !== null && to !== null && from !== to && left.app_id === right.app_id && (
          <Link
            to="/apps/$appId/versions"
            params={{ appId: right.app_id }}
            search={{ from, to }}
            className="link self-start"
          >
            See what changed in the App from v{from} to v{to}
          </Link>
        )}
        <FormComparison runs={runs} />
        {stages.map(({ either, sides }) => (
          <StageComparison key={either.uid} runs={runs} stage={either} sides={sides} startsOpen={either === last} />
        ))}
      </div>
    </>
  );
}

function SideHeading({ run }: { run: LiveRun }): ReactNode {
  const { view } = run;
  const waitingFor = useWaitingFor()(run.id, pendingGates(view).length > 0);
  return (
    <div className="flex min-w-0 flex-wrap content-start items-center gap-x-3 gap-y-1 px-4 py-2.5">
      <RunHeading run={run} />
      <RunStatusBadge run={view} waitingFor={waitingFor} />
      <Link to="/apps/$appId/runs/$runId" params={{ appId: run.app_id, runId: run.id }} className="link">
        {describeVersion(run.app_version)}, started {describeMoment(run.created_at)} {TRIGGERS[run.trigger].phrase}
      </Link>
      <RunKindBadges run={run} />
      <span className="text-muted tabular-nums lg:ml-auto">
        {joinFacts(view.duration_ms !== null && formatDuration(view.duration_ms), formatUsage(runUsage(view)))}
      </span>
    </div>
  );
}
