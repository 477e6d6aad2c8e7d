import { Check, CircleAlert, CircleDashed, Clock, Square, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { describeLeftOut, describeUnmet, hasEnded, type StageStatus } from "../../shared/run/run.ts";
import type { Outputs } from "../api/trpc.ts";
import { RunStatusBadge } from "../runs/run-status.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { Notice } from "../ui/notice.tsx";
import { Spinner } from "../ui/spinner.tsx";
import { CARD } from "./visitor-frame.tsx";

export type Progress = Outputs["visits"]["get"];
type StageProgress = Progress["stages"][number];

interface Look {
  mark: ReactNode;
  words: string;
}

const DONE = { mark: <Check size={14} className="text-success" />, words: "Done" };
const LOOKS: Record<Exclude<StageStatus, "skipped">, Look> = {
  pending: { mark: <CircleDashed size={14} className="text-muted" />, words: "Not started" },
  running: { mark: <Spinner className="text-info" />, words: "Working" },
  waiting: { mark: <Clock size={14} className="text-warning" />, words: "Waiting" },
  failed: { mark: <CircleAlert size={14} className="text-danger" />, words: "Failed" },
  cancelled: { mark: <Square size={14} className="text-muted" />, words: "Stopped" },
  completed: DONE,
  reused: DONE,
};

function lookOf(status: keyof typeof LOOKS, leftOut: number): Look {
  if (LOOKS[status] !== DONE || leftOut === 0) return LOOKS[status];
  return {
    mark: <TriangleAlert size={14} className="text-warning" />,
    words: `Done, ${leftOut.toLocaleString("en")} left out`,
  };
}

/** How long to wait before asking about a run again. A person may take days. */
export function nextLookIn(run: Progress | null | undefined): number | false {
  if (!run || hasEnded(run.status)) return false;
  return run.waiting || run.asleep ? 3000 : 1000;
}

/** Goes above the results, so that nobody takes them for the whole. */
export function LeftOutNotice({ run: { status, left_out, unmet } }: { run: Progress }): ReactNode {
  if (status !== "completed") return null;
  return (
    <>
      {unmet && (
        <Notice tone="warning" title="Check these results">
          It completed, but {describeUnmet(unmet)}.
        </Notice>
      )}
      {left_out > 0 && (
        <Notice tone="warning" title={describeLeftOut(left_out)}>
          The run could not finish {left_out === 1 ? "it" : "them"}, and went on with the rest.
        </Notice>
      )}
    </>
  );
}

interface ProgressCardProps {
  run: Progress;
  /** What a stage opens to show, for a viewer who may see more. */
  detailsOf?: (stage: StageProgress) => ReactNode;
}

export function ProgressCard({ run, detailsOf }: ProgressCardProps): ReactNode {
  return (
    <section aria-label="Stages" className={CARD}>
      <p role="status" aria-label="Progress" className="flex items-center gap-3 px-4 py-3">
        <RunStatusBadge run={run} waitingFor={run.waiting ? "someone" : null} />
        <span className="text-muted">Started {describeMoment(run.created_at)}</span>
      </p>
      <ol>
        {run.stages.map(
          (stage) =>
            stage.status !== "skipped" && (
              <li key={stage.id} className="flex flex-wrap items-center gap-x-2.5 border-t px-4 py-2">
                {lookOf(stage.status, stage.left_out).mark}
                <span className="wrap-anywhere min-w-0 flex-1 font-medium">{stage.name}</span>
                <span className="text-muted text-sm tabular-nums">
                  {stage.round !== undefined && stage.round > 1 && `Round ${stage.round} · `}
                  {stage.items && stage.status === "running"
                    ? `${stage.items.completed + stage.items.failed} of ${stage.items.total}`
                    : lookOf(stage.status, stage.left_out).words}
                </span>
                {stage.status !== "pending" && detailsOf?.(stage)}
              </li>
            ),
        )}
      </ol>
    </section>
  );
}
