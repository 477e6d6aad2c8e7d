import { clsx } from "clsx";
import { ChevronDown, Radio } from "lucide-react";
import type { ReactNode } from "react";
import { graphOf } from "../../../shared/app/graph.ts";
import { itemNoun } from "../../../shared/app/port-types.ts";
import { ownForEach, type Stage, stageName } from "../../../shared/app/stage.ts";
import { presetOf } from "../../../shared/kinds/tool/data-tools.ts";
import { hasEnded } from "../../../shared/run/run.ts";
import { type RunView, stageView } from "../../../shared/run/run-view.ts";
import { cardOf, lookOf } from "../../kinds/registry.ts";
import { StageIcon } from "../../kinds/stage-icon.tsx";
import { Menu } from "../../ui/menu.tsx";
import { formatDuration, joinFacts } from "../../ui/quantities.ts";
import { Tabs } from "../../ui/tabs.tsx";
import { levelsOf, showsAllItems, viewAt, withPick } from "../iterations.ts";
import { activeStage, type LiveRun, statusOf } from "../live-run.ts";
import { reachesOutside } from "../reaches-outside.ts";
import { STAGE_STATUS_WORDS } from "../run-status.tsx";
import { useNow } from "../stopwatch.tsx";
import { ItemList } from "./group-items.tsx";
import { failedItems, ItemPicker, ItemProgress } from "./item-picker.tsx";
import { IterationPickers, nounOf } from "./iteration-pickers.tsx";
import { RoundChanges } from "./round-changes.tsx";
import { RunEffects, StageInput, StageOutput } from "./stage-data.tsx";
import { Trace } from "./trace.tsx";

const TABS = [
  { value: "trace", label: "Trace" },
  { value: "input", label: "Input" },
  { value: "output", label: "Output" },
  { value: "changes", label: "Changes" },
  { value: "timeline", label: "Timeline" },
  { value: "effects", label: "Effects" },
] as const;

/** Where in a run the viewer is looking, as its address holds it. With no `stage`, the active one is followed. */
export interface RunPlace {
  stage?: string;
  /** The rounds and the items of groups that are picked. */
  at?: string;
  /** Of the stage's own `for_each`, counted from 1. */
  item?: number;
  tab?: (typeof TABS)[number]["value"];
}

export function stageAt(run: LiveRun, place: RunPlace): Stage | undefined {
  return graphOf(run.definition).byId.get(place.stage ?? "") ?? activeStage(run);
}

interface StageInspectorProps {
  run: LiveRun;
  place: RunPlace;
  onPlace: (place: RunPlace) => void;
  /** A button at the end of the row of tabs. */
  action?: ReactNode;
}

export function StageInspector({ run: whole, place, onPlace, action }: StageInspectorProps): ReactNode {
  const stage = stageAt(whole, place);
  if (!stage) return null;

  const { at } = place;
  const run = { ...whole, view: viewAt(whole, at) };
  const levels = levelsOf(whole, stage, at);
  const loop = levels.findLast(({ frame, number }) => frame.kind === "loop" && number !== undefined);
  const group = levels.find(showsAllItems);
  const { log, trace } = stageView(run.view, stage.id);
  const items = log?.items?.total && ownForEach(stage) ? log.items : null;
  const failed = items?.failed ? failedItems(trace) : [];
  const item = items ? Math.min(place.item ? place.item - 1 : (failed[0] ?? 0), items.total - 1) : 0;
  const tab = place.tab === undefined || (place.tab === "changes" && !loop) ? "trace" : place.tab;
  const isOffered = { effects: reachesOutside(run.definition) || tab === "effects", changes: loop !== undefined };
  return (
    <aside aria-label="Stage details" className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div className="flex h-14 shrink-0 items-center justify-between gap-2 border-b pr-4 pl-2.5">
        <StagePicker run={run} stage={stage} place={place} onPlace={onPlace} />
        {items && (
          <ItemPicker
            noun={itemNoun(run.definition, stage)[0]}
            trace={trace}
            total={items.total}
            failed={failed}
            item={item}
            onPick={(picked) => onPlace({ ...place, stage: stage.id, item: picked + 1 })}
          />
        )}
      </div>
      <IterationPickers
        definition={run.definition}
        levels={levels}
        picks={at}
        onPicks={(picks) => onPlace({ ...place, stage: stage.id, at: picks })}
      />
      {items && <ItemProgress items={items} />}
      <Tabs
        label="Stage details"
        tabs={TABS.filter(({ value }) => (value !== "effects" && value !== "changes") || isOffered[value])}
        value={tab}
        aside={action}
        onChange={(chosen) => onPlace({ ...place, tab: chosen })}
        className="flex-1 [&_[role=tab]]:px-1.5 [&_[role=tablist]]:flex-wrap"
      >
        {tab === "trace" && !group && (
          <Trace key={`${stage.id} ${log?.iteration} ${item}`} run={run} stage={stage} item={item} />
        )}
        {group && (tab === "trace" || (tab === "input" && stage !== group.frame.first)) ? (
          <ItemList
            key={group.frame.id}
            level={group}
            noun={nounOf(run.definition, group.frame)}
            onPick={(picked) =>
              onPlace({ stage: (picked.at ?? stage).id, at: withPick(at, group.frame, picked.number), tab })
            }
          />
        ) : (
          tab === "input" && <StageInput run={run} stage={stage} />
        )}
        {tab === "changes" && loop && <RoundChanges run={whole} stage={stage} picks={at} loop={loop} />}
        {tab === "output" && <StageOutput run={run} stage={stage} item={items && item} />}
        {tab === "timeline" && (
          <Timeline
            run={at ? run : whole}
            shown={run.view}
            stage={stage}
            item={item}
            onPick={(picked) => onPlace({ stage: picked, at, tab })}
          />
        )}
        {tab === "effects" && <RunEffects run={run} />}
      </Tabs>
    </aside>
  );
}

function StagePicker({ run, stage, place, onPlace }: StageInspectorProps & { stage: Stage }): ReactNode {
  const { at, tab } = place;
  return (
    <h2 className="min-w-0 font-semibold text-md">
      <Menu
        align="start"
        trigger={
          <button type="button" className="flex max-w-full items-center gap-2 rounded-lg p-1.5 hover:bg-fill">
            <StageIcon kind={stage.stage_type} tool={presetOf(stage)} />
            <span className="truncate">{stageName(stage)}</span>
            <ChevronDown size={14} className="text-muted" />
          </button>
        }
        items={[
          { label: "Follow the run", icon: Radio, checked: !place.stage, onSelect: () => onPlace({ tab }) },
          "separator",
          ...graphOf(run.definition).order.map((each) => ({
            label: stageName(each),
            icon: lookOf(each.stage_type).icon,
            checked: each.id === place.stage,
            onSelect: () => onPlace({ stage: each.id, at, tab }),
          })),
        ]}
      />
    </h2>
  );
}

const FAILED = "var(--color-danger)";
const MOST_STEPS = 200;

interface TimelineProps {
  run: LiveRun;
  /** Has the steps of the round and the item in view, where `run` has all rounds. */
  shown: RunView;
  stage: Stage;
  item: number;
  onPick: (stageId: string) => void;
}

/** When each stage worked and waited, and under that the steps of the chosen one. */
function Timeline({ run, shown, stage, item, onPick }: TimelineProps): ReactNode {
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
      <Steps run={{ ...run, view: shown }} stage={stage} item={item} />
    </div>
  );
}

function Steps({ run, stage, item }: Omit<TimelineProps, "onPick" | "shown">): ReactNode {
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
