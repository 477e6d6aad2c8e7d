import { clsx } from "clsx";
import type { ReactNode } from "react";
import { graphOf } from "../../../shared/app/graph.ts";
import { type Stage, stageName } from "../../../shared/app/stage.ts";
import { hasEnded } from "../../../shared/run/run.ts";
import { stageView } from "../../../shared/run/run-view.ts";
import { cardOf } from "../../kinds/registry.ts";
import { formatDuration, joinFacts } from "../../ui/quantities.ts";
import { type LiveRun, statusOf } from "../live-run.ts";
import { STAGE_STATUS_WORDS } from "../run-status.tsx";
import { useNow } from "../stopwatch.tsx";

const FAILED = "var(--color-danger)";
const MOST_STEPS = 200;

interface TimelineProps {
  run: LiveRun;
  stage: Stage;
  item: number;
  onPick: (stageId: string) => void;
}

/** When each stage worked and waited, and under that the steps of the chosen one. */
export function Timeline({ run, stage, item, onPick }: TimelineProps): ReactNode {
  const { view } = run;
  const now = useNow(!hasEnded(view.status));
  const rows = graphOf(run.definition).order.map((each) => {
    const status = statusOf(view, each);
    const color = status === "failed" ? FAILED : cardOf(each).color;
    const bars = stageView(view, each.id).spells.map(({ status: doing, from, to }) => ({
      from: Date.parse(from),
      to: to ? Date.parse(to) : Math.max(now, Date.parse(from)),
      waits: doing === "waiting",
      color,
    }));
    const total = (waits: boolean): number =>
      bars.reduce((sum, bar) => sum + (bar.waits === waits ? bar.to - bar.from : 0), 0);
    const figure = joinFacts(
      status !== "completed" && STAGE_STATUS_WORDS[status],
      bars.length > 0 && formatDuration(total(false)),
      total(true) > 0 && `waited ${formatDuration(total(true))}`,
    );
    return { each, bars, figure };
  });
  const start = Date.parse(run.created_at);
  const whole = stretchOver([{ from: start, to: start }, ...rows.flatMap(({ bars }) => bars)]);
  return (
    <div className="pb-3">
      <Scale title="Stages" stretch={whole} />
      <ol aria-label="Stages over time">
        {rows.map(({ each, bars, figure }) => (
          <li key={each.uid}>
            <button
              type="button"
              aria-current={each === stage}
              onClick={() => onPick(each.id)}
              className="block w-full px-4 py-1.5 text-left -outline-offset-2 hover:bg-subtle aria-[current=true]:bg-canvas"
            >
              <TimeBars label={stageName(each)} figure={figure} bars={bars} within={whole} />
            </button>
          </li>
        ))}
      </ol>
      <Steps run={run} stage={stage} item={item} />
    </div>
  );
}

function Steps({ run, stage, item }: Omit<TimelineProps, "onPick">): ReactNode {
  const steps = stageView(run.view, stage.id).trace.flatMap((line) => {
    if ((line.kind !== "reply" && line.kind !== "tool") || (line.item ?? item) !== item) return [];
    const to = Date.parse(line.at);
    const color =
      line.kind === "reply" ? "var(--color-agent)" : line.outcome === "error" ? FAILED : "var(--color-tool)";
    const label =
      line.kind === "reply" ? `Reply of ${line.model}` : joinFacts(line.tool, line.outcome === "error" && "failed");
    return [{ seq: line.seq, label, from: to - line.duration_ms, to, color }];
  });
  if (steps.length === 0) return null;
  const shown = steps.slice(-MOST_STEPS);
  const stretch = stretchOver(shown);
  return (
    <>
      <Scale
        title={`${shown.length < steps.length ? `Last ${MOST_STEPS} steps` : "Steps"} of ${stageName(stage)}`}
        stretch={stretch}
      />
      <ol aria-label="Calls over time">
        {shown.map((step) => (
          <li key={step.seq} className="px-4 py-1.5">
            <TimeBars label={step.label} figure={formatDuration(step.to - step.from)} bars={[step]} within={stretch} />
          </li>
        ))}
      </ol>
    </>
  );
}

function Scale({ title, stretch }: { title: string; stretch: Stretch }): ReactNode {
  return (
    <h3 className="flex justify-between gap-3 px-4 pt-3 pb-1 text-muted text-sm">
      <span className="truncate font-medium">{title}</span>
      <span className="shrink-0 tabular-nums">over {formatDuration(stretch.to - stretch.from)}</span>
    </h3>
  );
}

/** In milliseconds since 1970. */
interface Stretch {
  from: number;
  to: number;
}

function stretchOver(parts: Stretch[]): Stretch {
  return parts.reduce((whole, { from, to }) => ({ from: Math.min(whole.from, from), to: Math.max(whole.to, to) }));
}

interface TimeBarsProps {
  label: string;
  figure: string;
  bars: (Stretch & { color: string; waits?: boolean })[];
  within: Stretch;
}

/** One line of a timeline. The shortest bar still shows, even at the very end of its track. */
function TimeBars({ label, figure, bars, within }: TimeBarsProps): ReactNode {
  const share = (ms: number): string => `${(ms / Math.max(1, within.to - within.from)) * 100}%`;
  return (
    <>
      <span className="flex items-baseline justify-between gap-3">
        <span className="truncate">{label}</span>
        <span className="shrink-0 text-muted text-sm tabular-nums">{figure}</span>
      </span>
      <span className="relative mt-1 block h-2 rounded-xs bg-fill">
        {bars.map(({ from, to, color, waits }) => (
          <span
            key={`${from} ${to} ${waits}`}
            style={{
              left: `min(${share(from - within.from)}, 100% - 3px)`,
              width: share(to - from),
              background: color,
            }}
            className={clsx("absolute inset-y-0 min-w-0.75 rounded-xs", waits && "opacity-30")}
          />
        ))}
      </span>
    </>
  );
}
