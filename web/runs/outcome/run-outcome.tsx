import { CircleCheck, Clock, Square } from "lucide-react";
import type { ReactNode } from "react";
import { graphOf } from "../../../shared/app/graph.ts";
import { type Stage, stageName } from "../../../shared/app/stage.ts";
import { childAppOf } from "../../../shared/kinds/registry.ts";
import { hasEnded } from "../../../shared/run/run.ts";
import { stageView } from "../../../shared/run/run-view.ts";
import { EmptyState } from "../../ui/empty-state.tsx";
import { Loading } from "../../ui/loading.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { PendingGates } from "../gates/pending-gates.tsx";
import { activeStage, type LiveRun, pendingGates } from "../live-run.ts";
import { ChildRunProgress } from "./child-run-progress.tsx";
import { Results } from "./results.tsx";
import { resultsOf } from "./results-of.ts";
import { RunFailure } from "./run-failure.tsx";
import { SkippedFailures } from "./skipped-failures.tsx";
import { Writing } from "./writing.tsx";

interface RunOutcomeProps {
  run: LiveRun;
  /** Offers to run it again from this stage. */
  onRetry: (stageId: string | null) => void;
  onEdit?: (stage: Stage) => void;
}

/** What a run needs or has to show: a gate, else the reply being written, else what went wrong and the results. */
export function RunOutcome({ run, onRetry, onEdit }: RunOutcomeProps): ReactNode {
  const { view } = run;
  const gates = pendingGates(view);
  if (gates.length > 0) return <PendingGates run={run} gates={gates} />;
  if (!hasEnded(view.status)) return <InProgress run={run} />;

  const results = resultsOf(run);
  return (
    <>
      {view.error ? (
        <RunFailure run={run} error={view.error} onRetry={onRetry} onEdit={onEdit} />
      ) : (
        <SkippedFailures run={run} onRetry={onRetry} />
      )}
      {results.length > 0 && view.status !== "completed" && (
        <p className="shrink-0 border-b bg-subtle px-4 py-1.5 text-muted text-sm">What it had made before it stopped</p>
      )}
      <Results runId={run.id} results={results} />
      {results.length === 0 && view.status === "cancelled" && (
        <EmptyState icon={Square} title="This run was cancelled">
          It stopped before any stage had a result.
        </EmptyState>
      )}
      {results.length === 0 && view.status === "completed" && (
        <EmptyState icon={CircleCheck} tone={view.left_out > 0 ? "warning" : "success"} title="Finished">
          This run left nothing to download.
        </EmptyState>
      )}
    </>
  );
}

function InProgress({ run }: { run: LiveRun }): ReactNode {
  for (const stage of graphOf(run.definition).order) {
    const text = Object.values(stageView(run.view, stage.id).writing).find((reply) => reply.text)?.text;
    if (text) return <Writing stage={stage} text={text} />;
  }
  const stage = run.view.status === "running" ? activeStage(run) : undefined;
  const parent = childAppOf(stage);
  if (parent) return <ChildRunProgress run={run} stage={parent} />;
  const until = stage && stageView(run.view, stage.id).log?.waits_until;
  if (until) {
    return (
      <EmptyState icon={Clock} tone="warning" title="Waiting for a rate limit">
        {stageName(stage)} waits for a service’s rate limit, and goes on {describeMoment(until)}.
      </EmptyState>
    );
  }
  return <Loading label={stage ? `${stageName(stage)} is working` : "Starting"} />;
}
