import { type ReactNode, useState } from "react";
import { graphOf } from "../../../../shared/app/graph.ts";
import { itemNoun } from "../../../../shared/app/port-types.ts";
import type { Stage } from "../../../../shared/app/stage.ts";
import { hasEnded } from "../../../../shared/run/run.ts";
import { stageView } from "../../../../shared/run/run-view.ts";
import { failedItems, ItemPicker } from "../../../runs/inspector/item-picker.tsx";
import { RunEffects, StageInput, StageOutput } from "../../../runs/inspector/stage-data.tsx";
import { Trace } from "../../../runs/inspector/trace.tsx";
import { type LiveRun, statusOf } from "../../../runs/live-run.ts";
import { RunFailure } from "../../../runs/outcome/run-failure.tsx";
import { RunOutcome } from "../../../runs/outcome/run-outcome.tsx";
import { SkippedFailures } from "../../../runs/outcome/skipped-failures.tsx";
import { reachesOutside } from "../../../runs/reaches-outside.ts";
import { Badge } from "../../../ui/badge.tsx";
import { Tabs } from "../../../ui/tabs.tsx";
import { PinThisOutput } from "../pins/pin-button.tsx";
import { usePins } from "../pins/use-pins.ts";
import { TrialNotes } from "./trial-notes.tsx";
import { useEditStage } from "./use-edit-stage.ts";

const TABS = [
  { value: "output", label: "Output" },
  { value: "trace", label: "Trace" },
  { value: "effects", label: "Effects" },
] as const;

interface StageTrialProps {
  run: LiveRun;
  stage: Stage;
  onRetry: () => void;
}

/** A test of one stage: what went in, beside what came out. */
export function StageTrial({ run, stage, onRetry }: StageTrialProps): ReactNode {
  const [tab, setTab] = useState<(typeof TABS)[number]["value"]>("output");
  const [item, setItem] = useState(0);
  const { log, trace } = stageView(run.view, stage.id);
  const total = log?.items?.total ?? 0;
  const aside =
    tab === "trace" && total > 0 ? (
      <ItemPicker
        noun={itemNoun(run.definition, stage)[0]}
        trace={trace}
        total={total}
        failed={failedItems(trace)}
        item={item}
        onPick={setItem}
      />
    ) : (
      <PinThisOutput run={run} stage={stage} />
    );
  return (
    <>
      <TrialNotes run={run} onShowEffects={() => setTab("effects")} />
      <div className="grid min-h-0 flex-1 grid-cols-2 grid-rows-[minmax(0,1fr)]">
        <section aria-label="Input" className="flex min-h-0 flex-col border-r">
          <h2 className="flex h-10.75 shrink-0 items-center border-b px-4 font-medium">Input</h2>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
          <div tabIndex={0} className="min-h-0 flex-1 overflow-y-auto -outline-offset-2">
            <StageInput run={run} stage={stage} noteOn={(id) => <Origin run={run} stageId={id} />} />
          </div>
        </section>
        <Tabs
          label="What the stage did"
          tabs={TABS.filter(({ value }) => value !== "effects" || reachesOutside(run.definition))}
          value={tab}
          onChange={setTab}
          aside={aside}
        >
          {tab === "output" && <Outcome run={run} stage={stage} onRetry={onRetry} />}
          {tab === "trace" && <Trace key={item} run={run} stage={stage} item={item} />}
          {tab === "effects" && <RunEffects run={run} />}
        </Tabs>
      </div>
    </>
  );
}

function Outcome({ run, stage, onRetry }: StageTrialProps): ReactNode {
  const editStage = useEditStage();
  const { status, error } = run.view;
  if (!hasEnded(status)) return <RunOutcome run={run} onRetry={onRetry} />;
  if (error) return <RunFailure run={run} error={error} onRetry={onRetry} onEdit={editStage} />;
  // Its trace says why there is no output.
  if (["skipped", "cancelled"].includes(statusOf(run.view, stage))) return <Trace run={run} stage={stage} item={0} />;
  return (
    <>
      <SkippedFailures run={run} onRetry={onRetry} />
      <StageOutput run={run} stage={stage} item={null} />
    </>
  );
}

/** How the test came by what a stage upstream gives. */
function Origin({ run, stageId }: { run: LiveRun; stageId: string }): ReactNode {
  const uid = graphOf(run.definition).byId.get(stageId)?.uid;
  const isSample = usePins()?.some((pin) => pin.stage_uid === uid && pin.model_written_sample);
  const { log } = stageView(run.view, stageId);
  if (!log) return null;
  if (log.pinned) return <Badge tone="accent">{isSample ? "Pinned · Model-written sample" : "Pinned"}</Badge>;
  return <Badge>{log.status === "reused" ? "From an earlier run" : "Run just now"}</Badge>;
}
