import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { ArrowLeft, CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { Notice } from "../../ui/notice.tsx";
import { joinFacts } from "../../ui/quantities.ts";
import { usePageSubject } from "../../ui/use-page-title.ts";
import { describeDecision } from "../gates/describe-decision.ts";
import { GatePanel } from "../gates/gate-panel.tsx";
import { ReviewRecord } from "../gates/review-record.tsx";
import { RunFiles } from "../run-label.tsx";
import { useGateSubject } from "./use-gate-subject.ts";
import { usePendingGates } from "./use-pending-gates.ts";

/** A gate on its own, for a reviewer who may not be allowed to see the rest of the run. */
export function GatePage(): ReactNode {
  const { runId, gateId } = useParams({ from: "/workspace/inbox/$runId/$gateId" });
  const query = useQuery(useTRPC().gates.get.queryOptions({ id: runId, gate: gateId }));
  return (
    <Loaded query={query}>
      {(details) => {
        const { gate } = details;
        return (
          <>
            <GateHeading details={details} runId={runId} />
            {gate.status === "pending" ? (
              <GatePanel key={gate.id} gate={gate} />
            ) : gate.kind === "review" ? (
              <ReviewRecord details={details} action={<NextGate />} />
            ) : (
              <EmptyState icon={CircleCheck} title={describeDecision(gate)} action={<NextGate />}>
                {gate.response}
              </EmptyState>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function GateHeading({ details, runId }: { details: Outputs["gates"]["get"]; runId: string }): ReactNode {
  const { gate, run, app_name, stage_name, can_open_run } = details;
  const { label, origin } = useGateSubject(gate, run);
  usePageSubject(label.title);
  return (
    <>
      <div className="flex min-h-11 shrink-0 items-center gap-3 border-b px-4 py-2">
        <Link to="/inbox" aria-label="Back to the Inbox" className="text-muted lg:hidden">
          <ArrowLeft size={16} />
        </Link>
        <div className="min-w-0 flex-1">
          <div className="flex items-center gap-x-3 max-md:flex-wrap">
            <h2 title={label.title} className="min-w-0 max-w-full truncate font-semibold text-md">
              <bdi>{label.title}</bdi>
            </h2>
            <RunFiles run={label} />
          </div>
          <p className="wrap-anywhere text-muted max-md:text-sm">
            {joinFacts(app_name, stage_name, origin, `asked ${describeMoment(gate.created_at)}`)}
          </p>
        </div>
        {can_open_run && (
          <Button asChild size="sm">
            <Link to="/runs/$runId" params={{ runId }}>
              Open the run
            </Link>
          </Button>
        )}
      </div>
      {run.app_archived && gate.status === "pending" && (
        <Notice tone="warning" className="mx-4 mt-3 shrink-0">
          {app_name} has been archived. This run was already under way, and goes on if you let it.
        </Notice>
      )}
    </>
  );
}

function NextGate(): ReactNode {
  const next = usePendingGates().data?.[0];
  return (
    <Button asChild variant={next ? "primary" : "secondary"}>
      {next ? (
        <Link to="/inbox/$runId/$gateId" params={{ runId: next.execution_id, gateId: next.id }}>
          Go to the next one
        </Link>
      ) : (
        <Link to="/inbox">Back to the Inbox</Link>
      )}
    </Button>
  );
}
