import { Hourglass } from "lucide-react";
import type { ReactNode } from "react";
import {
  describeLeftOut,
  describeUnmet,
  type Run,
  type RunStatus,
  type StageStatus,
  UNMET_WORDS,
} from "../../shared/run/run.ts";
import { Badge } from "../ui/badge.tsx";
import { Spinner } from "../ui/spinner.tsx";
import type { Tone } from "../ui/tone.ts";

export const RUN_STATUS_LOOKS: Record<RunStatus, { label: string; tone: Tone }> = {
  pending: { label: "Starting", tone: "neutral" },
  running: { label: "Running", tone: "info" },
  completed: { label: "Completed", tone: "success" },
  failed: { label: "Failed", tone: "danger" },
  cancelled: { label: "Cancelled", tone: "neutral" },
};

export const STAGE_STATUS_WORDS: Record<StageStatus, string> = {
  pending: "Not started",
  running: "Working",
  waiting: "Waiting",
  completed: "Completed",
  failed: "Failed",
  skipped: "Skipped",
  cancelled: "Stopped",
  reused: "Reused",
};

interface RunStatusBadgeProps {
  run: Pick<Run, "status" | "left_out" | "asleep" | "unmet">;
  /** Whose answer a pending gate needs, if there is one. */
  waitingFor: "you" | "someone" | null;
}

export function RunStatusBadge({
  run: { status, left_out, asleep, unmet },
  waitingFor,
}: RunStatusBadgeProps): ReactNode {
  if (waitingFor)
    return <Badge tone="warning">{waitingFor === "you" ? "Waiting for you" : "Waiting for a person"}</Badge>;
  const { label, tone } = RUN_STATUS_LOOKS[status];
  if (asleep)
    return (
      <Badge icon={Hourglass} title="It waits for a time or a callback">
        Waiting
      </Badge>
    );
  if (unmet && status === "completed") {
    return (
      <Badge tone="warning" title={`Completed, but ${describeUnmet(unmet)}`}>
        {label}, {UNMET_WORDS[unmet]}
        {left_out > 0 && `, ${left_out.toLocaleString("en")} left out`}
      </Badge>
    );
  }
  if (left_out > 0) {
    return (
      <Badge tone={status === "completed" ? "warning" : tone} title={describeLeftOut(left_out)}>
        {label}, {left_out.toLocaleString("en")} left out
      </Badge>
    );
  }
  return (
    <Badge tone={tone}>
      {status === "running" && <Spinner size={10} />}
      {label}
    </Badge>
  );
}

export function RunKindBadges({ run }: { run: { is_test: boolean; dry_run: boolean } }): ReactNode {
  return (
    <>
      {run.is_test && <Badge>Test</Badge>}
      {run.dry_run && <Badge tone="accent">Dry run</Badge>}
    </>
  );
}

export function describeVersion(version: number | null): string {
  return version === null ? "draft" : `v${version}`;
}
