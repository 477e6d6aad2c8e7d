import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useParams } from "@tanstack/react-router";
import { ArrowLeft, CircleCheck, Forward } from "lucide-react";
import type { ReactNode } from "react";
import { refusalOf } from "../../api/refusal.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { ArtifactView } from "../../artifacts/artifact-view.tsx";
import { StageIcon } from "../../kinds/stage-icon.tsx";
import { Button } from "../../ui/button.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { Notice } from "../../ui/notice.tsx";
import { joinFacts } from "../../ui/quantities.ts";
import { usePageSubject } from "../../ui/use-page-title.ts";
import { WithPictures } from "../../ui/with-pictures.tsx";
import { ArtifactPair } from "../compare/artifact-pair.tsx";
import { describeDecision } from "../gates/describe-decision.ts";
import { GatePanel } from "../gates/gate-panel.tsx";
import { RunFiles } from "../run-label.tsx";
import { useGateSubject } from "./use-gate-subject.ts";
import { usePendingGates } from "./use-inbox.ts";

/** A gate on its own, for a reviewer who may not be allowed to see the rest of the run. */
export function GatePage(): ReactNode {
  const { runId, gateId } = useParams({ from: "/workspace/inbox/$runId/$gateId" });
  const query = useQuery(useTRPC().gates.get.queryOptions({ id: runId, gate: gateId }));
  const navigate = useNavigate();
  const open = (next: string): void => void navigate({ to: "/inbox/$runId/$gateId", params: { runId, gateId: next } });
  // What was loaded earlier would otherwise stay, with buttons that can no longer work.
  if (refusalOf(query.error)?.code === "not_found") {
    return (
      <div role="alert" className="flex flex-1">
        <EmptyState icon={Forward} title="This is not waiting for you" action={<NextGate />}>
          It may have been passed on to someone else, or its run deleted.
        </EmptyState>
      </div>
    );
  }
  return (
    <Loaded query={query}>
      {(details) => {
        const { gate } = details;
        return (
          <>
            <GateHeading details={details} runId={runId} />
            {gate.status === "pending" ? (
              <GatePanel gate={gate} onOpen={open} />
            ) : gate.kind === "review" ? (
              <ReviewRecord details={details} action={<NextGate />} />
            ) : (
              <EmptyState icon={CircleCheck} title={describeDecision(gate)} action={<NextGate />}>
                {details.withdrawn ?? gate.response}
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
            {joinFacts(
              app_name,
              stage_name,
              gate.status !== "pending" && gate.round !== undefined && `round ${gate.round}`,
              origin,
              `asked ${describeMoment(gate.created_at)}`,
            )}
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

const PART = "max-h-[70dvh] shrink-0 overflow-hidden rounded-lg border";

interface ReviewRecordProps {
  details: Outputs["gates"]["get"];
  action: ReactNode;
}

/** A review that is over: who decided, their note, what they were shown and what they made of it. */
export function ReviewRecord({ details: { gate, ports, edits, withdrawn }, action }: ReviewRecordProps): ReactNode {
  const written = edits.filter(({ def_id }) => !ports.some(({ port_id }) => port_id === def_id));
  return (
    <section aria-label="Decision" className="flex min-h-0 flex-1 flex-col gap-3 overflow-y-auto p-4">
      <header className="flex flex-wrap items-start gap-2">
        <StageIcon kind="human" />
        <div className="wrap-anywhere min-w-0 flex-1 basis-48">
          <h3 className="font-semibold text-md">{describeDecision(gate)}</h3>
          {withdrawn && <p>{withdrawn}</p>}
          <p className="whitespace-pre-line text-muted">
            <WithPictures text={gate.message} />
          </p>
          {gate.response && (
            <blockquote className="mt-2 whitespace-pre-wrap border-line-strong border-l-2 pl-2.5">
              {gate.response}
            </blockquote>
          )}
        </div>
        {action}
      </header>
      {ports.map(({ port_id, artifact }) => {
        const edited = edits.find(({ def_id }) => def_id === port_id);
        if (!edited)
          return <ArtifactView key={port_id} title={`${port_id}, not edited`} artifact={artifact} className={PART} />;
        return (
          <ArtifactPair
            key={port_id}
            heading={port_id}
            titles={["Original", "Edited copy"]}
            opensOn="changes"
            before={artifact}
            after={edited}
            className={PART}
          />
        );
      })}
      {written.map((artifact) => (
        <ArtifactView key={artifact.id} title={`${artifact.def_id}, as written`} artifact={artifact} className={PART} />
      ))}
    </section>
  );
}
