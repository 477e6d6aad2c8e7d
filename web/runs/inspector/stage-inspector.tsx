import { ChevronDown, Radio } from "lucide-react";
import type { ReactNode } from "react";
import { graphOf } from "../../../shared/app/graph.ts";
import { itemNoun } from "../../../shared/app/port-types.ts";
import { type Stage, stageName } from "../../../shared/app/stage.ts";
import { dataToolOf } from "../../../shared/kinds/tool/data-tools.ts";
import { stageView } from "../../../shared/run/run-view.ts";
import { lookOf } from "../../kinds/registry.ts";
import { StageIcon } from "../../kinds/stage-icon.tsx";
import { Menu } from "../../ui/menu.tsx";
import { Tabs } from "../../ui/tabs.tsx";
import { activeStage, type LiveRun } from "../live-run.ts";
import { reachesOutside } from "../reaches-outside.ts";
import { failedItems, ItemPicker, ItemProgress } from "./item-picker.tsx";
import { RunEffects, StageInput, StageOutput } from "./stage-data.tsx";
import { Timeline } from "./timeline.tsx";
import { Trace } from "./trace.tsx";

const TABS = [
  { value: "trace", label: "Trace" },
  { value: "input", label: "Input" },
  { value: "output", label: "Output" },
  { value: "timeline", label: "Timeline" },
  { value: "effects", label: "Effects" },
] as const;

/** Where in a run the viewer is looking, as its address holds it. With no `stage`, the active one is followed. */
export interface RunPlace {
  stage?: string;
  /** Counted from 1. */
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

export function StageInspector({ run, place, onPlace, action }: StageInspectorProps): ReactNode {
  const stage = stageAt(run, place);
  if (!stage) return null;

  const { log, trace } = stageView(run.view, stage.id);
  const items = log?.items?.total ? log.items : null;
  const failed = items?.failed ? failedItems(trace) : [];
  const item = items ? Math.min(place.item ? place.item - 1 : (failed[0] ?? 0), items.total - 1) : 0;
  const { tab = "trace" } = place;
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
      {items && <ItemProgress items={items} />}
      <Tabs
        label="Stage details"
        tabs={TABS.filter(({ value }) => value !== "effects" || reachesOutside(run.definition) || tab === value)}
        value={tab}
        aside={action}
        onChange={(chosen) => onPlace({ ...place, tab: chosen })}
        className="flex-1 [&_[role=tab]]:px-1.75"
      >
        {tab === "trace" && <Trace key={`${stage.id} ${item}`} run={run} stage={stage} item={item} />}
        {tab === "input" && <StageInput run={run} stage={stage} />}
        {tab === "output" && <StageOutput run={run} stage={stage} item={items && item} />}
        {tab === "timeline" && (
          <Timeline run={run} stage={stage} item={item} onPick={(picked) => onPlace({ stage: picked, tab })} />
        )}
        {tab === "effects" && <RunEffects run={run} />}
      </Tabs>
    </aside>
  );
}

function StagePicker({ run, stage, place, onPlace }: StageInspectorProps & { stage: Stage }): ReactNode {
  const { tab } = place;
  return (
    <h2 className="min-w-0 font-semibold text-md">
      <Menu
        align="start"
        trigger={
          <button type="button" className="flex max-w-full items-center gap-2 rounded-lg p-1.5 hover:bg-fill">
            <StageIcon kind={stage.stage_type} tool={dataToolOf(stage)?.name} />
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
            onSelect: () => onPlace({ stage: each.id, tab }),
          })),
        ]}
      />
    </h2>
  );
}
