import { RotateCcw } from "lucide-react";
import type { ReactNode } from "react";
import { itemNoun } from "../../../shared/app/port-types.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { refusedKeyIn } from "../../../shared/run/refused-key.ts";
import { describeLeftOut } from "../../../shared/run/run.ts";
import { stageView } from "../../../shared/run/run-view.ts";
import { useApp } from "../../api/app.ts";
import { RefusedKeyNotice } from "../../connects/refused-key-notice.tsx";
import { Button } from "../../ui/button.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { ChildRunLink } from "../inspector/trace-line-row.tsx";
import type { LiveRun } from "../live-run.ts";

const NAMED = 10;

/** The stages and items that failed without failing the run, whose results are therefore incomplete. */
export function SkippedFailures({ run, onRetry }: { run: LiveRun; onRetry: (stageId: string) => void }): ReactNode {
  const canRun = useApp().can.run;
  const notices = run.definition.stages.flatMap((stage) => {
    const { log, trace } = stageView(run.view, stage.id);
    const items = log?.items?.failed ? log.items : null;
    if (!items && log?.status !== "failed") return [];
    const names = trace.flatMap((line) => (line.kind === "item_ended" && line.error && line.label) || []);
    const title = items
      ? `${items.failed} of ${formatCount(items.total, ...itemNoun(run.definition, stage))} failed in ${stageName(stage)}`
      : `${stageName(stage)} failed, and the run went on without it`;
    const retry = canRun && (
      <Button size="sm" icon={RotateCcw} onClick={() => onRetry(stage.id)}>
        {items ? "Retry the failed items" : "Retry from this stage"}
      </Button>
    );
    const errors = [log?.error, ...trace.map((line) => (line.kind === "item_ended" ? line.error : null))];
    const refusal = errors.find((error) => error?.code === "connect_unauthorized");
    const refused = refusal ? refusedKeyIn(refusal.message) : undefined;
    return [
      <Notice key={stage.uid} tone="warning" title={title} action={retry}>
        {log?.error?.message ?? [...names.slice(0, NAMED), ...(names.length > NAMED ? ["…"] : [])].join(", ")}
      </Notice>,
      refused && (
        <RefusedKeyNotice
          key={`${stage.uid} key`}
          refused={refused}
          runner={run.runner}
          onReplaced={() => onRetry(stage.id)}
        />
      ),
    ];
  });
  const unexplained = Object.values(run.view.stages).reduce(
    (rest, { log }) => rest - (log?.items ? log.items.total - log.items.completed : 0),
    run.view.left_out,
  );
  if (notices.length === 0 && unexplained <= 0) return null;
  return (
    <div className="flex max-h-1/2 shrink-0 flex-col gap-2 overflow-y-auto border-b p-3">
      {notices}
      {unexplained > 0 && <LeftOutElsewhere run={run} count={unexplained} />}
    </div>
  );
}

/** Items that this run's own events do not show: those of its child runs, and of stages that it reused. */
function LeftOutElsewhere({ run, count }: { run: LiveRun; count: number }): ReactNode {
  const children = Object.values(run.view.stages).flatMap(({ trace }) =>
    trace.filter((line) => line.kind === "child_run"),
  );
  const where = children.length > 0 ? "by an App that this one ran" : "of the results that this run reused";
  return (
    <Notice tone="warning" title={`${describeLeftOut(count)} ${where}`}>
      <ul>
        {children.slice(0, NAMED).map((line) => (
          <li key={line.seq}>
            <ChildRunLink line={line} />
          </li>
        ))}
      </ul>
      {children.length > NAMED && "The trace of each item links to its own run."}
      {children.length === 0 && "The earlier run shows which."}
    </Notice>
  );
}
