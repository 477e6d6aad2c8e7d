import { RotateCcw } from "lucide-react";
import type { ReactNode } from "react";
import { frameOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { itemNoun } from "../../../shared/app/port-types.ts";
import { ownForEach, STAGE_DEFAULTS, type Stage, stageName } from "../../../shared/app/stage.ts";
import { startsRuns } from "../../../shared/kinds/registry.ts";
import { refusedKeyIn } from "../../../shared/run/refused-key.ts";
import { describeLeftOut, describeUnmet } from "../../../shared/run/run.ts";
import { itemsLeftOut, stageView } from "../../../shared/run/run-view.ts";
import { useApp } from "../../api/app.ts";
import { RefusedKeyNotice } from "../../connects/refused-key-notice.tsx";
import { Button } from "../../ui/button.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { ChildRunLink } from "../inspector/trace-line-row.tsx";
import { overviewOf, partsOf } from "../iterations.ts";
import type { LiveRun } from "../live-run.ts";
import { retryOfItems } from "./retry-items.ts";

const NAMED = 10;

/** What the run went on without: stages and items that failed, and what a loop still lacked at its limit. */
export function SkippedFailures({ run, onRetry }: { run: LiveRun; onRetry: (stageId: string) => void }): ReactNode {
  const canRun = useApp().can.run;
  const notices = run.definition.stages.flatMap((stage) => {
    const { log, trace } = stageView(overviewOf(run), stage.id);
    const items = log?.items?.failed ? log.items : null;
    if (!items && log?.status !== "failed") return [];
    const labels = new Map(trace.filter((line) => line.kind === "item_began").map(({ item, label }) => [item, label]));
    const nameOf = (item: number | null): string | false =>
      labels.has(item) && `Item ${(item ?? 0) + 1}${labels.get(item) && ` (${labels.get(item)})`}`;
    const names = trace.flatMap(
      (line) => (line.kind === "item_ended" && line.error && (line.label ?? nameOf(line.item))) || [],
    );
    const last = graphOf(run.definition).byId.get(stage.for_each?.through ?? stage.id) ?? stage;
    const where = last === stage ? `in ${stageName(stage)}` : `between ${stageName(stage)} and ${stageName(last)}`;
    const { from, wereRejected } = items ? retryOfItems(run, stage) : { from: stage.id, wereRejected: false };
    const outcome = wereRejected ? `${items?.failed === 1 ? "was" : "were"} rejected` : "failed";
    const title = items
      ? `${items.failed} of ${formatCount(items.total, ...itemNoun(run.definition, stage))} ${outcome} ${where}`
      : `${stageName(stage)} failed, and the run went on without it`;
    const retry = canRun && (
      <Button size="sm" icon={RotateCcw} onClick={() => onRetry(from)}>
        {wereRejected
          ? "Ask again about the rejected items"
          : items
            ? "Retry the failed items"
            : "Retry from this stage"}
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
          onReplaced={() => onRetry(from)}
        />
      ),
    ];
  });
  const inGroups = run.definition.stages.flatMap((stage) => shortfallsInGroup(run, stage));
  const unexplained = Object.values(run.view.stages).reduce(
    (rest, { log }) => rest - (log?.items ? log.items.total - log.items.completed : 0),
    run.view.left_out - inGroups.reduce((sum, { leftOut }) => sum + leftOut, 0),
  );
  const unmet = run.definition.stages.filter(({ id }) => stageView(run.view, id).log?.unmet);
  if (notices.length + inGroups.length + unmet.length === 0 && unexplained <= 0) return null;
  return (
    <div className="flex max-h-1/2 shrink-0 flex-col gap-2 overflow-y-auto border-b p-3">
      {unmet.map((stage) => (
        <UnmetLoop key={stage.uid} run={run} stage={stage} />
      ))}
      {notices}
      {inGroups.map(({ title }) => (
        <Notice key={title} tone="warning" title={title}>
          The stage’s details show each item.
        </Notice>
      ))}
      {unexplained > 0 && <LeftOutElsewhere run={run} count={unexplained} />}
    </div>
  );
}

/** Failures within the items of a group that those items went on from, which the stage's own log does not show. */
function shortfallsInGroup(run: LiveRun, stage: Stage): { title: string; leftOut: number }[] {
  if (!frameOf(run.definition, stage, "group") || stageView(run.view, stage.id).log?.status === "failed") return [];
  const logs = partsOf(run, stage, "latest").flatMap(({ log }) => (log?.iteration ? log : []));
  const failed = stage.on_error === "skip" ? logs.filter(({ status }) => status === "failed").length : 0;
  const leftOut = ownForEach(stage) ? logs.reduce((sum, log) => sum + itemsLeftOut(log), 0) : 0;
  const name = stageName(stage);
  return [
    ...(failed > 0
      ? [{ title: `${name} failed for ${formatCount(failed, "item")}, which went on without it`, leftOut: 0 }]
      : []),
    ...(leftOut > 0 ? [{ title: `${describeLeftOut(leftOut)} in ${name}`, leftOut }] : []),
  ];
}

/** `stage` is the last of a loop that went on at its limit, or ran an App that has one. */
function UnmetLoop({ run, stage }: { run: LiveRun; stage: Stage }): ReactNode {
  const ends = partsOf(run, stage, "latest").flatMap(({ trace }) =>
    trace.filter((line) => line.kind === "round_ended").filter(({ next }) => next === "limit"),
  );
  const isReview = stageView(run.view, stage.id).log?.unmet === "approval";
  if (!stage.repeat || (ends.length === 0 && startsRuns(stage))) {
    return (
      <Notice tone="warning" title={`Check the results of ${stageName(stage)}`}>
        In the App that it ran, {describeUnmet(isReview ? "approval" : "condition")}. Its trace links to that run.
      </Notice>
    );
  }
  const isForItems = frameOf(run.definition, stage, "group") !== undefined;
  const lack = isReview
    ? `${stageName(stage)} was never approved`
    : `The condition of the loop at ${stageName(stage)} was never met`;
  const limit = formatCount(stage.repeat.max_rounds ?? STAGE_DEFAULTS.max_rounds, "round");
  const reasons = isForItems ? undefined : ends[0]?.reasons.join(", ");
  return (
    <Notice
      tone="warning"
      title={`${lack}${isForItems ? ` for ${ends.length > 0 ? formatCount(ends.length, "item") : "some items"}` : ""}`}
    >
      At its limit of {limit}, the run went on with what the last round had made.
      {reasons && (isReview ? ` The last request was: “${reasons}”` : ` In that round, ${reasons}.`)}
    </Notice>
  );
}

/** Items that this run's own events do not show: those of its child runs, and of stages that it reused. */
function LeftOutElsewhere({ run, count }: { run: LiveRun; count: number }): ReactNode {
  const children = run.definition.stages
    .flatMap((stage) => partsOf(run, stage, "latest"))
    .flatMap(({ trace }) => trace.filter((line) => line.kind === "child_run"));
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
